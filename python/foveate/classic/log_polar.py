"""The invariant representation of Wechsler and Zimmerman: a complex-log map, its Laplacian and their spectra."""

from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

from numpy.typing import ArrayLike

from foveate._core import classic as core
from foveate._util.type_aliases import FloatArray, FloatImage
from foveate._util.validation import format_argument_error, parse_float, parse_integer, parse_optional_pair
from foveate.io.images import ImageLike, to_pixel_array

type Vote = Literal["plane", "neighbours"]


class Spectra(NamedTuple):
    """The paper's four vectors, in the layout of `numpy.fft.rfft2`: 1 of the log-polar image, 2 of its Laplacian."""

    magnitude1: FloatImage
    phase1: FloatImage
    magnitude2: FloatImage
    phase2: FloatImage


@dataclass(frozen=True)
class LogPolarMap:
    """The complex-log mapping, which converts rotation and scale to translations. The defaults are the paper's.

    A log-polar image has a row for each ring, the innermost first, and a column for each angle, counter-clockwise from
    the positive x axis.

    Parameters
    ----------
    rings, angles
        The number of rows and of columns of the log-polar image.
    growth
        The ratio of the radii of adjacent rings.
    radius
        The radius of the outermost ring, in pixels.
    """

    rings: int = 64
    angles: int = 64
    growth: float = 1.08
    radius: float = core.PUBLISHED_RADIUS

    def __post_init__(self) -> None:
        _ = self._core  # validates the fields

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), astuple(self)  # without `_core`, which cannot be pickled

    @cached_property
    def _core(self) -> core.LogPolarMap:
        shape = parse_integer(self.rings, "rings"), parse_integer(self.angles, "angles")
        return core.LogPolarMap(*shape, parse_float(self.growth, "growth"), parse_float(self.radius, "radius"))

    @property
    def radii(self) -> FloatArray:
        """The radius of each ring, in pixels."""
        return self._core.radii()

    def forward(self, image: ImageLike, center: ArrayLike | None = None) -> FloatImage:
        """Return the log-polar image around `center`, an (x, y) that defaults to the center of `image`.

        Each sample is low-pass filtered with a Bessel kernel as wide as the local sample spacing. Outside `image`, the
        value is the background: the median of the border pixels.
        """
        return self._core.forward(to_pixel_array(image), parse_optional_pair(center, "center"))

    __call__ = forward

    def inverse(
        self, samples: ImageLike, shape: tuple[int, int] = (256, 256), center: ArrayLike | None = None
    ) -> FloatImage:
        """Map the log-polar image `samples` back to a Cartesian image of `shape`, (height, width).

        Pixels inside the first ring and outside the last ring get the mean of that ring.
        """
        if len(shape) != 2:
            raise ValueError(format_argument_error("shape", shape, "(height, width)"))
        height, width = (parse_integer(length, "shape") for length in shape)
        return self._core.inverse(
            to_pixel_array(samples, "samples"), width, height, parse_optional_pair(center, "center")
        )

    def laplacian(self, samples: ImageLike) -> FloatImage:
        """Return the difference-of-Gaussians Laplacian of the log-polar image `samples`, with a sigma of 2 samples."""
        return self._core.laplacian(to_pixel_array(samples, "samples"))

    def spectra(self, samples: ImageLike) -> Spectra:
        """Return the Fourier magnitude and phase of the log-polar image `samples` and of its Laplacian."""
        return Spectra(*self._core.spectra(to_pixel_array(samples, "samples")))

    def pose(self, seen: ImageLike, taught: ImageLike, vote: Vote = "plane") -> tuple[float, float]:
        """Estimate the (angle, scale) that maps the object in the log-polar image `taught` to the one in `seen`.

        The difference of their `phase2` is a plane. With `vote` ``"plane"``, each of its points votes for every plane
        through it; with ``"neighbours"``, each first-order difference votes for its slope, as in the paper's text.
        """
        return self._core.pose(to_pixel_array(seen, "seen"), to_pixel_array(taught, "taught"), str(vote))
