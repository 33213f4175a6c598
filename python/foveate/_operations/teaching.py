"""Adding lessons from images, directories and polygons."""

import os
import warnings
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Unpack

from foveate import _core
from foveate._operations.state import RecognizerState
from foveate._options import LessonKeywords, LimitKeywords, apply_array_mask, parse_lesson_keywords, to_core_limits
from foveate._util.type_aliases import NumberSequence, PathLike, PolygonSource
from foveate._util.validation import (
    parse_float,
    parse_optional_box,
    parse_optional_pair,
    parse_string,
)
from foveate.io.images import ImageLike, to_pixel_array
from foveate.lessons import LookAlikeWarning
from foveate.plane import Plane, to_core_plane
lazy from foveate.io.lesson_directory import list_lesson_files
lazy from foveate.io.outlines import to_core_polygons

_PACKAGE_DIRECTORY = os.path.dirname(os.path.dirname(__file__)) + os.sep


def make_teach_options(
    limits: LimitKeywords,
    *,
    mask: ImageLike | None = None,
    roi: NumberSequence | None = None,
    plane: Plane | None = None,
    view_name: str = "",
    **lesson_keywords: Unpack[LessonKeywords],
) -> _core.TeachOptions:
    options = _core.TeachOptions()
    options.limits = to_core_limits(limits)
    options.roi = parse_optional_box(roi, "roi")
    options.plane = to_core_plane(plane)
    options.view_name = parse_string(view_name, "view_name")
    for name, value in parse_lesson_keywords(lesson_keywords).items():
        setattr(options, name, value)
    return options if mask is None else options.replace_mask(to_pixel_array(mask, "mask"))


def teach_image(state: RecognizerState, label: str, image: ImageLike, options: _core.TeachOptions) -> int:
    label, pixels = parse_string(label, "label"), to_pixel_array(image)
    try:
        with _access_core(state, options) as core:
            view, duplicate_labels = core.teach(label, pixels, apply_array_mask(options, image))
    except ValueError as error:
        if isinstance(image, str | os.PathLike):
            raise ValueError(f"cannot teach {os.fspath(image)}: {error}") from None
        raise
    _warn_about_duplicates(label, duplicate_labels)
    return view


def teach_directory(state: RecognizerState, directory: PathLike, limits: LimitKeywords) -> None:
    options = make_teach_options(limits)
    for label, path in list_lesson_files(directory):
        teach_image(state, label, path, options)


def teach_polygons(
    state: RecognizerState,
    label: str,
    polygons: PolygonSource,
    options: _core.TeachOptions,
    pixels_per_unit: float,
    *,
    origin: NumberSequence | None,
    layers: str | Iterable[str] | None,
) -> int:
    label, resolution = parse_string(label, "label"), parse_float(pixels_per_unit, "pixels_per_unit")
    origin_point = parse_optional_pair(origin, "origin", "(x, y) in the drawing's units")
    core_polygons, core_origin = to_core_polygons(polygons, origin_point, layers)
    with _access_core(state, options) as core:
        view, duplicate_labels = core.teach_outline(label, core_polygons, resolution, core_origin, options)
    _warn_about_duplicates(label, duplicate_labels)
    return view


def _access_core(state: RecognizerState, options: _core.TeachOptions) -> AbstractContextManager[_core.Recognizer]:
    """A named view may replace another, whose matches must keep their edge points."""
    return state.edit_lessons() if options.view_name else nullcontext(state.core)


def _warn_about_duplicates(label: str, duplicate_labels: list[str]) -> None:
    """Issue a LookAlikeWarning that is attributed to the first caller outside this package."""
    if duplicate_labels:
        message = (
            f"{label!r} is indistinguishable from {', '.join(map(repr, duplicate_labels))}; "
            "forget one of the labels, or teach images that show the difference"
        )
        warnings.warn(message, LookAlikeWarning, skip_file_prefixes=(_PACKAGE_DIRECTORY,))
