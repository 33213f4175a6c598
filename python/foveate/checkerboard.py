"""Calibration of a lens and a plane from images of a checkerboard, through OpenCV."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
lazy import cv2

from foveate._util.type_aliases import FloatArray
from foveate._util.validation import format_argument_error, parse_float, parse_integer
from foveate.io.images import ImageLike, remove_alpha, to_pixel_array
from foveate.lens import Lens
from foveate.plane import Plane

# An assignment, because Typer does not unwrap a `type` alias.
DistortionModel = Literal["standard", "rational", "fisheye"]

_MIN_VIEW_COUNT = 3
_CORNER_COUNT_RANGE = range(3, 1000)
# Parallel views cannot tell a long focal length from a distant board, so the normals must span this many degrees.
_MIN_TILT_SPREAD = 10
# The limit on one image's RMS reprojection error: the larger of a number of pixels and a fraction of a square's side.
_MAX_ERROR_PIXELS = 1
_MAX_ERROR_SQUARE_FRACTION = 0.02


@dataclass(frozen=True)
class CameraCalibration:
    """The result of `calibrate_camera`.

    Attributes
    ----------
    plane
        The plane under the first image's board, with the `lens` and the `image_size`. Its world origin is the first of
        its `pixel_points`, and its x axis points toward the second.
    reprojection_errors
        The root-mean-square error of each image's corners in pixels, or None if the board was not found in it.
    coverage
        The fraction of the image that lies within the convex hull of all corners. Outside it, the distortion is
        extrapolated.
    """

    plane: Plane
    reprojection_errors: tuple[float | None, ...]
    coverage: float


def calibrate_camera(
    images: Iterable[ImageLike],
    pattern: Sequence[int],
    square_size: float,
    *,
    thickness: float = 0,
    distortion: DistortionModel = "standard",
    pixels_per_unit: float | None = None,
) -> CameraCalibration:
    """Calibrate a camera's lens and plane from images of a checkerboard. It needs the extra `calibrate`.

    Parameters
    ----------
    images
        Three or more of one size. In the first, the board lies on the plane. In the others, it is tilted in different
        directions and reaches the image's corners.
    pattern
        The number of inner corners along the board's two sides: (9, 6) for 10 x 7 squares.
    square_size
        The side of one square, in world units.
    thickness
        The height of the board's printed face above the plane in the first image, in world units.
    distortion
        "standard" fits 5 coefficients, "rational" 8 for a wide-angle lens, and "fisheye" the 4 of the fisheye model.
    pixels_per_unit
        As for `Plane.from_points`.
    """
    if len(pattern) != 2:
        raise ValueError(format_argument_error("pattern", pattern, "the two counts of inner corners, such as (9, 6)"))
    column_count, row_count = (parse_integer(count, "pattern", _CORNER_COUNT_RANGE) for count in pattern)
    if not 0 < parse_float(square_size, "square_size") < np.inf:
        raise ValueError(format_argument_error("square_size", square_size, "a length above 0, in world units"))
    if distortion not in ("standard", "rational", "fisheye"):
        raise ValueError(format_argument_error("distortion", distortion, '"standard", "rational" or "fisheye"'))
    try:
        image_size, detections = _detect_boards(images, (column_count, row_count))
    except ModuleNotFoundError as error:
        message = f"calibrating a camera needs {error.name}; run: pip install 'foveate[calibrate]'"
        raise ModuleNotFoundError(message, name=error.name) from None

    views = [corners for corners in detections if corners is not None]
    board_points = np.indices((row_count, column_count))[::-1].reshape(2, -1).T * float(square_size)
    lens, errors = _fit_lens(views, board_points, image_size, distortion)
    error_iterator = iter(errors)
    reprojection_errors = tuple(None if corners is None else next(error_iterator) for corners in detections)
    for index, (corners, rms_error) in enumerate(zip(detections, reprojection_errors, strict=True)):
        if corners is None or rms_error != max(errors):
            continue
        if rms_error > max(_MAX_ERROR_PIXELS, _MAX_ERROR_SQUARE_FRACTION * np.linalg.norm(corners[1] - corners[0])):
            raise ValueError(
                f"image {index + 1} has a reprojection error of {rms_error:.2f} pixels; use a flat board with square "
                "cells, remove blurred images, or choose another distortion model"
            )
    # The reprojection errors have passed, and the default test is for a few points typed by hand.
    board_plane = Plane.from_points(
        views[0], board_points, pixels_per_unit, lens=lens, image_size=image_size, max_residual=square_size / 4
    )
    plane = board_plane.offset_by(-parse_float(thickness, "thickness"))
    hull_area = cv2.contourArea(cv2.convexHull(np.concatenate(views).astype(np.float32)))
    return CameraCalibration(plane, reprojection_errors, hull_area / (image_size[0] * image_size[1]))


def _detect_boards(
    images: Iterable[ImageLike], pattern: tuple[int, int]
) -> tuple[tuple[int, int], list[FloatArray | None]]:
    """Return the images' (width, height), and the Nx2 corners in each image, or None where there is no board."""
    pattern_hint = f"pattern {pattern} must count the inner corners, and the whole board must be visible"
    sizes: list[tuple[int, int]] = []
    detections: list[FloatArray | None] = []
    for number, image in enumerate(images, 1):
        pixels = remove_alpha(to_pixel_array(image))
        sizes.append((pixels.shape[1], pixels.shape[0]))
        if sizes[-1] != sizes[0]:
            raise ValueError(f"image {number} has the size {sizes[-1]}, but the first has {sizes[0]}; use one camera")
        detections.append(_detect_corners(pixels, pattern))
        if detections[0] is None:
            raise ValueError(f"the first image, which defines the plane, shows no checkerboard; {pattern_hint}")
    if (view_count := sum(corners is not None for corners in detections)) < _MIN_VIEW_COUNT:
        raise ValueError(
            f"{view_count} of {len(detections)} images show the checkerboard, but {_MIN_VIEW_COUNT} are needed; "
            + pattern_hint
        )
    return sizes[0], detections


