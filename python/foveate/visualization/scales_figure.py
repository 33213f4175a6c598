"""Meierfrankenfeld and Kopecz's figures 1 and 3."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter
from numpy.typing import ArrayLike

from foveate._util.validation import parse_optional_pair
from foveate.classic.attention import (
    FilterBank,
    NeuralField,
    ProminentScale,
    ScaleEvidence,
    prominent_scales,
    rescale,
    scale_evidence,
)
from foveate.io.images import ImageLike, to_pixel_array
from foveate.visualization.display import to_display_image
from foveate.visualization.panels import ACCENT_COLOR, TEXT_COLOR, NotebookFigure, set_title, show_image

_MAX_ROUTED_COUNT = 4


def plot_scales(
    image: ImageLike,
    center: ArrayLike | None = None,
    *,
    precedence: float = 0.25,
    bank: FilterBank | None = None,
    field: NeuralField | None = None,
) -> NotebookFigure:
    """Plot the filter bank's bands, the scale evidence, and `image` routed from each of its first prominent scales.

    The arguments are those of `prominent_scales`, and the result is a Matplotlib figure. For an object that is not
    centered, pass ``center=attend(image).center``.
    """
    pixels = to_pixel_array(image)
    scales = prominent_scales(pixels, center, precedence=precedence, bank=bank, field=field)
    bank, (height, width) = bank or FilterBank(), pixels.shape[:2]
    center_point = parse_optional_pair(center, "center") or ((width - 1) / 2, (height - 1) / 2)
    figure = NotebookFigure((10, 4.8), dpi=100, layout="constrained")
    rows = figure.add_gridspec(2, 1)

    bands = bank.bands(pixels)
    grid = rows[0].subgridspec(1, 1 + len(bands))
    image_axes = figure.add_subplot(grid[0])
    show_image(image_axes, to_display_image(pixels), "Image and sizes")
    image_axes.plot(*center_point, "+", color=ACCENT_COLOR)
    for scale in scales:
        image_axes.add_patch(Circle(center_point, scale.size, fill=False, color=ACCENT_COLOR, linewidth=1.5))
    for index, (band, sigma) in enumerate(zip(bands, bank.sigmas, strict=False), 1):
        show_image(figure.add_subplot(grid[index]), to_display_image(band), f"Band F, sigma {sigma:.0f} px")

    routed_scales = scales[:_MAX_ROUTED_COUNT]
    grid = rows[1].subgridspec(1, 1 + len(routed_scales), width_ratios=[2.2] + [1] * len(routed_scales))
    _plot_evidence(figure.add_subplot(grid[0]), scale_evidence(pixels, center, bank=bank), scales)
    for visit_number, scale in enumerate(routed_scales, 1):
        routed = to_display_image(rescale(pixels, scale.activity, center))
        show_image(figure.add_subplot(grid[visit_number]), routed, f"{visit_number}. From {scale.size:.1f} px")
    return figure


def _plot_evidence(axes: Axes, result: ScaleEvidence, scales: list[ProminentScale]) -> None:
    sizes, evidence = result
    axes.semilogx(sizes, evidence / (np.abs(evidence).max() or 1), color=TEXT_COLOR)
    for visit_number, scale in enumerate(scales, 1):
        axes.fill_between(sizes, scale.activity, color=ACCENT_COLOR, alpha=0.4, linewidth=0)
        axes.text(scale.size, 1.05, str(visit_number), ha="center", color=ACCENT_COLOR)
    axes.set(xlabel="size, px", ylim=(None, 1.25))
    axes.xaxis.set(major_locator=LogLocator(subs=(1, 3)), major_formatter=ScalarFormatter())
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    set_title(axes, "Evidence, and the field's activity" if scales else "Evidence: no prominent scale")
