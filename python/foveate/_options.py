"""The keywords that several methods share, and their conversion to the core's options.

`Recognizer.find` documents each keyword.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypedDict, get_args

import numpy as np

from foveate import _core
from foveate._util.type_aliases import NumberSequence
from foveate._util.validation import (
    format_argument_error,
    parse_choice,
    parse_integer,
    parse_optional_box,
    parse_optional_count,
    parse_optional_float,
    parse_optional_pair,
    parse_optional_range,
    parse_string,
)
from foveate.io.images import ImageLike, to_pixel_array
from foveate.plane import Plane, to_core_plane

# Assignments, because Typer reads the choices of a flag from these and does not unwrap a `type` alias.
Polarity = Literal["same", "either", "ignore"]
Fit = Literal["similarity", "affine", "homography"]
ChannelOrder = Literal["rgb", "bgr"]
SearchStrategy = Literal["auto", "fast", "exhaustive"]


class LimitKeywords(TypedDict, total=False):
    """The keywords of a search that can also be stored with a label."""

    scale: float | NumberSequence | None
    angle: float | NumberSequence | None
    angle_period: float | None
    min_score: float | None
    min_coverage: float | None
    max_clutter: float | None
    min_correlation: float | None
    polarity: Polarity | None
    mirror: bool | None


class LessonKeywords(TypedDict, total=False):
    """The keywords of `teach` that can be changed for one view afterwards."""

    origin: NumberSequence | None
    reference_angle: float | None
    symmetry: int | None
    orientation_roi: NumberSequence | None
    height: float | None


class SearchKeywords(LimitKeywords, total=False):
    """All keywords of a search."""

    labels: str | Iterable[str] | None
    roi: NumberSequence | None
    max_matches: int | None
    timeout: float | None
    plane: Plane | None
    fit: Fit
    search: SearchStrategy
    mask: ImageLike | None


_DEFAULTS = frozendict(fit="similarity", search="auto")  # every other keyword defaults to None


def expand_keyword_signature[Method: Callable[..., Any]](method: Method) -> Method:
    """Replace `**keywords: Unpack[T]` in the signature of `method` with the keys of T, for `help` and completion."""
    signature = inspect.signature(method)
    *parameters, variadic = signature.parameters.values()
    (keywords_type,) = get_args(variadic.annotation)
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=_DEFAULTS.get(name))
        for name in keywords_type.__annotations__
    ]
    vars(method)["__signature__"] = signature.replace(parameters=parameters)
    return method


def to_core_limits(keywords: LimitKeywords) -> _core.Limits:
    _reject_unknown_keywords(keywords, LimitKeywords.__annotations__)
    return _parse_limits(keywords)


def to_core_options(keywords: SearchKeywords) -> _core.FindOptions:
    return _parse_options(keywords) if keywords else _DEFAULT_OPTIONS


def parse_lesson_keywords(keywords: LessonKeywords) -> dict[str, Any]:
    """Return `keywords` in the types of the attributes of `_core.TeachOptions` and `_core.LessonSettings`."""
    _reject_unknown_keywords(keywords, LessonKeywords.__annotations__)
    symmetry = keywords.get("symmetry")
    values = {
        "origin": parse_optional_pair(keywords.get("origin"), "origin", "(x, y) in pixels"),
        "reference_angle": parse_optional_float(keywords.get("reference_angle"), "reference_angle"),
        "symmetry": None if symmetry is None else parse_integer(symmetry, "symmetry"),
        "orientation_roi": parse_optional_box(keywords.get("orientation_roi"), "orientation_roi"),
        "height": parse_optional_float(keywords.get("height"), "height") or 0,
    }
    return {name: values[name] for name in keywords}


def from_core_limits(limits: _core.Limits) -> dict[str, Any]:
    """Return the fields of `limits` that are set, as keywords of `teach` and `find`."""
    values = ((name, getattr(limits, name)) for name in LimitKeywords.__annotations__)
    return {name: value.name if name == "polarity" else value for name, value in values if value is not None}


def apply_array_mask[Options: (_core.FindOptions, _core.TeachOptions)](options: Options, image: ImageLike) -> Options:
    """Return `options` with a mask that also excludes each pixel of which a `numpy.ma` image masks a channel."""
    if not isinstance(masked := getattr(image, "mask", None), np.ndarray) or masked.ndim not in (2, 3):
        return options
    is_invalid = np.atleast_3d(masked).any(axis=2)
    mask = options.copy_mask()
    if mask is None:
        return options.replace_mask(~is_invalid)
    if mask.shape[:2] == is_invalid.shape:  # otherwise the core reports the two sizes
        mask[is_invalid] = 0
    return options.replace_mask(mask)


def _parse_options(keywords: SearchKeywords) -> _core.FindOptions:
    _reject_unknown_keywords(keywords, SearchKeywords.__annotations__)
    options = _core.FindOptions()
    options.limits = _parse_limits(keywords)
    if (labels := keywords.get("labels")) is not None:
        elements = [labels] if isinstance(labels, str) or not isinstance(labels, Iterable) else labels
        options.labels = [parse_string(label, "a label in labels") for label in elements]
    options.roi = parse_optional_box(keywords.get("roi"), "roi")
    options.max_matches = parse_optional_count(keywords.get("max_matches"), "max_matches", 0)
    options.timeout = parse_optional_float(keywords.get("timeout"), "timeout")
    options.plane = to_core_plane(keywords.get("plane"))
    options.fit = parse_choice(keywords.get("fit", _DEFAULTS["fit"]), "fit", _core.Fit)
    options.search = parse_choice(keywords.get("search", _DEFAULTS["search"]), "search", _core.SearchStrategy)
    mask = keywords.get("mask")
    return options if mask is None else options.replace_mask(to_pixel_array(mask, "mask"))


def _parse_limits(keywords: LimitKeywords) -> _core.Limits:
    limits = _core.Limits()
    limits.scale = parse_optional_range(keywords.get("scale"), "scale", "a number, or (low, high) such as (0.8, 1.25)")
    limits.angle = parse_optional_range(keywords.get("angle"), "angle", "degrees, or (low, high) such as (-30, 30)")
    for name in ("angle_period", "min_score", "min_coverage", "max_clutter", "min_correlation"):
        setattr(limits, name, parse_optional_float(keywords.get(name), name))
    if (polarity := keywords.get("polarity")) is not None:
        limits.polarity = parse_choice(polarity, "polarity", _core.Polarity)
    if (mirror := keywords.get("mirror")) is not None:
        if not isinstance(mirror, bool | np.bool_):
            raise TypeError(format_argument_error("mirror", mirror, "True or False"))
        limits.mirror = bool(mirror)
    return limits


def _reject_unknown_keywords(keywords: Mapping[str, object], valid_keywords: Mapping[str, object]) -> None:
    for name in keywords:
        if name not in valid_keywords:
            raise TypeError(f"unexpected keyword argument {name!r}; pass any of {', '.join(valid_keywords)}")


_DEFAULT_OPTIONS = _parse_options({})  # shared, so that a search without keywords skips the parsing
