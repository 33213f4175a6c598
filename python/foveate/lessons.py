"""The description of a taught view."""

from dataclasses import dataclass, field
from typing import Any

from foveate._options import from_core_limits
from foveate._util.type_aliases import Box, FloatArray, Point
from foveate.match import EdgePointsByLesson, get_lesson_contour, get_lesson_edge_points, get_pickle_state


class LookAlikeWarning(UserWarning):
    """A new lesson is indistinguishable from a lesson of another label in shape, color and size."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """One taught view. Coordinates are pixels of the lesson image.

    Attributes
    ----------
    label, view
        The label, and the index of this view among the label's views.
    width, height
        The size of the lesson image.
    origin
        The point whose position a match reports as `x, y`.
    corners
        4x2 array: the object's bounding box.
    symmetry
        The order of rotational symmetry: 1 for none, 4 for a square, 0 for a disk.
    limits
        The keywords of `find` that are set for the label.
    reference_angle, orientation_roi, view_name
        As in `Recognizer.teach`.
    object_height
        The `height` of `Recognizer.teach`.
    """

    label: str
    view: int
    width: int
    height: int
    origin: Point
    corners: FloatArray = field(repr=False)
    symmetry: int
    limits: dict[str, Any]
    reference_angle: float = 0.0
    orientation_roi: Box | None = None
    object_height: float = 0.0
    view_name: str = ""

    @property
    def edge_points(self) -> FloatArray:
        """Nx2 array: the learned edge points, in no particular order."""
        return get_lesson_edge_points(self, self.label, self.view)

    @property
    def contour(self) -> FloatArray:
        """Nx2 array: the object's outer boundary, as a closed polygon."""
        return get_lesson_contour(self, self.label, self.view)

    def __getstate__(self) -> dict[str, Any]:
        return get_pickle_state(self, self.label, self.view)


def from_core_lesson(values: tuple[Any, ...], edge_points: EdgePointsByLesson) -> Lesson:
    lesson = Lesson(*values)
    vars(lesson).update(limits=from_core_limits(vars(lesson)["limits"]), _edge_points=edge_points)
    return lesson
