"""Images whose objects are known: the input of evaluation and tuning."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from foveate._util.type_aliases import Box, NumberSequence, Point
from foveate._util.validation import (
    format_argument_error,
    parse_float,
    parse_optional_box,
    parse_optional_float,
    parse_points,
    parse_string,
)
from foveate.io.images import ImageLike
from foveate.match import Match


class AnnotatedObject(NamedTuple):
    """One true object. `x, y` is its origin, or with `is_box_center` the center of its axis-aligned bounding box."""

    label: str
    x: float
    y: float
    angle: float | None = None
    is_box_center: bool = False


@dataclass(frozen=True, eq=False, init=False)
class AnnotatedImage:
    """An image and every object in it. Anything else in the image is a negative example.

    Parameters
    ----------
    image
        As in `Recognizer.find`. A path is read when the example is used.
    objects
        `(label, x, y)`, `(label, x, y, angle)`, an AnnotatedObject or a Match for each object. A position may be off by
        a tenth of the object's size.
    roi
        (x, y, width, height) of the annotated region. Objects and matches whose origin lies outside it do not count.
    ignore
        The (x, y) of objects that count neither as false negatives nor as false positives.
    name
        Identifies the image in reports. Default: its path, or its index.
    """

    image: ImageLike = field(repr=False)
    objects: tuple[AnnotatedObject, ...]
    roi: Box | None
    ignore: tuple[Point, ...]
    name: str

    def __init__(
        self,
        image: ImageLike,
        objects: Iterable[Match | Sequence[Any]],
        roi: NumberSequence | None = None,
        ignore: Iterable[NumberSequence] = (),
        name: str = "",
    ) -> None:
        box = parse_optional_box(roi, "roi")
        if box is not None and min(box[2:]) <= 0:
            raise ValueError(format_argument_error("roi", roi, "(x, y, width, height) with a positive size"))
        ignored_points: list[Any] = list(ignore)
        vars(self).update(
            image=image,
            objects=tuple(_parse_object(value, f"objects[{index}]") for index, value in enumerate(objects)),
            roi=box,
            ignore=tuple(parse_points(ignored_points, "ignore")) if ignored_points else (),
            name=parse_string(name, "name") or (os.fspath(image) if isinstance(image, str | os.PathLike) else ""),
        )


def _parse_object(value: Match | Sequence[Any], name: str) -> AnnotatedObject:
    if isinstance(value, Match):
        return AnnotatedObject(value.label, value.x, value.y, value.angle)
    if not isinstance(value, AnnotatedObject) and not (isinstance(value, tuple | list) and len(value) in (3, 4)):
        raise TypeError(format_argument_error(name, value, "(label, x, y), (label, x, y, angle) or a Match"))
    label, x, y, angle, is_box_center = AnnotatedObject(*value)
    x, y = parse_float(x, f"x of {name}"), parse_float(y, f"y of {name}")
    angle = parse_optional_float(angle, f"the angle of {name}")
    if not all(map(math.isfinite, (x, y, angle or 0))):
        raise ValueError(format_argument_error(name, value, "finite numbers"))
    return AnnotatedObject(parse_string(label, f"the label of {name}"), x, y, angle, is_box_center)
