"""A camera's intrinsic parameters and lens distortion."""

from collections.abc import Callable
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike

from foveate import _core
from foveate._util.type_aliases import FloatArray
from foveate._util.validation import format_argument_error, parse_float_array

type LensModel = Literal["pinhole", "fisheye"]

_FISHEYE_COEFFICIENT_COUNT = 4


class Lens:
    """A camera matrix and distortion coefficients, in OpenCV's conventions. Immutable, comparable and picklable.

    Parameters
    ----------
    camera_matrix
        3x3: [[fx, skew, cx], [0, fy, cy], [0, 0, 1]].
    distortion
        4, 5, 8, 12 or 14 coefficients, as `cv2.calibrateCamera` returns them, or None for no distortion.
    model
        "pinhole", or "fisheye" for the result of `cv2.fisheye.calibrate`. It is required with 4 coefficients, which
        both models have.
    """

    def __init__(
        self, camera_matrix: ArrayLike, distortion: ArrayLike | None = None, model: LensModel | None = None
    ) -> None:
        coefficients = parse_float_array(() if distortion is None else distortion, "distortion", "a vector", 1, 2)
        if coefficients.size not in coefficients.shape:
            raise ValueError(f"distortion has shape {coefficients.shape}; pass a vector")
        is_ambiguous = coefficients.size == _FISHEYE_COEFFICIENT_COUNT
        model_name = "pinhole" if model is None and not is_ambiguous else model
        if model_name not in ("pinhole", "fisheye"):
            expected = '"pinhole" or "fisheye"' + ", since both models have 4 distortion coefficients" * is_ambiguous
            raise ValueError(format_argument_error("model", model, expected))
        matrix = parse_homography(camera_matrix, "camera_matrix")
        self._core = _core.Lens(matrix, coefficients.ravel().tolist(), _core.LensModel[model_name])

    @property
    def camera_matrix(self) -> FloatArray:
        """The 3x3 camera matrix."""
        return np.reshape(self._core.camera_matrix, (3, 3))

    @property
    def distortion(self) -> FloatArray:
        """The distortion coefficients, as a vector."""
        return np.array(self._core.distortion)

    @property
    def model(self) -> LensModel:
        """The distortion model: "pinhole" or "fisheye"."""
        return cast("LensModel", self._core.model.name)

    def distort(self, point: ArrayLike) -> FloatArray:
        """Map a pixel (x, y) of an ideal camera with the same camera matrix, or an array of them, to this camera."""
        return map_points(self._core.distort, point)

    def undistort(self, point: ArrayLike) -> FloatArray:
        """The inverse of `distort`, as `cv2.undistortPoints` with `P=camera_matrix` computes it."""
        return map_points(self._core.undistort, point)

    def __reduce__(self) -> tuple[Any, ...]:
        return Lens, (tuple(map(tuple, self.camera_matrix.tolist())), tuple(self._core.distortion), self.model)

    def __eq__(self, other: object) -> bool:
        return self.__reduce__() == other.__reduce__() if isinstance(other, Lens) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.__reduce__())

    def __repr__(self) -> str:
        return f"foveate.Lens({self.camera_matrix.tolist()}, {self._core.distortion}, {self.model!r})"


def from_core_lens(core_lens: _core.Lens) -> Lens:
    lens = object.__new__(Lens)
    lens._core = core_lens
    return lens


def to_core_lens(lens: Lens | None) -> _core.Lens | None:
    if lens is not None and not isinstance(lens, Lens):
        raise TypeError(format_argument_error("lens", lens, "a foveate.Lens(camera_matrix, distortion), or None"))
    return None if lens is None else lens._core


def parse_homography(matrix: ArrayLike, name: str) -> list[float]:
    """Return the elements of a 3x3 array in row-major order."""
    array = parse_float_array(matrix, name, "a 3x3 array", 2)
    if array.shape != (3, 3):
        raise ValueError(f"{name} has shape {array.shape}; pass a 3x3 array")
    return list(array.ravel().tolist())


def map_points(transform: Callable[[FloatArray], FloatArray], point: ArrayLike) -> FloatArray:
    """Apply a `transform` of Nx2 arrays to one (x, y), an Nx2 array or OpenCV's Nx1x2 array, and keep the shape."""
    expected = "(x, y), or an Nx2 array"
    array = parse_float_array(point, "point", expected, 1, 2, 3)
    if array.shape[-1] != 2:
        raise ValueError(f"point has shape {array.shape}; pass {expected}")
    return transform(array.reshape(-1, 2)).reshape(array.shape)
