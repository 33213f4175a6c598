"""The results of a search."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, Literal, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike

from foveate import _core
from foveate._util.formatting import format_count, format_value
from foveate._util.tables import format_html_table, make_data_frame
from foveate._util.type_aliases import Box, FloatArray
from foveate._util.validation import parse_choice
from foveate.lens import map_points

type EdgePointsByLesson = Mapping[tuple[str, int], FloatArray]
"""The Nx2 edge points of each (label, view), in the pixels of its lesson image."""

# An assignment, because Typer reads the choices of a flag from it and does not unwrap a `type` alias.
MatchOrder = Literal["score", "x", "y", "rows", "columns", "occlusion"]

_MAX_HTML_ROW_COUNT = 60  # the default of pandas


@dataclass(frozen=True, eq=False, repr=False)
class Match:
    """One object in an image. Immutable, comparable and picklable.

    Attributes
    ----------
    label, view
        The lesson that matched. The views of a label are indexed from 0 in the order taught.
    x, y
        The position of the lesson's origin. x points right, y points down, and integers are pixel centers.
    angle
        The rotation in degrees, counter-clockwise on screen, in (-180, 180]. For a symmetric object, the equivalent
        rotation of the smallest magnitude.
    scale
        The size relative to the lesson.
    mirrored
        Whether the lesson was flipped horizontally before the rotation.
    score
        The quality of the match, 0 to 1. It can depend on the other lessons: missing and extra edges cost less where
        they lie on another object that was found, so overlapping objects score higher when both are taught. Other
        lessons also affect which poses the search tries.
    coverage
        The fraction of the lesson's edges that were matched.
    clutter
        The fraction of the image's edges on the object that the lesson does not have.
    residual
        The root-mean-square distance between the lesson's edges and the matched edges, in pixels.
    symmetry
        The order of rotational symmetry: 1 for none, 4 for a square, 0 for a disk.
    runner_up
        The second-best (label, score) at the same position, or None.
    matrix
        2x3 array: the transform from the lesson image to the searched image, as `cv2.warpAffine` takes it.
    corners
        4x2 array: the top left, top right, bottom right and bottom left of the lesson's bounding box, transformed.
    homography
        With a plane or `fit="homography"`, the exact 3x3 transform, which `matrix` approximates at the origin.
        Otherwise None. With lens distortion it is the nearest homography, and `transform` is exact.
    world
        With a plane, (x, y, angle) in world coordinates, otherwise None. With a plane, `angle`, `scale` and `residual`
        refer to the rectified image.
    correlation
        The normalized cross-correlation of the lesson's pixels with the image's at this pose, -1 to 1.
    occlusion
        The fraction of the object's area that is covered or lies outside the image.
    alternative_pose
        The (angle, score) of the best clearly different rotation of the same label, or None.
    """

    label: str
    view: int
    x: float
    y: float
    angle: float
    scale: float
    mirrored: bool
    score: float
    coverage: float
    clutter: float
    residual: float
    symmetry: int
    runner_up: tuple[str, float] | None
    matrix: FloatArray
    corners: FloatArray
    homography: FloatArray | None = None
    world: tuple[float, float, float] | None = None
    correlation: float = 0.0
    occlusion: float = 0.0
    alternative_pose: tuple[float, float] | None = None

    @property
    def box(self) -> Box:
        """The axis-aligned (x, y, width, height) around `corners`, in whole pixels. It may extend beyond the image."""
        return _core.compute_box(to_core_match(self))

    @property
    def edge_points(self) -> FloatArray:
        """Nx2 array: the lesson's edge points in the searched image, matched or not, in no particular order."""
        return self.transform(get_lesson_edge_points(self, self.label, self.view))

    @property
    def contour(self) -> FloatArray:
        """Nx2 array: the lesson's outer boundary in the searched image, hidden parts included, as a closed polygon."""
        return self.transform(get_lesson_contour(self, self.label, self.view))

    def transform(self, points: ArrayLike) -> FloatArray:
        """Map a point (x, y), or each row of an Nx2 array, from the lesson image to the searched image."""
        if (projection := vars(self).get("_lens_projection")) is not None:
            return map_points(partial(_core.project_points, projection), points)
        matrix = self.matrix if self.homography is None else self.homography
        transformed: FloatArray = np.asarray(points, np.float64) @ matrix[:, :2].T + matrix[:, 2]
        return transformed if self.homography is None else transformed[..., :2] / transformed[..., 2:]

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as built-in Python values, which `json.dumps` accepts."""
        values = {name: getattr(self, name) for name in _FIELD_NAMES}
        return {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in values.items()}

    def __eq__(self, other: object) -> bool:
        return self.to_dict() == other.to_dict() if isinstance(other, Match) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.label, self.view, self.x, self.y))

    def __getstate__(self) -> dict[str, Any]:
        return get_pickle_state(self, self.label, self.view)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for array in (self.matrix, self.corners, self.homography):
            if array is not None:
                array.flags.writeable = False

    def __repr__(self) -> str:
        view = f" view={self.view}," if self.view else ""
        mirrored = " mirrored=True," if self.mirrored else ""
        return (
            f"Match({self.label!r},{view} x={self.x:.2f}, y={self.y:.2f}, angle={self.angle:z.2f}, "
            f"scale={self.scale:.3f},{mirrored} score={self.score:.3f})"
        )

    def _repr_html_(self) -> str:
        return Matches([self])._repr_html_()


_FIELD_NAMES = tuple(field.name for field in fields(Match))
_CORE_FIELD_NAMES = (*_FIELD_NAMES, "_lesson_checksum", "_lens_projection")
_SCALAR_FIELD_NAMES = _FIELD_NAMES[: _FIELD_NAMES.index("runner_up")]
TABLE_COLUMNS = (
    *_SCALAR_FIELD_NAMES,
    "runner_up",
    "runner_up_score",
    "world_x",
    "world_y",
    "world_angle",
    "correlation",
    "occlusion",
)
"""The columns of the CSV output and of `Matches.to_pandas`."""


class Matches(list[Match]):
    """The matches in one image, best first: a list with methods to count and tabulate them."""

    def counts(self) -> Counter[str]:
        """Return the number of matches of each label; 0 for a label without matches."""
        return Counter(match.label for match in self)

    def sort_by(self, order: MatchOrder) -> Matches:
        """Return the matches in another order. Ties keep their order, and this list is not changed.

        `order` is "score" (descending), "x", "y", "rows" (reading order), "columns", or "occlusion" (free ones first).
        """
        keys = [(match.score, match.x, match.y, match.occlusion, match.corners.tolist()) for match in self]
        indices = _core.compute_match_order(keys, parse_choice(order, "order", _core.MatchOrder))
        return Matches(self[index] for index in indices)

    def to_pandas(self) -> Any:
        """Return a `pandas.DataFrame` with a row for each match. An empty one has the same columns and dtypes."""
        dtypes = dict.fromkeys(TABLE_COLUMNS, "float64") | {"view": "int64", "symmetry": "int64", "mirrored": "bool"}
        dtypes |= {"label": "string", "runner_up": "string"}
        return make_data_frame([to_table_row(match) for match in self], dtypes)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Match: ...
    @overload
    def __getitem__(self, index: slice) -> Matches: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Match | Matches:
        return Matches(super().__getitem__(index)) if isinstance(index, slice) else super().__getitem__(index)

    def __repr__(self) -> str:
        return "Matches([" + ",\n         ".join(map(repr, self)) + "])"

    def _repr_html_(self) -> str:
        header, *rows = format_match_table(self[:_MAX_HTML_ROW_COUNT])
        caption = format_count(len(self), "match") + f", the best {len(rows)} shown" * (len(self) > len(rows))
        return f"{format_html_table(header, rows)}<p>{caption}</p>"


def get_lesson_edge_points(result: object, label: str, view: int) -> FloatArray:
    """Return the edge points that a Match or a Lesson refers to; none if it did not come from a recognizer."""
    edge_points: EdgePointsByLesson | None = vars(result).get("_edge_points")
    return np.empty((0, 2)) if edge_points is None else edge_points[label, view]


def get_lesson_contour(result: object, label: str, view: int) -> FloatArray:
    """Return the contour likewise: from the recognizer's cache, or the one that was pickled with `result`."""
    get_contour = getattr(vars(result).get("_edge_points"), "get_contour", None)
    contour: FloatArray = get_contour(label, view) if get_contour else vars(result).get("_contour", np.empty((0, 2)))
    return contour


