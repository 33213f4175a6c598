"""`Lens`, against OpenCV's own functions."""

import pickle

import cv2
import foveate
import numpy as np
import pytest
from support.work_cell import UNDISTORTION_CRITERIA

CAMERA_MATRIX = np.array([[700, 0, 325.5], [0, 705, 236.5], [0, 0, 1]])
COEFFICIENTS = np.array([-0.3, 0.1, 0.002, -0.001, -0.01, 0.05, -0.02, 0.01, 0.003, -0.002, 0.001, 0.002, 0.03, -0.02])
PIXELS = np.random.default_rng(0).uniform(0, (640, 480), (200, 1, 2))
RAYS = np.insert((PIXELS - CAMERA_MATRIX[:2, 2]) / CAMERA_MATRIX.diagonal()[:2], 2, 1, axis=2)


@pytest.mark.parametrize("coefficient_count", [4, 5, 8, 12, 14])
def test_pinhole_model_equals_opencv(coefficient_count):
    distortion = COEFFICIENTS[None, :coefficient_count]
    lens = foveate.Lens(CAMERA_MATRIX, distortion, "pinhole")
    expected = cv2.projectPoints(RAYS, np.zeros(3), np.zeros(3), CAMERA_MATRIX, distortion)[0]
    assert lens.distort(PIXELS) == pytest.approx(expected.reshape(PIXELS.shape), abs=1e-9)
    expected = cv2.undistortPoints(PIXELS, CAMERA_MATRIX, distortion, P=CAMERA_MATRIX, criteria=UNDISTORTION_CRITERIA)
    assert lens.undistort(PIXELS) == pytest.approx(expected.reshape(PIXELS.shape), abs=1e-6)


def test_fisheye_model_equals_opencv_up_to_75_degrees():
    camera_matrix, distortion = (
        CAMERA_MATRIX * [[0.45, 1, 1], [1, 0.45, 1], [1, 1, 1]],
        np.array([-0.04, 0.02, -0.01, 0.002]),
    )
    lens = foveate.Lens(camera_matrix, distortion, "fisheye")
    expected = cv2.fisheye.undistortPoints(PIXELS, camera_matrix, distortion, P=camera_matrix)
    assert lens.undistort(PIXELS) == pytest.approx(expected.reshape(PIXELS.shape), abs=1e-4)
    assert lens.distort(expected.reshape(PIXELS.shape)) == pytest.approx(PIXELS, abs=1e-5)


def test_pincushion_distortion_is_inverted():
    lens = foveate.Lens(CAMERA_MATRIX, [0.6, 0.3, 0, 0, 0.2])
    assert lens.distort(lens.undistort(3 * PIXELS)) == pytest.approx(3 * PIXELS, abs=1e-6)


def test_point_beyond_the_fold_of_the_polynomial_is_rejected():
    lens = foveate.Lens(CAMERA_MATRIX, [-1, 0, 0, 0, 0])  # r - r^3 peaks at r = 0.577, 269 pixels from the center
    assert lens.distort(lens.undistort((585, 236.5))) == pytest.approx((585, 236.5))
    for convert, point in ((lens.undistort, (600, 236.5)), (lens.distort, (750, 236.5))):
        with pytest.raises(ValueError, match="outside the range"):
            convert(point)


def test_lens_is_comparable_picklable_and_has_an_evaluable_repr():
    lens = foveate.Lens(CAMERA_MATRIX, COEFFICIENTS[:5, None])
    assert pickle.loads(pickle.dumps(lens)) == eval(repr(lens)) == lens != foveate.Lens(CAMERA_MATRIX)
    assert (lens.camera_matrix.tolist(), lens.distortion.tolist()) == (CAMERA_MATRIX.tolist(), [*COEFFICIENTS[:5]])


@pytest.mark.parametrize(
    ("arguments", "pattern"),
    [
        ((CAMERA_MATRIX, COEFFICIENTS[:4]), "both models have 4"),
        ((CAMERA_MATRIX, COEFFICIENTS[:6]), "has 6 coefficients"),
        ((CAMERA_MATRIX, COEFFICIENTS[:5], "fisheye"), "has 5 coefficients"),
        ((CAMERA_MATRIX, COEFFICIENTS[:5], "omnidirectional"), "model is"),
        ((CAMERA_MATRIX, COEFFICIENTS[:8].reshape(2, 4)), "shape"),
        ((CAMERA_MATRIX, [np.nan] * 5), "finite"),
        ((CAMERA_MATRIX.T,), "transpose"),
        ((CAMERA_MATRIX[:2],), "3x3"),
    ],
)
def test_lens_rejects_invalid_arguments(arguments, pattern):
    with pytest.raises(ValueError, match=pattern):
        foveate.Lens(*arguments)
