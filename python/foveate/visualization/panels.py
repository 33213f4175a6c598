"""The parts that the Matplotlib figures share."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from numpy.typing import NDArray
from PIL import Image

from foveate.visualization.fonts import find_font_file

TEXT_COLOR, ACCENT_COLOR = "#16191d", "#e8590c"
_MAX_IMAGE_SIZE = 1400  # pixels on the longer side: twice the width of the largest image panel


class NotebookFigure(Figure):
    """A figure that Jupyter displays even if `matplotlib.pyplot` has not been imported."""

    def _repr_png_(self) -> bytes | None:
        return render_figure(self)._repr_png_()


def render_figure(figure: Figure) -> Image.Image:
    """Rasterize `figure` in one pass; `savefig` draws it twice."""
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def set_title(axes: Axes, title: str) -> None:
    axes.set_title(title, loc="left", fontsize=10.5, color=TEXT_COLOR)


def make_font_properties(text: str, size: float) -> FontProperties:
    return FontProperties(fname=find_font_file(text), size=size)


def show_image(axes: Axes, image: NDArray[np.uint8], title: str, brightness: float = 1) -> None:
    """Show `image` in its pixel coordinates, without ticks."""
    height, width = image.shape[:2]
    reduced = Image.fromarray(image).reduce(math.ceil(max(height, width) / _MAX_IMAGE_SIZE))
    pixels = np.asarray(reduced.point(lambda intensity: round(brightness * intensity)))
    extent = (-0.5, width - 0.5, height - 0.5, -0.5)
    axes.imshow(pixels, "gray", vmin=0, vmax=255, extent=extent)
    axes.set(xlim=extent[:2], ylim=extent[2:], xticks=[], yticks=[])
    set_title(axes, title)
