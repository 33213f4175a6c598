"""Wechsler and Zimmerman, "Invariant Object Recognition Using a Distributed Associative Memory"."""

from typing import Any, Literal, Self

from numpy.typing import ArrayLike, NDArray

from foveate._core import classic as core
from foveate._util.type_aliases import PathLike, Point
from foveate._util.validation import (
    format_argument_error,
    parse_float,
    parse_integer,
    parse_optional_pair,
    parse_path,
    parse_seed,
    parse_string,
)
from foveate.classic.log_polar import LogPolarMap, Vote
from foveate.classic.recall import Recall, RecalledLesson, Thumbnail, make_thumbnail
from foveate.io.images import ImageLike, to_pixel_array
from foveate.io.lesson_directory import list_lesson_files

type Center = ArrayLike | Literal["auto"] | None


class ClassicRecognizer:
    """Classifies, reconstructs and measures objects on a plain background, each from one log-polar map at its center.

    It always returns one of its labels; `Recall.residual` is high for an unknown object. For clutter or objects that
    touch, use `Recognizer`.

    Parameters
    ----------
    map
        The log-polar map. Default: the paper's, enlarged if a side of the first lesson exceeds 256 pixels.
    ridge
        The regularization of the memory, whose stimuli have unit length. About 0.001 stabilizes the recall among many
        similar lessons.
    vote
        The method that estimates the pose from the phases: see `LogPolarMap.pose`.
    picture_phase
        The phase for reconstructions: 1 for that of the log-polar image, or 2 for that of its Laplacian, as in the
        paper's text.
    """

    def __init__(
        self,
        *,
        map: LogPolarMap | None = None,
        ridge: float = 0.0,
        vote: Vote = "plane",
        picture_phase: Literal[1, 2] = 1,
    ) -> None:
        if not isinstance(map, LogPolarMap | None):
            raise TypeError(format_argument_error("map", map, "a LogPolarMap, or None"))
        self._lesson_images: dict[int, NDArray[Any]] = {}  # by lesson index, copied from the core at the first recall
        self._core = core.ClassicRecognizer(
            map._core if map else None,
            parse_float(ridge, "ridge"),
            str(vote),
            parse_integer(picture_phase, "picture_phase"),
        )

    @classmethod
    def from_directory(cls, directory: PathLike, center: Center = "auto", **options: Any) -> Self:
        """Create a recognizer from a directory of images: `key.png`, or `key/*.png` for several views of "key".

        `center` is as in `teach`, and `options` are the keywords of the constructor.
        """
        recognizer = cls(**options)
        for label, path in list_lesson_files(directory):
            pixels = to_pixel_array(path)
            try:
                recognizer.teach(label, pixels, center)
            except ValueError as error:
                raise ValueError(f"cannot teach {path}: {error}") from None
        return recognizer

    @classmethod
    def _from_core(cls, core_recognizer: core.ClassicRecognizer) -> Self:
        recognizer = cls.__new__(cls)
        recognizer._core, recognizer._lesson_images = core_recognizer, {}
        return recognizer

    def __repr__(self) -> str:
        return f"<ClassicRecognizer: {len(self.lessons)} lessons of {len(self.labels)} labels>"

    @property
    def lessons(self) -> list[str]:
        """The label of each lesson, in the order taught."""
        return self._core.lessons()

    @property
    def labels(self) -> list[str]:
        """The distinct labels, in the order first taught."""
        return list(dict.fromkeys(self.lessons))

    def teach(self, label: str, image: ImageLike, center: Center = "auto") -> None:
        """Store the object at `center`, which is as in `recall`. Teaching a label again adds a view."""
        self._core.teach(parse_string(label, "label"), to_pixel_array(image), *_parse_center(center))

    def recall(self, image: ImageLike, center: Center = "auto", *, settle: bool = False) -> Recall:
        """Classify the object in `image`, estimate its rotation and scale, and reconstruct its lesson.

        Parameters
        ----------
        image
            One object on a plain background.
        center
            ``"auto"`` locates the object and routes it to a standard size (see `attend`). None is the image center, as
            in the paper. An (x, y) is the point that corresponds to the lessons' centers: by default, the centroid.
            Both must be correct to about a pixel, and cover a narrower range of scales.
        settle
            Whether to use the memory's nonlinear recall: see `AssociativeMemory.settle`.
        """
        pixels = to_pixel_array(image)
        values = self._core.recall(pixels, *_parse_center(center), bool(settle))
        return self._to_recall(values, tuple(self.lessons), make_thumbnail(pixels))

    def recall_objects(self, image: ImageLike, *, settle: bool = False) -> list[Recall]:
        """Recall each object on a plain background, in the order in which `attend_objects` visits them."""
        pixels = to_pixel_array(image)
        values_by_object = self._core.recall_objects(pixels, bool(settle))
        lessons, thumbnail = tuple(self.lessons), make_thumbnail(pixels)
        return [self._to_recall(values, lessons, thumbnail) for values in values_by_object]

    def damaged(self, share: float, seed: int = 0) -> Self:
        """Return a copy in which the fraction `share` of the memory matrix, chosen at random, is set to zero."""
        return self._from_core(self._core.damaged(parse_float(share, "share"), parse_seed(seed)))

    def save(self, path: PathLike) -> None:
        """Write the options, the lessons and any damage to a model file. An existing file is replaced atomically."""
        self._core.save(parse_path(path))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a file that `save` wrote. Raise ValueError if it is corrupt, of a newer format or of another kind."""
        return cls._from_core(core.ClassicRecognizer.load(parse_path(path)))

    def __getstate__(self) -> bytes:
        return self._core.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self._core, self._lesson_images = core.ClassicRecognizer.from_bytes(state), {}

    def __copy__(self) -> Self:
        """Return an independent recognizer. The lessons are immutable and shared, so no pixels are copied."""
        return self.damaged(0)

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def _to_recall(self, values: core._RecallValues, lessons: tuple[str, ...], thumbnail: Thumbnail) -> Recall:
        """`lessons` may be longer than the weights, if another thread has called `teach` since the recall."""
        fields, index, lesson_fields = values
        if index not in self._lesson_images:
            lesson_image = self._core.copy_lesson_image(index)
            lesson_image.flags.writeable = False
            self._lesson_images[index] = lesson_image
        lesson = RecalledLesson(self._lesson_images[index], *lesson_fields)
        return Recall(*fields, lessons[: len(fields[2])], lesson, thumbnail)


def _parse_center(center: Center) -> tuple[Point | None, bool]:
    """Return the explicit position, if any, and whether `center` is "auto"."""
    if not isinstance(center, str):
        return parse_optional_pair(center, "center"), False
    if center != "auto":
        raise ValueError(format_argument_error("center", center, "None for the image center, 'auto', or (x, y)"))
    return None, True
