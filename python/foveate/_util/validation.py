"""Conversion of arguments to the types that the core accepts.

These functions validate types and shapes; the core validates values. `name` is the parameter's name in error messages,
and `expected` describes a valid value.
"""

import math
import operator
import os
import reprlib
from collections.abc import Iterable
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foveate._util.type_aliases import Box, FloatArray, NumberSequence, Point

INT32_RANGE = range(-(2**31), 2**31)


def format_argument_error(name: str, value: object, expected: str) -> str:
    return f"{name} is {reprlib.repr(value)}; pass {expected}"


def parse_string(value: object, name: str) -> str:
    """Return `value` if it is a string that UTF-8 can encode, which excludes lone surrogates."""
    if not isinstance(value, str):
        raise TypeError(format_argument_error(name, value, "a string"))
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ValueError(format_argument_error(name, value, "valid Unicode")) from None
    return value


def parse_choice[Choice: Enum](value: object, name: str, choices: type[Choice]) -> Choice:
    """Return the member of `choices` whose name is `value`."""
    if not isinstance(value, str) or value not in choices.__members__:
        *others, last = (f'"{choice}"' for choice in choices.__members__)
        raise ValueError(format_argument_error(name, value, f"{', '.join(others)} or {last}"))
    return choices[value]


def parse_path(value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(format_argument_error("path", value, "a file path, as a string or a Path"))
    return os.fsdecode(value)


def parse_float(value: Any, name: str) -> float:
    if not hasattr(value, "__float__") or isinstance(value, str | complex) or getattr(value, "ndim", 0) > 0:
        raise TypeError(format_argument_error(name, value, "a number"))
    return float(value)


def parse_optional_float(value: Any, name: str) -> float | None:
    return None if value is None else parse_float(value, name)


def parse_integer(value: Any, name: str, valid_range: range | None = INT32_RANGE) -> int:
    try:
        integer = operator.index(value)
    except TypeError:
        raise TypeError(format_argument_error(name, value, "an integer")) from None
    if valid_range is not None and integer not in valid_range:
        expected = f"an integer from {valid_range.start} to {valid_range.stop - 1}"
        raise ValueError(format_argument_error(name, integer, expected))
    return integer


def parse_optional_count(value: Any, name: str, min_count: int) -> int | None:
    """Parse an upper limit, such as `max_matches`. A value above the 32-bit range is clamped, with the same effect."""
    if value is None:
        return None
    if (count := parse_integer(value, name, None)) < min_count:
        raise ValueError(format_argument_error(name, value, f"{min_count} or more, or None"))
    return min(count, INT32_RANGE[-1])


def parse_seed(seed: int) -> int:
    return parse_integer(seed, "seed", range(2**64))


def parse_optional_pair(value: Any, name: str, expected: str = "(x, y)") -> tuple[float, float] | None:
    if value is None:
        return None
    first, second = _parse_float_sequence(value, 2, name, expected)
    return first, second


def parse_optional_range(value: Any, name: str, expected: str) -> tuple[float, float] | None:
    """Parse (low, high), or one number as a range that contains only it."""
    is_number = hasattr(value, "__float__") and np.ndim(value) == 0
    return parse_optional_pair((value, value) if is_number else value, name, expected)


def parse_optional_box(value: NumberSequence | None, name: str) -> Box | None:
    """Parse (x, y, width, height), and round each to an integer."""
    if value is None:
        return None
    expected = "(x, y, width, height) in pixels"
    x, y, width, height = map(round, _parse_float_sequence(value, 4, name, expected))
    if not all(component in INT32_RANGE for component in (x, y, width, height)):
        raise ValueError(format_argument_error(name, value, expected))
    return x, y, width, height


def parse_float_array(values: ArrayLike, name: str, expected: str, *dimension_counts: int) -> FloatArray:
    """Convert `values` to a float64 array whose `ndim` is one of `dimension_counts`."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths; pass {expected}") from None
    if array.dtype.kind not in "biuf":
        description = f"has dtype {array.dtype}" if array.ndim else f"is {values!r}"
        raise TypeError(f"{name} {description}; pass {expected}")
    if array.ndim not in dimension_counts:
        raise ValueError(f"{name} has shape {array.shape}; pass {expected}")
    return array.astype(np.float64, copy=False)


def parse_points(points: ArrayLike, name: str) -> list[Point]:
    """Parse an Nx2 array, or the Nx1x2 array in which OpenCV returns corners and contours."""
    expected = "a list of (x, y)"
    array = parse_float_array(points, name, expected, 2, 3)
    if array.shape[1:] not in ((2,), (1, 2)):
        raise ValueError(f"{name} has shape {array.shape}; pass {expected}")
    return [(x, y) for x, y in array.reshape(-1, 2).tolist()]


def parse_polygons(value: object, expected: str = "lists of (x, y)") -> list[list[Point]]:
    """Parse a list of polygons, or a single polygon."""
    if not isinstance(value, Iterable):
        raise TypeError(f"polygons is of type {type(value).__name__}; pass {expected}")
    polygons: list[Any] = list(value)
    if polygons and isinstance(polygons[0], Iterable) and all(np.isscalar(element) for element in polygons[0]):
        polygons = [polygons]  # the first element is a point, so `value` is a single polygon
    return [parse_points(polygon, "a polygon in polygons") for polygon in polygons]


def _parse_float_sequence(value: Any, length: int, name: str, expected: str) -> list[float]:
    """Parse exactly `length` finite numbers. A string is rejected even if each of its characters is a digit."""
    try:
        if isinstance(value, str | bytes):
            raise TypeError
        numbers = [float(element) for element in value]
    except TypeError, ValueError:
        raise TypeError(format_argument_error(name, value, expected)) from None
    if len(numbers) != length or not all(map(math.isfinite, numbers)):
        raise ValueError(format_argument_error(name, value, expected))
    return numbers
