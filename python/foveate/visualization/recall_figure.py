"""The figures of the classic recognizer: Wechsler and Zimmerman's figure 3, and the objects of a scene."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from foveate._util.formatting import truncate_label
from foveate._util.type_aliases import Point
from foveate._util.validation import format_argument_error, parse_optional_float
from foveate.classic.recall import Recall
from foveate.io.images import ImageLike, to_pixel_array
from foveate.visualization.display import to_display_image
from foveate.visualization.panels import (
    ACCENT_COLOR,
    TEXT_COLOR,
    NotebookFigure,
    make_font_properties,
    set_title,
    show_image,
)

_NEUTRAL_COLOR = "#9aa4ae"
_FIGURE_WIDTH = 10.0  # inches
_MAX_BAR_COUNT = 30
_MAX_LABEL_LENGTH = 18  # characters
_WINDOW_RADIUS = 2.4  # of an enlarged panel, in sizes of its object


def plot_recall(image: ImageLike, recall: Recall) -> NotebookFigure:
    """Plot the query `image`, the lesson, the reconstruction and the classification vector of `recall`.

    These are the panels of Wechsler and Zimmerman's figure 3. The result is a Matplotlib figure.
    """
    pixels = _to_query_display_image(image, [recall])
    figure = NotebookFigure((_FIGURE_WIDTH, 5.0), dpi=100, layout="constrained")
    grid = figure.add_gridspec(2, 4, height_ratios=(2.4, 1.3))
    image_axes, query_axes, lesson_axes, reconstruction_axes = (figure.add_subplot(grid[0, i]) for i in range(4))
    heading = (
        f"{truncate_label(recall.label, 3 * _MAX_LABEL_LENGTH)}: angle {recall.angle:z.0f}°, scale {recall.scale:.2f}, "
        f"residual {recall.residual:.3f}"
    )
    figure.suptitle(heading, color=TEXT_COLOR, parse_math=False, fontproperties=make_font_properties(recall.label, 13))

    show_image(image_axes, pixels, "Image, gaze and size")
    image_axes.add_patch(Circle(recall.center, recall.size, fill=False, color=ACCENT_COLOR, linewidth=1.5))
    image_axes.plot(*recall.center, "+", color=ACCENT_COLOR)
    _show_window(query_axes, pixels, recall.center, recall.size, "Query")
    lesson = recall._lesson
    _show_window(lesson_axes, to_display_image(lesson.image), lesson.center, lesson.size, "Lesson")
    reconstruction = to_display_image(recall.reconstruction.clip(lesson.image.min(), lesson.image.max()))
    title = f"Reconstruction, SNR {recall.snr_db:z.1f} dB"
    _show_window(reconstruction_axes, reconstruction, lesson.center, lesson.size, title)
    _plot_weights(figure.add_subplot(grid[1, :]), recall)
    return figure


def plot_objects(image: ImageLike, recalls: Iterable[Recall], *, max_residual: float | None = None) -> NotebookFigure:
    """Plot the gaze's path through `image` and the label of each of `recalls`, the result of `recall_objects`.

    An object whose residual exceeds `max_residual` is gray and has no label. The result is a Matplotlib figure.
    """
    recalls, max_residual = list(recalls), parse_optional_float(max_residual, "max_residual")
    pixels = _to_query_display_image(image, recalls)
    height, width = pixels.shape[:2]
    figure_height = min(max(_FIGURE_WIDTH * height / width, 2), _FIGURE_WIDTH) + 0.3
    figure = NotebookFigure((_FIGURE_WIDTH, figure_height), dpi=100, layout="constrained")
    axes = figure.add_subplot()
    show_image(axes, pixels, "Objects in the order of the gaze's visits, with their residuals")
    centers = np.reshape([recall.center for recall in recalls], (-1, 2))
    axes.plot(*centers.T, ".-", color=ACCENT_COLOR, linewidth=0.8, alpha=0.5)
    for visit_number, recall in enumerate(recalls, 1):
        is_rejected = max_residual is not None and recall.residual > max_residual
        color = _NEUTRAL_COLOR if is_rejected else ACCENT_COLOR
        axes.add_patch(Circle(recall.center, recall.size, fill=False, color=color, linewidth=1.5))
        label = "?" if is_rejected else truncate_label(recall.label, _MAX_LABEL_LENGTH)
        x, y = recall.center
        text = axes.text(x, y + recall.size, f"{visit_number}. {label}\n{recall.residual:.3f}", ha="center", va="top")
        text.set(color="white", parse_math=False, fontproperties=make_font_properties(label, 10), in_layout=False)
        text.set_path_effects([withStroke(linewidth=2.5, foreground=TEXT_COLOR)])
    return figure


def _to_query_display_image(image: ImageLike, recalls: list[Recall]) -> NDArray[np.uint8]:
    """Convert `image` for display, and check that `recalls` can belong to it."""
    pixels = to_display_image(to_pixel_array(image))
    height, width = pixels.shape[:2]
    for recall in recalls:
        if not isinstance(recall, Recall):
            raise TypeError(format_argument_error("recall", recall, "a Recall, from a ClassicRecognizer"))
        x, y = recall.center
        if x > width or y > height:
            raise ValueError(
                f"the recall's center ({x:.1f}, {y:.1f}) is not in the {width} x {height} image; "
                "pass the image that was recalled"
            )
    return pixels


def _show_window(axes: Axes, image: NDArray[Any], center: Point, size: float, title: str) -> None:
    """Show the part of `image` that contains the object at `center`."""
    radius = _WINDOW_RADIUS * size + 1
    columns, rows = (slice(max(round(value - radius), 0), round(value + radius) + 1) for value in center)
    show_image(axes, image[rows, columns], title)


def _plot_weights(axes: Axes, recall: Recall) -> None:
    """Plot the largest weights, in the order of their lessons."""
    indices = np.sort(np.argsort(-recall.weights)[:_MAX_BAR_COUNT])
    labels = [recall.lessons[index] for index in indices]
    colors = [ACCENT_COLOR if label == recall.label else _NEUTRAL_COLOR for label in labels]
    axes.bar(range(len(indices)), recall.weights[indices], color=colors)
    axes.axhline(0, color=TEXT_COLOR, linewidth=0.8)
    tick_labels = [truncate_label(label, _MAX_LABEL_LENGTH) for label in labels]
    font = make_font_properties("".join(tick_labels), 9)
    axes.set_xticks(
        range(len(indices)),
        tick_labels,
        rotation=30,
        rotation_mode="xtick",
        parse_math=False,
        fontproperties=font,
    )
    axes.spines[["top", "right"]].set_visible(False)
    is_truncated = len(indices) < len(recall.weights)
    set_title(axes, "Classification vector" + f": the {len(indices)} largest of {len(recall.weights)}" * is_truncated)
