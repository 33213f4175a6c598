"""The calibration between a camera's pixels and the world plane on which the objects lie."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foveate import _core
from foveate._util.type_aliases import FloatArray, NumberSequence, Point
from foveate._util.validation import (
    format_argument_error,
    parse_float,
    parse_integer,
    parse_optional_float,
    parse_optional_pair,
    parse_points,
)
from foveate.lens import Lens, from_core_lens, map_points, parse_homography, to_core_lens

# The constructor's parameters. Planes are equal if the first group is.
_MAPPING_NAMES = ("matrix", "anchor", "pixels_per_unit", "lens", "image_size")
_STATE_NAMES = (*_MAPPING_NAMES, "pixel_points", "world_points")


class Plane:
    """Converts between pixels and world coordinates, and lets a search run on a rectified (top-down) image.

    Create one with `from_points` or `calibrate_camera`. The constructor rebuilds one from the attributes of the same
    names, and `copy.replace` changes some of them. Immutable, comparable and picklable.
    """

    def __init__(
        self,
        matrix: ArrayLike,
        anchor: ArrayLike,
        pixels_per_unit: float,
        lens: Lens | None = None,
        image_size: NumberSequence | None = None,
        pixel_points: ArrayLike | None = None,
        world_points: ArrayLike | None = None,
    ) -> None:
        self._core = _core.Plane(
            parse_homography(matrix, "matrix"),
            parse_optional_pair(np.asarray(anchor), "anchor"),
            parse_float(pixels_per_unit, "pixels_per_unit"),
            to_core_lens(lens),
            _parse_image_size(image_size),
            [] if pixel_points is None else parse_points(pixel_points, "pixel_points"),
            [] if world_points is None else parse_points(world_points, "world_points"),
        )

    @classmethod
    def from_points(
        cls,
        pixels: ArrayLike,
        world: ArrayLike,
        pixels_per_unit: float | None = None,
        *,
        lens: Lens | None = None,
        image_size: NumberSequence | None = None,
        max_residual: float | None = None,
    ) -> Plane:
        """Fit a plane to point correspondences.

        Parameters
        ----------
        pixels, world
            Three or more (x, y), in the image and on the world plane, in the same order. Spread them over the working
            area. The world's y axis may point either way. Three give an affine plane, for a camera without tilt. Use
            six or more, so that a mistyped point is detected.
        pixels_per_unit
            The resolution of the rectified image, to which a match's `scale` refers. Default: the resolution of the
            camera's image at the center of the points.
        lens
            Corrects the distortion, and enables a lesson's `height`. `pixels` are in the distorted image.
        image_size
            The (width, height) of the camera's images. An image of any other size is then rejected.
        max_residual
            The limit on `residuals`, in world units. It replaces the default test for inconsistent points.

        Raises
        ------
        ValueError
            If the points are degenerate, or contradict each other or `lens`.
        """
        core_plane = _core.Plane.from_points(
            parse_points(pixels, "pixels"),
            parse_points(world, "world"),
            parse_optional_float(pixels_per_unit, "pixels_per_unit"),
            to_core_lens(lens),
            _parse_image_size(image_size),
            parse_optional_float(max_residual, "max_residual"),
        )
        return from_core_plane(core_plane)

    @property
    def matrix(self) -> FloatArray:
        """The 3x3 homography from pixels to world coordinates. With a lens, it takes undistorted pixels."""
        return np.reshape(self._core.matrix, (3, 3))

    @property
    def anchor(self) -> Point:
        """The (undistorted) pixel at which the rectified image has the same orientation as the camera's image."""
        return self._core.anchor

    @property
    def pixels_per_unit(self) -> float:
        """The resolution of the rectified image, in pixels per world unit."""
        return self._core.pixels_per_unit

    @property
    def lens(self) -> Lens | None:
        """The camera's lens, or None."""
        return None if (core_lens := self._core.lens) is None else from_core_lens(core_lens)

    @property
    def image_size(self) -> tuple[int, int] | None:
        """The (width, height) that each image must have, or None."""
        return self._core.image_size

    @property
    def pixel_points(self) -> FloatArray:
        """Nx2 array: the `pixels` of `from_points`."""
        return np.reshape(self._core.pixel_points, (-1, 2))

    @property
    def world_points(self) -> FloatArray:
        """Nx2 array: the `world` of `from_points`."""
        return np.reshape(self._core.world_points, (-1, 2))

    @property
    def residuals(self) -> FloatArray:
        """The distance of each of `world_points` from `to_world` of its pixel, in world units."""
        return np.array(self._core.residuals)

    @property
    def camera_position(self) -> tuple[float, float, float] | None:
        """The (x, y, height) of the camera in world coordinates, or None without a lens."""
        if self.lens is None:
            return None
        x, y, height = self._core.camera_position()
        return x, y, height

    def to_world(self, point: ArrayLike, height: float = 0) -> FloatArray:
        """Convert a pixel (x, y), or each row of an Nx2 array, to world coordinates at `height` above the plane."""
        return map_points(lambda points: self._core.to_world(points, parse_float(height, "height")), point)

    def to_pixels(self, point: ArrayLike, height: float = 0) -> FloatArray:
        """Convert a world point (x, y) at `height` above the plane, or each row of an Nx2 array, to pixels."""
        return map_points(lambda points: self._core.to_pixels(points, parse_float(height, "height")), point)

    def to_world_angle(self, angle: float) -> float:
        """Convert a match's `angle` to the direction of the lesson's x axis, in degrees from world x toward world y."""
        return self._core.to_world_angle(parse_float(angle, "angle"))

    def offset_by(self, height: float) -> Plane:
        """Return the parallel plane at `height` toward the camera, with the same world x and y. It needs a lens."""
        return from_core_plane(self._core.offset_by(parse_float(height, "height")))

    def _get_mapping(self) -> tuple[Any, ...]:
        return tuple(self._core.matrix), *(getattr(self, name) for name in _MAPPING_NAMES[1:])

    def __replace__(self, **changes: Any) -> Plane:
        return Plane(**{name: getattr(self, name) for name in _STATE_NAMES} | changes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Plane, tuple(getattr(self, name) for name in _STATE_NAMES)

    def __eq__(self, other: object) -> bool:
        return self._get_mapping() == other._get_mapping() if isinstance(other, Plane) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._get_mapping())

    def __repr__(self) -> str:
        return f"<foveate.Plane of {self.pixels_per_unit:.4g} pixels per unit{', with a lens' * bool(self.lens)}>"


def from_core_plane(core_plane: _core.Plane) -> Plane:
    plane = object.__new__(Plane)
    plane._core = core_plane
    return plane


def to_core_plane(plane: Plane | None) -> _core.Plane | None:
    if plane is not None and not isinstance(plane, Plane):
        raise TypeError(format_argument_error("plane", plane, "a foveate.Plane.from_points(pixels, world), or None"))
    return None if plane is None else plane._core


def _parse_image_size(image_size: NumberSequence | None) -> tuple[int, int] | None:
    if (pair := parse_optional_pair(image_size, "image_size", "(width, height) in pixels")) is None:
        return None
    width, height = (parse_integer(int(side) if side.is_integer() else side, "image_size") for side in pair)
    return width, height
