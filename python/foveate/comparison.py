"""The result of comparing a match with its lesson."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from PIL import Image

from foveate._util.type_aliases import Box, FloatImage, Point
lazy from foveate.visualization.comparison_figure import draw_comparison

_PICKLED_ATTRIBUTES = "taught", "aligned", "difference", "missing", "extra", "compared", "defects", "coverage"


class Defect(NamedTuple):
    """A connected region that differs from the lesson.

    `box`, `center` and `area` are in pixels of the lesson image. `in_picture` is the center in the searched image.
    """

    kind: Literal["missing", "extra"]
    box: Box
    center: Point
    area: int
    in_picture: Point


class Comparison:
    """The result of `Recognizer.compare`.

    Every array has the height and width of the lesson image. They are rendered on first access, which takes longer than
    finding the defects.

    Attributes
    ----------
    defects
        The connected components of `missing` and `extra`, largest first; empty for a good part.
    coverage
        The fraction of the region that lies within the searched image. The rest has not been inspected.
    """

    coverage = 1.0

    def __init__(
        self, defects: list[Defect], coverage: float, render_arrays: Callable[[], tuple[NDArray[Any], ...]]
    ) -> None:
        self.defects = defects
        self.coverage = coverage
        self._render_arrays = render_arrays

    @cached_property
    def _arrays(self) -> tuple[NDArray[Any], ...]:
        taught, aligned, difference, *masks = self._render_arrays()
        return taught, aligned, difference, *(mask > 0 for mask in masks)

    @cached_property
    def taught(self) -> NDArray[Any]:
        """The lesson image, as `reconstruct` returns it."""
        return self._arrays[0]

    @cached_property
    def aligned(self) -> FloatImage:
        """The searched image warped into the lesson's frame, as floats, with its own channels and range of values."""
        return self._arrays[1]

    @cached_property
    def difference(self) -> FloatImage:
        """`aligned` minus the lesson under the same illumination, as a fraction of the object's contrast."""
        return self._arrays[2]

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        """True where the image shows background instead of the object: a broken tooth, a notch, an additional hole."""
        return self._arrays[3]

    @cached_property
    def extra(self) -> NDArray[np.bool_]:
        """True at any other difference: a burr, a hole that was not drilled, a stain, another color, an occluder."""
        return self._arrays[4]

    @cached_property
    def compared(self) -> NDArray[np.bool_]:
        """True at the inspected pixels: those of the region that are valid in both images."""
        return self._arrays[5]

    def draw(self) -> Image.Image:
        """Draw the lesson, the aligned image and the defects: missing in red, extra in blue, not inspected hatched."""
        return draw_comparison(self)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _PICKLED_ATTRIBUTES}

    def __repr__(self) -> str:
        return f"<foveate.Comparison: {format_comparison_summary(self)}>"

    def _repr_png_(self) -> bytes | None:
        return self.draw()._repr_png_()


def format_comparison_summary(comparison: Comparison) -> str:
    """Return, for example, "2 missing, 1 extra" or "no defect, 80% inspected"."""
    kinds = [defect.kind for defect in comparison.defects]
    counts = ", ".join(f"{kinds.count(kind)} {kind}" for kind in ("missing", "extra") if kind in kinds) or "no defect"
    return counts if comparison.coverage == 1 else f"{counts}, {int(100 * comparison.coverage)}% inspected"
