"""The figure that `Explanation.figure` returns. It plots only data from the `Explanation`."""

import math
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.patches import Circle
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray
from PIL import Image

from foveate._util.formatting import truncate_label
from foveate.explanation import Candidate, Explanation, Fixation
from foveate.visualization.display import to_display_image
from foveate.visualization.overlay import DARK_COLOR, Overlay
from foveate.visualization.panels import TEXT_COLOR, make_font_properties, set_title, show_image

_MATCH_COLOR, _NEAR_MISS_COLOR, _FOCUS_COLOR = "#2ee67a", "#ff9d2e", "#ffe600"
_PROPOSING_KEYPOINT_COLOR, _OTHER_KEYPOINT_COLOR = "#38c6ff", "#b8c2cc"
_SECONDARY_TEXT_COLOR, _BAR_COLOR = "#5c6670", "#1479b8"
_FIGURE_WIDTH, _MAX_IMAGE_HEIGHT, _LINE_HEIGHT = 14.0, 5.5, 0.2  # inches
_DPI = 100
_MAX_NEAR_MISS_COUNT = 8
_MAX_KEYPOINT_COUNT = 250
_MAX_LABEL_LENGTH = 22  # characters


def plot_explanation(explanation: Explanation, format_near_miss: Callable[[Candidate], str]) -> Figure:
    """Plot three rows: keypoints and candidates, the keypoint `explanation.focus`, and the rejection reasons."""
    near_misses = explanation.near_misses
    reasons = [textwrap.fill(format_near_miss(candidate), 165) for candidate in near_misses[:_MAX_NEAR_MISS_COUNT]]
    reasons_height = _LINE_HEIGHT * (0.6 + sum(reason.count("\n") + 1.4 for reason in reasons))
    height, width = explanation.image.shape[:2]
    images_height = min(max(_FIGURE_WIDTH / 2 * height / width, 1.5), _MAX_IMAGE_HEIGHT) + 0.4
    figure = Figure((_FIGURE_WIDTH, images_height + 3.2 + reasons_height), dpi=_DPI, layout="constrained")
    grid = figure.add_gridspec(3, 1, height_ratios=(images_height, 2.6, reasons_height))

    image, focus = to_display_image(explanation.image), explanation.focus
    keypoint_axes, candidate_axes = _add_panels(figure, grid[0], 1, 1)
    _plot_keypoints(keypoint_axes, image, explanation.fixations, focus)
    _plot_candidates(candidate_axes, image, explanation)
    _plot_focus(figure, grid[1], image, focus)
    _plot_reasons(figure.add_subplot(grid[2]), reasons, len(near_misses))
    return figure


def _add_panels(figure: Figure, row: SubplotSpec, *width_ratios: float) -> list[Axes]:
    grid = row.subgridspec(1, len(width_ratios), width_ratios=width_ratios)
    return [figure.add_subplot(grid[index]) for index in range(len(width_ratios))]


def _plot_keypoints(axes: Axes, image: NDArray[np.uint8], keypoints: list[Fixation], focus: Fixation | None) -> None:
    show_image(axes, image, "Keypoints: blue ones propose a pose; the yellow one is shown below", 0.6)
    strongest = sorted(keypoints, key=lambda keypoint: keypoint.contrast)[-_MAX_KEYPOINT_COUNT:]
    diameters = [0.6 * keypoint.radius for keypoint in strongest]  # of the blob; `radius` is that of the descriptor
    centers = np.reshape([(keypoint.x, keypoint.y) for keypoint in strongest], (-1, 2))
    circles = EllipseCollection(diameters, diameters, 0, units="xy", offsets=centers)
    circles.set(offset_transform=axes.transData, facecolor="none", linewidth=0.8)
    circles.set_edgecolor(
        [_PROPOSING_KEYPOINT_COLOR if keypoint.promise else _OTHER_KEYPOINT_COLOR for keypoint in strongest]
    )
    axes.add_collection(circles, autolim=False)
    if focus is not None:
        axes.add_patch(Circle((focus.x, focus.y), focus.radius, fill=False, color=_FOCUS_COLOR, linewidth=2))


def _plot_candidates(axes: Axes, image: NDArray[np.uint8], explanation: Explanation) -> None:
    height, width = image.shape[:2]
    zoom = min(_FIGURE_WIDTH / 2 / width, _MAX_IMAGE_HEIGHT / height) * _DPI * 2  # twice the panel's resolution
    canvas_size = max(round(zoom * width), 1), max(round(zoom * height), 1)
    canvas = Image.fromarray(image).convert("RGB").resize(canvas_size, Image.Resampling.BICUBIC)
    overlay, near_misses = Overlay(canvas, zoom, 22, None), explanation.near_misses[:_MAX_NEAR_MISS_COUNT]
    for match in explanation.matches:
        overlay.draw_match(match, _MATCH_COLOR)
    for candidate in near_misses:
        overlay.draw_match(candidate.match, _NEAR_MISS_COLOR)
    for rank, candidate in enumerate(near_misses, 1):
        overlay.draw_tag(candidate.match, f"#{rank}", _NEAR_MISS_COLOR)
    if explanation.matches and overlay.has_space_for_tags(explanation.matches):
        for match in explanation.matches:
            overlay.draw_tag(match, f"{match.score:.2f}", _MATCH_COLOR)
    title = f"{explanation.summary().capitalize()}: matches are green, near misses orange"
    show_image(axes, np.asarray(canvas), title)


