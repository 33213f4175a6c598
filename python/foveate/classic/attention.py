"""Meierfrankenfeld and Kopecz, "Size Invariance By Dynamic Scaling in Neural Vision Systems".

A size is a radius in pixels. A `center` is an (x, y), and defaults to the image center.
"""

import dataclasses
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from foveate._core import classic as core
from foveate._util.type_aliases import FloatArray, FloatImage, Point
from foveate._util.validation import (
    format_argument_error,
    parse_float,
    parse_float_array,
    parse_integer,
    parse_optional_pair,
    parse_seed,
)
from foveate.io.images import ImageLike, to_pixel_array


@dataclass(frozen=True)
class FilterBank:
    """Rectified Laplacian-of-Gaussian filters, one for each of `octaves`."""

    octaves: int = 4

    def __post_init__(self) -> None:
        self._to_core()  # validates the fields

    def _to_core(self) -> core.FilterBank:
        return core.FilterBank(parse_integer(self.octaves, "octaves"))

    @property
    def sigmas(self) -> FloatArray:
        """The sigma of each band's Laplacian, in pixels of the input image."""
        return self._to_core().sigmas()

    def bands(self, image: ImageLike) -> list[FloatImage]:
        """Return the responses, finest first. Band i is subsampled by 2**i, and omitted if a side is under 4 pixels."""
        return self._to_core().bands(to_pixel_array(image))

    __call__ = bands

    def summed(self, image: ImageLike) -> FloatImage:
        """Return the sum of the bands. Each is upsampled to the shape of `image` before it is rectified."""
        return self._to_core().summed(to_pixel_array(image))


@dataclass(frozen=True, eq=False)
class Visit:
    """An interval in which the field's single activity cluster lies on one peak of the input.

    `node` is the position of the peak, which may be fractional. `activity` is the field's state at `time`.
    """

    node: float
    time: float
    activity: FloatArray = dataclasses.field(repr=False)


@dataclass(frozen=True, kw_only=True)
class NeuralField:
    """Amari's field: local excitation and global inhibition select one peak, and slow inhibition releases it.

    The defaults suit an input whose highest peak has a height of about 1 and a width of a few nodes. The unit of time
    is the field's time constant, and every call starts from the resting state.

    Parameters
    ----------
    threshold
        The paper's h.
    excitation, excitation_width
        The amplitude of the Gaussian excitation kernel, and its sigma in nodes.
    inhibition
        The inhibitory weight between any two nodes.
    steepness
        The slope parameter of the sigmoid that converts potential to activity.
    fatigue, fatigue_time, recovery_time
        The gain of the slow inhibition, and its rise and decay time constants. With `fatigue=0`, the first peak stays
        selected.
    noise, seed
        The standard deviation of an isolated node's potential due to white noise, and the seed of that noise.
    """

    threshold: float = 0.2
    excitation: float = 0.35
    excitation_width: float = 2.5
    inhibition: float = 0.22
    steepness: float = 10.0
    fatigue: float = 2.0
    fatigue_time: float = 30.0
    recovery_time: float = 300.0
    noise: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        self._to_core()  # validates the fields

    def _to_core(self) -> core.NeuralField:
        parameters = [parse_float(value, name) for name, value in dataclasses.asdict(self).items() if name != "seed"]
        return core.NeuralField(*parameters, parse_seed(self.seed))

    def run(self, input: ArrayLike, duration: int = 100) -> FloatArray:
        """Return the activity under a constant `input`: a row after each unit of time, and a column for each node."""
        return np.array(self._to_core().run(_parse_field_input(input), parse_integer(duration, "duration")))

    def visits(self, input: ArrayLike) -> list[Visit]:
        """Return the first visit to each peak of `input`, in order. A peak that is too low or too narrow has none."""
        return [Visit(*visit) for visit in self._to_core().visits(_parse_field_input(input))]


class ScaleEvidence(NamedTuple):
    """The `evidence`, in the image's intensity units, for a structure of each of `sizes`."""

    sizes: FloatArray
    evidence: FloatArray


