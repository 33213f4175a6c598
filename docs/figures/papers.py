"""Redraws the figures of both papers, for docs/papers.md. Needs Matplotlib and scikit-image.

python docs/figures/papers.py [output_directory]
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import foveate
import numpy as np
from foveate.demo_parts import PARTS, PartPose, portrait, render_parts, scatter, tray
from foveate.visualization.panels import ACCENT_COLOR, render_figure
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from numpy.typing import NDArray
from PIL import Image
from skimage.data import astronaut

type Array = NDArray[Any]
IMAGE_CENTER = 127.5
rcParams.update({"font.size": 9, "axes.titlesize": 9, "axes.spines.top": False, "axes.spines.right": False})


def render_part(
    label: str, angle: float = 0, scale: float = 1, x: float = IMAGE_CENTER, y: float = IMAGE_CENTER
) -> Array:
    """As in the paper: about 40 x 40 pixels of object in a black frame of 256 x 256."""
    image = render_parts([PartPose(label, x, y, angle, 24 * scale)], 256, 256, (0, 0, 0))
    return np.asarray(Image.fromarray(image).convert("L"), float)


def make_figure(layout: str, height: float) -> tuple[Figure, dict[Any, Axes]]:
    figure = Figure((8.4, height), dpi=100, layout="constrained")
    return figure, figure.subplot_mosaic(layout)


def show_image(axes: Axes, image: Array, title: str, crop_radius: float | None = None, **style: Any) -> None:
    """Show `image`, cropped to `crop_radius` pixels around its center."""
    axes.imshow(image, cmap="gray", **style)
    axes.set(title=title, xticks=[], yticks=[], frame_on=False)
    if crop_radius:
        axes.set(
            xlim=(IMAGE_CENTER - crop_radius, IMAGE_CENTER + crop_radius),
            ylim=(IMAGE_CENTER + crop_radius, IMAGE_CENTER - crop_radius),
        )


def draw_circle(axes: Axes, center: Sequence[float], size: float, alpha: float = 1) -> None:
    axes.add_patch(Circle((center[0], center[1]), size, fill=False, color=ACCENT_COLOR, alpha=alpha))


def plot_stages() -> Figure:
    figure, axes = make_figure("abcdefg;hijklmn", 2.9)
    log_polar_map, panels = foveate.LogPolarMap(), iter(axes.values())
    for title, image in (("taught", render_part("door key")), ("rotated, larger", render_part("door key", 135, 1.6))):
        samples = log_polar_map(image)
        show_image(next(panels), image, title, 44)
        show_image(next(panels), samples, "log-polar", origin="lower")
        show_image(next(panels), log_polar_map.laplacian(samples), "Laplacian", origin="lower")
        for name, vector in zip(
            ["magnitude 1", "phase 1", "magnitude 2", "phase 2"], log_polar_map.spectra(samples), strict=True
        ):
            displayed = np.log(vector + 0.002 * vector.max()) if name.startswith("magnitude") else vector
            show_image(next(panels), np.fft.fftshift(displayed, 0), name)
    return figure


def plot_database() -> Figure:
    figure, axes = make_figure("abcdef;ghijkl", 3.2)
    for index, (panel, label) in enumerate(zip(axes.values(), PARTS, strict=True), 1):
        show_image(panel, render_part(label), f"{index} {label}", 28)
    return figure


def plot_recalls(classic: foveate.ClassicRecognizer) -> list[Figure]:
    occluded = render_part("piston rod", 15, 1.4)
    occluded[:, 147:] = 0
    images = render_part("door key", 135, 1.4), occluded
    return [foveate.plot_recall(image, classic.recall(image, center=None)) for image in images]


def plot_damage(classic: foveate.ClassicRecognizer) -> Figure:
    figure, axes = make_figure("abcde", 1.9)
    for panel, fraction in zip(axes.values(), (0, 0.3, 0.5, 0.75, 0.9), strict=True):
        show_image(
            panel,
            classic.damaged(fraction).recall(render_part("bracket"), center=None).reconstruction,
            f"{fraction:.0%} zeroed",
            36,
        )
    return figure


def render_spot_ring() -> Array:
    y, x = np.indices((257, 257)) - 128
    distance = np.min(
        [abs(x + 1j * y - position) for position in [0, *60 * np.exp(2j * np.pi * np.arange(12) / 12)]], axis=0
    )
    return np.select([distance < 7, distance < 7 * 2**0.5], [1.0, -1.0])


def plot_field() -> Figure:
    figure, axes = make_figure("ab", 2.2)
    radius = np.linspace(0.3, 2.4, 200)
    inner, ring, outer = (np.exp(-((np.log(radius) - position) ** 2) / (2 * 0.15**2)) for position in (-0.4, 0, 0.4))
    axes["a"].plot(radius, (ring - (inner + outer) / 2) / radius**2, color="0.2")
    axes["a"].set(title="cross-section of $h_2$", xlabel="radius / size", yticks=[0])

    sizes, evidence = foveate.scale_evidence(render_spot_ring())
    history = foveate.NeuralField().run(evidence / evidence.max(), 60)
    axes["b"].pcolormesh(sizes, np.arange(1, 61), history, cmap="Oranges")
    axes["b"].set(title="the field's activity", xlabel="size, px", ylabel="time", xscale="log")
    return figure


def plot_routing() -> Figure:
    figure, axes = make_figure("abc", 1.6)
    for panel, alpha in zip(axes.values(), (0.5, 1, 2.5), strict=True):
        # The contribution of each image column to the center row of the routed image.
        columns = [np.tile(np.arange(64) == column, (64, 1)) for column in range(1, 63)]
        weights = np.transpose([foveate.rescale(image, alpha * 9, side=24)[12] for image in columns])
        show_image(panel, -weights, rf"$W_{{ij}}$ for $\alpha$ = {alpha}")
        panel.set(xlabel="image, j", ylabel="routed, i", frame_on=True)
        panel.spines[:].set_visible(True)
    return figure


def plot_faces() -> list[Figure]:
    photograph = Image.fromarray(astronaut()).convert("L")
    boxes = (145, 40, 305, 200), (105, 0, 345, 240)
    return [foveate.plot_scales(photograph.resize((240, 240), Image.Resampling.LANCZOS, box)) for box in boxes]


def plot_scene() -> Figure:
    classic, image = foveate.ClassicRecognizer(), tray(scatter(0))
    for label in sorted(PARTS.keys() - {"bracket"}):
        classic.teach(label, portrait(label))
    return foveate.plot_objects(image, classic.recall_objects(image), max_residual=0.07)


def plot_gaze(classic: foveate.ClassicRecognizer) -> Figure:
    image = render_part("skeleton key", 55, 3.2, 160, 100) + np.random.default_rng(0).normal(0, 10, (256, 256))
    attention, recall = foveate.attend(image), classic.recall(image)
    figure, axes = make_figure("abcd", 2.3)
    show_image(axes["a"], image, "55°, scale 3.2, off center", vmin=0)
    show_image(axes["b"], image, f"gaze and size in {len(attention.path)} iterations", vmin=0)
    for x, y, size in attention.path:
        draw_circle(axes["b"], (x, y), size, 0.7)
    axes["b"].plot(*attention.path.T[:2], ".-", color=ACCENT_COLOR)
    show_image(axes["c"], attention.routed, "routed", vmin=0)
    show_image(axes["d"], recall.reconstruction, f"{recall.label}, {recall.angle:.0f}°, {recall.scale:.2f}", 40, vmin=0)
    return figure


def main(output_directory: Path) -> None:
    classic = foveate.ClassicRecognizer()
    for label in PARTS:
        classic.teach(label, render_part(label))
    figures_by_name: dict[str, list[Figure]] = {
        "stages": [plot_stages()],
        "database": [plot_database()],
        "recalls": plot_recalls(classic),
        "damage": [plot_damage(classic)],
        "texture": [foveate.plot_scales(render_spot_ring())],
        "field": [plot_field()],
        "routing": [plot_routing()],
        "faces": plot_faces(),
        "gaze": [plot_gaze(classic)],
        "scene": [plot_scene()],
    }
    output_directory.mkdir(parents=True, exist_ok=True)
    for name, figures in figures_by_name.items():
        stacked = np.vstack([np.asarray(render_figure(figure)) for figure in figures])
        Image.fromarray(stacked).save(output_directory / f"papers-{name}.webp", quality=85)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
