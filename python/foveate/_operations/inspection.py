"""Explaining a search, comparing a match with its lesson, and detecting unknown objects."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from foveate import _core
from foveate._operations.checks import parse_optional_region
from foveate._operations.state import RecognizerState
from foveate._options import apply_array_mask
from foveate._util.type_aliases import Box, NumberSequence
from foveate._util.validation import (
    parse_float,
    parse_optional_box,
    parse_optional_float,
    parse_optional_pair,
    parse_polygons,
)
from foveate.checks import RegionLike
from foveate.comparison import Comparison, Defect
from foveate.explanation import Explanation, from_core_explanation
from foveate.io.images import ImageLike, to_pixel_array
from foveate.match import Match, to_core_match, to_match_list


def explain_search(
    state: RecognizerState, image: ImageLike, options: _core.FindOptions, thorough: bool, at: NumberSequence | None
) -> Explanation:
    pixels, edge_points, options = to_pixel_array(image), state.edge_points, apply_array_mask(options, image)
    values = _core.explain(state.core, pixels, options, bool(thorough), parse_optional_pair(at, "at"))
    return from_core_explanation(np.array(pixels), values, edge_points)


def get_lesson_image(state: RecognizerState, match: Match) -> NDArray[Any]:
    return _core.reconstruct(state.core, to_core_match(match))


def compare_with_lesson(
    state: RecognizerState,
    image: ImageLike,
    match: Match,
    *,
    region: RegionLike | None,
    min_area: float,
    threshold: float | None,
    tolerance: float | None,
) -> Comparison:
    threshold, tolerance = parse_optional_float(threshold, "threshold"), parse_optional_float(tolerance, "tolerance")
    options = threshold, tolerance, parse_optional_region(region), parse_float(min_area, "min_area")
    lessons, core_match = state.edge_points, to_core_match(match)  # `lessons.core` keeps a lesson that is removed later
    defects, coverage, render_images = _core.find_defects(state.core, to_pixel_array(image), core_match, *options)
    return Comparison(
        [Defect(*values) for values in defects],
        coverage,
        lambda: (_core.reconstruct(lessons.core, core_match), *render_images()),
    )


def measure_clearance(
    state: RecognizerState,
    image: ImageLike,
    match: Match,
    polygons: Iterable[ArrayLike],
    *,
    threshold: float | None,
    background: ImageLike | None,
) -> float:
    empty_scene = None if background is None else to_pixel_array(background, "background")
    options = parse_polygons(polygons), parse_optional_float(threshold, "threshold"), empty_scene
    return _core.measure_clearance(state.core, to_pixel_array(image), to_core_match(match), *options)


def find_unexplained_objects(
    state: RecognizerState,
    image: ImageLike,
    matches: Iterable[Match] | Match | None,
    *,
    roi: NumberSequence | None,
    min_size: float | None,
) -> list[Box]:
    core_matches = [to_core_match(match) for match in to_match_list(matches)]
    min_size = parse_optional_float(min_size, "min_size")
    return _core.unexplained(state.core, to_pixel_array(image), core_matches, parse_optional_box(roi, "roi"), min_size)
