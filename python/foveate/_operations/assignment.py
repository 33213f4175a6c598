"""The assignment of matches to annotated objects."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foveate._util.type_aliases import Box, Point
from foveate.annotations import AnnotatedObject
from foveate.match import Match

# Fractions of the longer side of a match. The tolerance covers the error of the annotation and that of the match.
_ANNOTATION_ERROR = 0.1
_POSITION_TOLERANCE = 0.25
_ANGLE_TOLERANCE = 8.0  # degrees


@dataclass(frozen=True, eq=False)
class LoadedExample:
    """An annotated image with its pixels, and only the objects that the search can report."""

    index: int
    name: str
    pixels: NDArray[Any]
    objects: list[AnnotatedObject]
    roi: Box | None
    ignored_points: list[Point]


@dataclass
class Assignment:
    """`correct` and `confused` are keyed by the index of the object. A confused match has another label or angle."""

    correct: dict[int, Match] = field(default_factory=dict)
    confused: dict[int, Match] = field(default_factory=dict)
    spurious: list[Match] = field(default_factory=list)


def assign_matches(example: LoadedExample, matches: Iterable[Match]) -> Assignment:
    """Give each of `matches`, best first, the nearest unassigned object. Correct matches take precedence."""
    assignment, unassigned_matches = Assignment(), []
    positions = np.reshape([(truth.x, truth.y) for truth in example.objects], (-1, 2))
    is_box_center = np.array([truth.is_box_center for truth in example.objects], bool)
    for match in matches:
        distances = np.hypot(*(positions - (match.x, match.y)).T)
        if is_box_center.any():
            distances[is_box_center] = np.hypot(*(positions[is_box_center] - _compute_box_center(example, match)).T)
        near_indices = np.flatnonzero(distances <= compute_position_tolerance(match)).tolist()
        near_indices.sort(key=distances.__getitem__)
        for index in near_indices:
            if index not in assignment.correct and _is_correct(match, example.objects[index]):
                assignment.correct[index] = match
                break
        else:
            unassigned_matches.append((match, near_indices))
    for match, near_indices in unassigned_matches:
        free_indices = [
            index for index in near_indices if index not in assignment.correct and index not in assignment.confused
        ]
        if free_indices:
            assignment.confused[free_indices[0]] = match
        elif not _is_ignored(example, match):
            assignment.spurious.append(match)
    return assignment


def compute_position_tolerance(match: Match) -> float:
    return _POSITION_TOLERANCE * _compute_size(match)


def compute_position_error(example: LoadedExample, match: Match, truth: AnnotatedObject) -> float:
    position = _compute_box_center(example, match) if truth.is_box_center else (match.x, match.y)
    return math.dist(position, (truth.x, truth.y))


def compute_angle_error(match: Match, truth: AnnotatedObject) -> float | None:
    """Return the error modulo the symmetry, or None if `truth` has no angle or `match` is a disk."""
    if truth.angle is None or match.symmetry == 0:
        return None
    return abs(math.remainder(match.angle - truth.angle, 360 / match.symmetry))


def contains_point(box: Box | None, x: float, y: float) -> bool:
    return box is None or (box[0] - 0.5 <= x < box[0] + box[2] and box[1] - 0.5 <= y < box[1] + box[3])


def _is_correct(match: Match, truth: AnnotatedObject) -> bool:
    return match.label == truth.label and (compute_angle_error(match, truth) or 0) <= _ANGLE_TOLERANCE


def _is_ignored(example: LoadedExample, match: Match) -> bool:
    """A match just inside `roi` is ignored too: its object may have been judged to lie outside."""
    height, width = example.pixels.shape[:2]
    margin = _ANNOTATION_ERROR * _compute_size(match)
    diagonal = np.clip(np.add((match.x, match.y), [[-margin], [margin]]), 0, (width - 1, height - 1))
    tolerance = compute_position_tolerance(match)
    return not all(contains_point(example.roi, x, y) for x, y in diagonal) or any(
        math.dist(point, (match.x, match.y)) <= tolerance for point in example.ignored_points
    )


def _compute_size(match: Match) -> float:
    top_left, top_right, _, bottom_left = match.corners.tolist()
    return max(math.dist(top_left, top_right), math.dist(top_left, bottom_left))


def _compute_box_center(example: LoadedExample, match: Match) -> Point:
    """Return the center of the axis-aligned box around the part of `match` that is in the image."""
    height, width = example.pixels.shape[:2]
    points = np.clip(match.edge_points, 0, (width - 1, height - 1))
    x, y = (points.min(axis=0) + points.max(axis=0)) / 2
    return x, y