@dataclass(frozen=True, eq=False)
class ProminentScale:
    """A `size` that the field selects, its evidence as a fraction of the maximum, and the field's `activity` on it."""

    size: float
    strength: float
    activity: FloatArray = dataclasses.field(repr=False)


@dataclass(frozen=True, eq=False)
class Attention:
    """One object that `attend` or `attend_objects` located.

    Attributes
    ----------
    center, size
        The object's centroid, and the root-mean-square radius of its contours.
    path
        A row of (x, y, size) for each iteration, starting with the initial estimate.
    routed
        The object at a standard size, with its surroundings faded out.
    """

    center: Point
    size: float
    path: FloatArray = dataclasses.field(repr=False)
    routed: FloatImage = dataclasses.field(repr=False)


def scale_evidence(
    image: ImageLike, center: ArrayLike | None = None, *, bank: FilterBank | None = None
) -> ScaleEvidence:
    """Integrate the summed response of `bank` over rings with inhibitory side bands around `center`.

    The rings have 64 sizes, from 3 pixels to half the longer side of `image`.
    """
    pixels, center_point = to_pixel_array(image), parse_optional_pair(center, "center")
    return ScaleEvidence(*core.scale_evidence(pixels, center_point, _to_core_bank(bank)))


def prominent_scales(
    image: ImageLike,
    center: ArrayLike | None = None,
    *,
    precedence: float = 0.25,
    bank: FilterBank | None = None,
    field: NeuralField | None = None,
) -> list[ProminentScale]:
    """Return the peaks of the scale evidence around `center`, in the order in which `field` visits them.

    The evidence is weighted by `size ** precedence`, so that an object tends to be visited before its parts.
    """
    if not isinstance(field, NeuralField | None):
        raise TypeError(format_argument_error("field", field, "a NeuralField, or None"))
    stages = _to_core_bank(bank), (field or NeuralField())._to_core()
    scales = core.prominent_scales(
        to_pixel_array(image), parse_optional_pair(center, "center"), *stages, parse_float(precedence, "precedence")
    )
    return [ProminentScale(*scale) for scale in scales]


def rescale(image: ImageLike, size: ArrayLike, center: ArrayLike | None = None, side: int = 64) -> FloatImage:
    """Route the structure at `center` to a square image of `side` pixels, in which its radius is 3/8 of `side`.

    `size` is the structure's radius, or a field's activity over the sizes of `scale_evidence`, which weights the
    routing of each size. Outside `image`, the value is the background: the median of the border pixels.
    """
    sizes = parse_float_array(size, "size", "a radius, or a field's activity at one time", 0, 1)
    center_point, side = parse_optional_pair(center, "center"), parse_integer(side, "side")
    if sizes.ndim == 0:
        return core.rescale_to_size(to_pixel_array(image), float(sizes), center_point, side)
    return core.rescale_by_activity(to_pixel_array(image), sizes, center_point, side)


def attend(image: ImageLike, start: ArrayLike | None = None) -> Attention:
    """Locate one object on a plain background, by alternately refining its center and its size.

    The initial center is `start`, or the maximum of the filter bank's response, and the field selects the initial size.
    Each iteration routes the image, moves the center to the centroid, and corrects the size from the contours.
    Nonuniform illumination is subtracted first.
    """
    return _to_attention(*core.attend(to_pixel_array(image), parse_optional_pair(start, "start")))


def attend_objects(image: ImageLike) -> list[Attention]:
    """Visit each object on a plain background once, the largest first, and `attend` to it with the others suppressed.

    Objects that touch, and everything that an object encloses, count as one.
    """
    return [_to_attention(*values) for values in core.attend_objects(to_pixel_array(image))]


def _to_attention(path: list[tuple[float, float, float]], routed: FloatImage) -> Attention:
    x, y, size = path[-1]
    return Attention((x, y), size, np.array(path), routed)


def _parse_field_input(input: ArrayLike) -> FloatArray:
    return parse_float_array(input, "input", "one number for each node", 1)


def _to_core_bank(bank: FilterBank | None) -> core.FilterBank:
    if not isinstance(bank, FilterBank | None):
        raise TypeError(format_argument_error("bank", bank, "a FilterBank, or None"))
    return (bank or FilterBank())._to_core()
