"""Sensor noise, background clutter and a tilted camera, for the scenes of `synthetic_shapes`."""

import cv2
import foveate
import numpy as np
from scipy.ndimage import gaussian_filter

from support.synthetic_shapes import BACKGROUND_INTENSITY

IMAGE_SIZE = (480, 360)  # width, height
CALIBRATION_POINTS = np.array([(60, 50), (420, 50), (420, 310), (60, 310)], np.float64)  # in rectified pixels


def add_noise(image, stddev=5, seed=0):
    """Return `image` with Gaussian noise, as uint8."""
    return np.clip(np.random.default_rng(seed).normal(image, stddev), 0, 255).round().astype(np.uint8)


def render_clutter(size=IMAGE_SIZE, seed=0):
    """Return a float32 background with 25 low-contrast disks and 25 line segments."""
    rng = np.random.default_rng(seed)
    background = np.full(size[::-1], BACKGROUND_INTENSITY, np.uint8)
    for _ in range(25):
        x, y = rng.integers(0, size).tolist()
        dx, dy = rng.integers(-60, 60, 2).tolist()
        cv2.circle(background, (x + dy, y - dx), int(rng.integers(3, 14)), int(rng.integers(15, 85)), -1)
        cv2.line(background, (x, y), (x + dx, y + dy), int(rng.integers(15, 95)), 2, cv2.LINE_AA)
    return cv2.GaussianBlur(background, (0, 0), 0.7).astype(np.float32)


def render_smooth_noise(seed, size=(300, 220), sigma=6, sharpness=1):
    """Return white noise, blurred with `sigma` and compressed to (-1, 1) by tanh. `seed` may be a generator."""
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=size[::-1]), sigma)
    return np.tanh(sharpness * noise / noise.std())


def render_checkerboard(width, height, square_size):
    """Return an integer image with the values 0 and 1."""
    return (np.indices((height, width)) // square_size).sum(0) % 2


def make_tilt_homography(tilt_degrees, size=IMAGE_SIZE, distance=700):
    """Return the homography from the rectified image to that of a tilted camera.

    The camera is `distance` pixels from the world plane, pitched by `tilt_degrees` and rolled by 8 degrees.
    """
    pitch, roll = np.radians(tilt_degrees), np.radians(8)
    centering = np.array([[1, 0, -size[0] / 2], [0, 1, -size[1] / 2], [0, 0, 1]])
    pitch_matrix = np.array([[1, 0, 0], [0, np.cos(pitch), 0], [0, -np.sin(pitch) / distance, 1]])
    roll_matrix = np.array([[np.cos(roll), -np.sin(roll), 0], [np.sin(roll), np.cos(roll), 0], [0, 0, 1]])
    return np.linalg.inv(centering) @ roll_matrix @ pitch_matrix @ centering


def transform_points(homography, points):
    return cv2.perspectiveTransform(np.reshape(points, (-1, 1, 2)).astype(np.float64), homography)[:, 0]


def warp_to_camera(rectified_image, homography):
    size, border_value = rectified_image.shape[1::-1], (BACKGROUND_INTENSITY,) * 3
    return cv2.warpPerspective(rectified_image, homography, size, flags=cv2.INTER_CUBIC, borderValue=border_value)


def make_plane(homography, y_up=False):
    """Return the calibration of the camera with `homography`, at 2 rectified pixels per world unit."""
    pixel_points = transform_points(homography, CALIBRATION_POINTS)
    return foveate.Plane.from_points(pixel_points, CALIBRATION_POINTS / (2, -2 if y_up else 2), pixels_per_unit=2)