def _detect_corners(pixels: NDArray[Any], pattern: tuple[int, int]) -> FloatArray | None:
    gray = np.atleast_3d(pixels).mean(axis=2, dtype=np.float32)
    gray_bytes = ((gray - gray.min()) * (255 / (np.ptp(gray) or 1))).round().astype(np.uint8)
    is_found, corners = cv2.findChessboardCornersSB(gray_bytes, pattern, flags=cv2.CALIB_CB_EXHAUSTIVE)
    return corners.reshape(-1, 2).astype(np.float64) if is_found else None


def _fit_lens(
    views: list[FloatArray], board_points: FloatArray, image_size: tuple[int, int], distortion: DistortionModel
) -> tuple[Lens, list[float]]:
    """Return the lens, and the RMS reprojection error of each of `views`."""
    object_points = np.pad(board_points, ((0, 0), (0, 1)))[None].astype(np.float32)
    points = [object_points] * len(views), [corners[None].astype(np.float32) for corners in views]
    try:
        if distortion == "fisheye":
            flags = cv2.CALIB_RECOMPUTE_EXTRINSIC | cv2.CALIB_FIX_SKEW
            result = cv2.fisheye.calibrate(*points, image_size, np.zeros((3, 3)), np.zeros(4), flags=flags)
        else:
            flags = cv2.CALIB_RATIONAL_MODEL if distortion == "rational" else 0
            result = cv2.calibrateCamera(*points, image_size, None, None, flags=flags)
    except cv2.error as error:
        raise ValueError(f"OpenCV cannot calibrate these images ({error.err}); add more varied views") from None
    _, camera_matrix, coefficients, rotation_vectors, translations = result
    rotations = [cv2.Rodrigues(vector)[0] for vector in rotation_vectors]
    normals = np.array([rotation[:, 2] for rotation in rotations])
    if (spread := np.degrees(np.arccos(min(np.abs(normals @ normals.T).min(), 1)))) < _MIN_TILT_SPREAD:
        raise ValueError(
            f"the board's tilt varies by only {spread:.1f} degrees, which leaves the focal length undetermined; add "
            "images in which it is tilted by 20 to 40 degrees in different directions"
        )
    lens = Lens(camera_matrix, coefficients, "fisheye" if distortion == "fisheye" else "pinhole")
    errors = []
    for corners, rotation, translation in zip(views, rotations, translations, strict=True):
        rays = (object_points[0] @ rotation.T + translation.ravel()) @ camera_matrix.T
        errors.append(float(np.sqrt(np.mean(np.sum((lens.distort(rays[:, :2] / rays[:, 2:]) - corners) ** 2, axis=1)))))
    return lens, errors