def get_pickle_state(result: object, label: str, view: int) -> dict[str, Any]:
    """Return the attributes of a Match or a Lesson, with one lesson's points instead of the whole recognizer."""
    edge_points = {(label, view): get_lesson_edge_points(result, label, view)}
    return vars(result) | {"_edge_points": edge_points, "_contour": get_lesson_contour(result, label, view)}


def from_core_match(values: tuple[Any, ...], edge_points: EdgePointsByLesson) -> Match:
    """Build a match from the core's field tuple, in half the time of the frozen dataclass's `__init__`."""
    match = object.__new__(Match)
    vars(match).update(zip(_CORE_FIELD_NAMES, values, strict=True), _edge_points=edge_points)
    return match


def to_core_match(match: Match) -> tuple[Any, ...]:
    """Return the fields from which the core identifies the lesson and the pose of `match`."""
    if not isinstance(match, Match):
        raise TypeError(f"match is of type {type(match).__name__}; pass a Match that find or recognize returned")
    homography = None if match.homography is None else match.homography.ravel().tolist()
    other_values = vars(match).get("_lesson_checksum"), vars(match).get("_lens_projection"), match.world
    return match.label, match.view, match.matrix.ravel().tolist(), homography, match.corners.tolist(), *other_values


def to_match_list(matches: Iterable[Match] | Match | None) -> list[Match]:
    """Convert the result of `find` or `recognize`, or any iterable of matches, to a list."""
    elements = [] if matches is None else list(matches) if isinstance(matches, Iterable) else [matches]
    for element in elements:
        if not isinstance(element, Match):
            raise TypeError(
                f"matches contains a value of type {type(element).__name__}; pass what find or recognize returned"
            )
    return elements


def to_table_row(match: Match) -> tuple[Any, ...]:
    """Return the value of each of TABLE_COLUMNS."""
    scalars = (getattr(match, name) for name in _SCALAR_FIELD_NAMES)
    return (
        *scalars,
        *(match.runner_up or (None, None)),
        *(match.world or (None, None, None)),
        match.correlation,
        match.occlusion,
    )


def format_match_table(matches: list[Match]) -> list[list[str]]:
    """Return a header and a row of rounded values for each match.

    `view` and `mirrored` are included only if some match sets them, and the world columns only if all matches do.
    """
    specs = {"label": "", "view": "", "x": ".1f", "y": ".1f", "angle": ".1f", "scale": ".3f", "mirrored": ""}
    specs |= {"score": ".2f", "coverage": ".2f", "clutter": ".2f"}
    if matches and all(match.world for match in matches):
        specs |= {"world_x": ".6g", "world_y": ".6g", "world_angle": ".1f"}
    header = [
        name for name in specs if name not in ("view", "mirrored") or any(getattr(match, name) for match in matches)
    ]
    rows = (dict(zip(TABLE_COLUMNS, to_table_row(match), strict=True)) for match in matches)
    return [header, *([format_value(row[name], specs[name]) for name in header] for row in rows)]