def _plot_focus(figure: Figure, row: SubplotSpec, image: NDArray[np.uint8], focus: Fixation | None) -> None:
    if focus is None:
        axes = figure.add_subplot(row)
        axes.set_axis_off()
        axes.text(0.5, 0.5, "No keypoints to show.", ha="center", color=_SECONDARY_TEXT_COLOR)
        return
    patch_axes, gradient_axes, spectrum_axes, retrieval_axes = panels = _add_panels(figure, row, 5, 9, 4, 7)
    _plot_patch(patch_axes, image, focus)
    _plot_descriptor(gradient_axes, spectrum_axes, focus)
    _plot_retrieved_lessons(retrieval_axes, focus)
    for axes in panels:
        axes.tick_params(labelsize=8, colors=_SECONDARY_TEXT_COLOR)


def _plot_patch(axes: Axes, image: NDArray[np.uint8], focus: Fixation) -> None:
    half_size = max(math.ceil(1.5 * focus.radius), 12)
    left, top = max(round(focus.x) - half_size, 0), max(round(focus.y) - half_size, 0)
    patch = image[top : round(focus.y) + half_size + 1, left : round(focus.x) + half_size + 1]
    height, width = patch.shape[:2]
    center = np.clip((focus.x - left, focus.y - top), 0, (width - 1, height - 1))
    show_image(axes, patch, "One keypoint")
    halo = withStroke(linewidth=3, foreground=DARK_COLOR)
    axes.add_patch(Circle(tuple(center), focus.radius, fill=False, color=_FOCUS_COLOR, path_effects=[halo]))
    axes.set_anchor("N")


def _plot_descriptor(gradient_axes: Axes, spectrum_axes: Axes, focus: Fixation) -> None:
    row_count, harmonic_count = focus.spectrum.shape
    ring_count = row_count // 3
    limit = float(np.abs(focus.glance).max()) or 1
    gradient_axes.imshow(focus.glance, "RdBu_r", vmin=-limit, vmax=limit, aspect="auto", extent=(0, 360, row_count, 0))
    spectrum_extent = (-0.5, harmonic_count - 0.5, row_count, 0)
    spectrum_axes.imshow(np.sqrt(focus.spectrum), "magma", aspect="auto", extent=spectrum_extent)
    for axes, title, x_label in (
        (gradient_axes, "Its log-polar descriptor: gradients on each ring", "degrees"),
        (spectrum_axes, "Spectrum", "harmonic"),
    ):
        axes.hlines([ring_count, 2 * ring_count], *axes.get_xlim(), "white", linewidth=2)
        axes.set_xlabel(x_label, fontsize=8)
        set_title(axes, title)
    gradient_axes.set_xticks([0, 90, 180, 270, 360])
    block_centers = ring_count * np.array([0.5, 1.5, 2.5])
    gradient_axes.set_yticks(block_centers, ["radial", "tangential", "magnitude"], rotation=90, va="center")
    spectrum_axes.set_yticks([])


def _plot_retrieved_lessons(axes: Axes, focus: Fixation) -> None:
    names = [
        truncate_label(label, _MAX_LABEL_LENGTH) + f", view {view}" * bool(view) for label, view, _ in focus.recalled
    ]
    weights = [weight for *_, weight in focus.recalled]
    axes.barh(range(len(names)), weights, color=_BAR_COLOR)
    axes.set_yticks(range(len(names)), names, parse_math=False)
    for tick_label in axes.get_yticklabels():
        tick_label.set_fontproperties(make_font_properties(tick_label.get_text(), 8))
    axes.set(xlim=(min([0, *weights]), 1), ylim=(max(len(names), 4) - 0.4, -0.6))
    axes.set_xlabel("cosine similarity", fontsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    set_title(axes, "Lessons with the most similar descriptors")


def _plot_reasons(axes: Axes, reasons: list[str], near_miss_count: int) -> None:
    axes.set_axis_off()
    truncation_note = f" (the best {len(reasons)} of {near_miss_count})" * (near_miss_count > len(reasons))
    set_title(axes, f"Near misses{truncation_note}" if reasons else "No near misses")
    style: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "fontsize": 9.5, "va": "top"}
    style["in_layout"] = False
    badge = {"boxstyle": "round,pad=0.2", "facecolor": _NEAR_MISS_COLOR, "linewidth": 0}
    y_offset = 4.0  # points, of which an inch has 72
    for rank, reason in enumerate(reasons, 1):
        axes.annotate(str(rank), (0, 1), (3, -y_offset), bbox=badge, **style)
        font = make_font_properties(reason, 9.5)
        axes.annotate(reason, (0, 1), (20, -y_offset), color=TEXT_COLOR, font=font, parse_math=False, **style)
        y_offset += 72 * _LINE_HEIGHT * (reason.count("\n") + 1.3)
