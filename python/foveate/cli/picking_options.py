"""The options of `foveate find` that turn the matches of an image into a pick list."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from typer import Option

from foveate._util.type_aliases import FloatArray
from foveate._util.validation import parse_polygons
from foveate.lessons import Lesson
from foveate.match import Match, Matches, MatchOrder
from foveate.recognizer import Recognizer

type MatchSelector = Callable[[NDArray[Any], Matches], Matches]

_DEFAULT_MIN_CLEARANCE = 0.98


@dataclass(frozen=True)
class PickingOptions:
    sort: Annotated[
        MatchOrder, Option(help="The order of each image's matches. rows: reading order; occlusion: free ones first.")
    ] = "score"
    max_occlusion: Annotated[
        float, Option(metavar="FRACTION", min=0, max=1, help="Omit objects of which a larger fraction is hidden.")
    ] = 1
    gripper: Annotated[
        Path | None,
        Option(metavar="FILE", help="Omit objects that these fingers cannot reach: JSON polygons around the origin."),
    ] = None
    min_clearance: Annotated[
        float | None,
        Option(metavar="FRACTION", min=0, max=1, help="The free fraction of the fingers' area. Default: 0.98."),
    ] = None

    def make_selector(self, recognizer: Recognizer) -> MatchSelector:
        """Return a function that filters and sorts the matches of an image."""
        if self.gripper is None and self.min_clearance is not None:
            raise ValueError("--min-clearance needs the footprint of the fingers; pass --gripper FILE")
        fingers = [] if self.gripper is None else _read_fingers(self.gripper)
        polygons_by_lesson = {
            (lesson.label, lesson.view): [_to_lesson_coordinates(finger, lesson) for finger in fingers]
            for lesson in (recognizer.lessons if fingers else ())
        }
        min_clearance = _DEFAULT_MIN_CLEARANCE if self.min_clearance is None else self.min_clearance

        def is_reachable(pixels: NDArray[Any], match: Match) -> bool:
            polygons = polygons_by_lesson.get((match.label, match.view))
            return polygons is None or recognizer.measure_clearance(pixels, match, polygons) >= min_clearance

        def select_matches(pixels: NDArray[Any], matches: Matches) -> Matches:
            visible = (match for match in matches if match.occlusion <= self.max_occlusion)
            return Matches(match for match in visible if is_reachable(pixels, match)).sort_by(self.sort)

        return select_matches


def _read_fingers(path: Path) -> list[FloatArray]:
    try:
        polygons = parse_polygons(json.loads(path.read_bytes()))
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a JSON list of polygons: {error}") from None
    if not polygons or min(map(len, polygons)) < 3:
        raise ValueError(f"{path} needs at least one polygon, and 3 or more [x, y] in each")
    return list(map(np.array, polygons))


def _to_lesson_coordinates(finger: FloatArray, lesson: Lesson) -> FloatArray:
    """Convert from the gripper's frame, whose x axis has the direction that a match reports as its `angle`."""
    cosine, sine = np.cos(np.radians(lesson.reference_angle)), np.sin(np.radians(lesson.reference_angle))
    points: FloatArray = finger @ np.array([[cosine, -sine], [sine, cosine]]) + lesson.origin
    return points
