"""The result of `ClassicRecognizer.recall`."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from numpy.typing import NDArray

from foveate._util.type_aliases import FloatArray, FloatImage, Point
from foveate.classic.log_polar import LogPolarMap
lazy from foveate.visualization.recall_figure import plot_recall

_MAX_THUMBNAIL_SIDE = 400  # pixels


class RecalledLesson(NamedTuple):
    """A lesson's `image`, its object's `center` and `size`, and the recalled log-polar `samples` around that center."""

    image: NDArray[Any]
    center: Point
    size: float
    map_arguments: tuple[int, int, float, float]
    samples: FloatImage


class Thumbnail(NamedTuple):
    """A copy of every `step`th row and column of a query image. A `Recall` keeps it instead of the caller's array."""

    pixels: NDArray[Any]
    step: int


def make_thumbnail(pixels: NDArray[Any]) -> Thumbnail:
    step = math.ceil(max(pixels.shape[:2]) / _MAX_THUMBNAIL_SIDE)
    return Thumbnail(pixels[::step, ::step].copy(), step)


@dataclass(frozen=True, eq=False)
class Recall:
    """One recalled object. Jupyter shows it as the figure of `plot_recall`.

    Attributes
    ----------
    label, view
        The label whose lessons have the largest total weight, and the index of its view with the largest weight.
    weights, lessons
        The classification vector, and the label of the lesson to which each of its weights belongs.
    angle, scale
        The rotation, in degrees counter-clockwise, and the scale relative to the lesson.
    center, size
        The (x, y) of the center of the log-polar map, and the root-mean-square radius of the object's contours.
    snr_db
        The ratio of the variance of the ideal recall to the variance of this recall's error, in decibels.
    residual
        The fraction of the stimulus, 0 to 1, that lies outside the span of the lessons. It is high for an unknown
        object.
    """

    label: str
    view: int
    weights: FloatArray = field(repr=False)
    angle: float
    scale: float
    center: Point
    snr_db: float
    residual: float
    size: float
    lessons: tuple[str, ...] = field(repr=False)
    _lesson: RecalledLesson = field(repr=False)
    _thumbnail: Thumbnail = field(repr=False)

    @property
    def lesson_image(self) -> NDArray[Any]:
        """The image from which the recalled lesson was taught. It is read-only."""
        return self._lesson.image

    @cached_property
    def reconstruction(self) -> FloatImage:
        """The recalled object, in the frame and the intensity range of the lesson. It is computed on first access."""
        lesson = self._lesson
        return LogPolarMap(*lesson.map_arguments).inverse(lesson.samples, lesson.image.shape[:2], lesson.center)

    def _repr_png_(self) -> bytes | None:
        (pixels, step), (x, y) = self._thumbnail, self.center
        return plot_recall(pixels, replace(self, center=(x / step, y / step), size=self.size / step))._repr_png_()
