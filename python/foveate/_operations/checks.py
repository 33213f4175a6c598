"""Storing a label's checks and variation, and applying them to a match."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foveate import _core
from foveate._operations.search import check_image_iterable
from foveate._operations.state import RecognizerState
from foveate._util.type_aliases import Box
from foveate._util.validation import (
    format_argument_error,
    parse_float,
    parse_integer,
    parse_optional_box,
    parse_optional_float,
    parse_optional_pair,
    parse_string,
)
from foveate.checks import CHECK_TYPES, AngleGauge, Check, CircleGauge, LineGauge, RegionLike, ValueLimits
from foveate.inspection_result import CheckInfo, CheckResult, InspectionResult
from foveate.io.images import ImageLike, to_pixel_array
from foveate.match import Match, to_core_match
from foveate.plane import Plane, to_core_plane

_CHECK_CLASSES = tuple(CHECK_TYPES.values())


def parse_optional_region(region: Any, name: str = "region") -> Box | NDArray[Any] | None:
    if region is None or isinstance(region, tuple | list) or getattr(region, "ndim", None) == 1:
        return parse_optional_box(region, name)
    return to_pixel_array(region, name)


def teach_variation(
    state: RecognizerState,
    label: str,
    images: Iterable[ImageLike],
    options: _core.FindOptions,
    region: RegionLike | None,
) -> int:
    check_image_iterable(images, "pass a list of images")
    arrays = map(to_pixel_array, images)
    label, core_region = parse_string(label, "label"), parse_optional_region(region)
    return _core.teach_variation(state.core, label, lambda: next(arrays, None), options, core_region)


def add_check(state: RecognizerState, label: str, name: str, check: Check, view: int) -> None:
    label, name = parse_string(label, "label"), parse_string(name, "name")
    _core.add_check(state.core, label, name, _to_core_check(check), parse_integer(view, "view"))


def list_checks(state: RecognizerState, label: str) -> list[CheckInfo]:
    return [
        CheckInfo(name, view, _from_core_fields(_CHECK_CLASSES[type_index], values))
        for name, view, type_index, values in _core.list_checks(state.core, parse_string(label, "label"))
    ]


def inspect_match(state: RecognizerState, image: ImageLike, match: Match, plane: Plane | None) -> InspectionResult:
    passed, checks = _core.inspect_match(state.core, to_pixel_array(image), to_core_match(match), to_core_plane(plane))
    return InspectionResult(match, passed, [CheckResult(*values) for values in checks])


def evaluate_check(
    state: RecognizerState, image: ImageLike, match: Match, check: Check, plane: Plane | None
) -> CheckResult:
    arguments = to_pixel_array(image), to_core_match(match), _to_core_check(check), to_core_plane(plane)
    return CheckResult(*_core.evaluate_check(state.core, *arguments))


def _to_core_check(check: Check) -> tuple[int, tuple[Any, ...]]:
    values = _to_core_fields(check, "check", _CHECK_CLASSES)
    return next(index for index, check_class in enumerate(_CHECK_CLASSES) if isinstance(check, check_class)), values


def _to_core_fields(check: Any, name: str, valid_classes: tuple[type, ...]) -> tuple[Any, ...]:
    if not isinstance(check, valid_classes):
        expected = "a " + " or ".join(check_class.__name__ for check_class in valid_classes)
        raise TypeError(format_argument_error(name, check, expected))
    feature_classes = (LineGauge,) if isinstance(check, AngleGauge) else (CircleGauge, LineGauge)
    values = []
    for field_name, value in vars(check).items():
        if field_name in ("first", "second"):
            values.append(_to_core_fields(value, field_name, feature_classes))
        else:
            parse_value: Callable[[Any, str], Any] = _FIELD_PARSERS.get(field_name, parse_float)
            values.append(parse_value(value, field_name))
    return tuple(values)


def _from_core_fields(check_class: Any, values: tuple[Any, ...]) -> Any:
    keywords = dict(zip((field.name for field in fields(check_class)), values, strict=True))
    for name, value in keywords.items():
        if name in ("first", "second"):  # the second member of a line is a point, and that of a circle a number
            keywords[name] = _from_core_fields(LineGauge if np.ndim(value[1]) else CircleGauge, value)
        elif name == "limits" and value == (None, None):
            keywords[name] = None
    return check_class(**keywords)


def _parse_pair(value: Any, name: str) -> tuple[float, float] | None:
    expected = "(start, end) in degrees" if name == "arc" else "(x, y)"
    if value is None:
        raise TypeError(format_argument_error(name, value, expected))
    return parse_optional_pair(value, name, expected)


def _parse_limits(value: Any, name: str) -> ValueLimits:
    """Parse (low, high), where None or an infinity is an open end."""
    try:
        low, high = (None, None) if value is None else (parse_optional_float(bound, name) for bound in value)
    except TypeError, ValueError:
        raise TypeError(format_argument_error(name, value, "(low, high), with None for an open end")) from None
    return None if low == -np.inf else low, None if high == np.inf else high


_FIELD_PARSERS: Mapping[str, Callable[[Any, str], Any]] = frozendict(
    dict.fromkeys(("start", "end", "center", "arc"), _parse_pair),
    limits=_parse_limits,
    search_range=parse_optional_float,
    tolerance=parse_optional_float,
    region=parse_optional_region,
)
"""Every other field is a number."""
