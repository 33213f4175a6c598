"""A simulated robot work cell: a tilted camera with lens distortion, rendered through OpenCV's camera model.

World units are millimeters, z points toward the camera, and y runs down the image. Shapes are the signed distance
functions of `synthetic_shapes`, in millimeters.
"""

from functools import cached_property

import cv2
import foveate
import numpy as np

from support.camera_simulation import add_noise
from support.synthetic_shapes import BACKGROUND_INTENSITY, FOREGROUND_INTENSITY

UNDISTORTION_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 200, 1e-10)
BOARD_PATTERN, BOARD_SQUARE_SIZE = (9, 6), 30


class Camera:
    """A camera that points at the world origin from `distance`, tilted by `tilt_degrees` about a skew axis."""

    def __init__(self, size=(1280, 960), distortion=(-0.25, 0.09, 0.0008, -0.0005, 0), tilt_degrees=20, distance=400):
        self.size, self.distortion, self.distance = size, np.array(distortion, np.float64), distance
        width, height = size
        self.camera_matrix = np.array([[width, 0, 0.51 * width], [0, 1.002 * width, 0.49 * height], [0, 0, 1]])
        self.rotation = cv2.Rodrigues(np.radians([0.94 * tilt_degrees, 0.34 * tilt_degrees, 4]))[0]

    @property
    def position(self):
        return self.rotation.T @ (0, 0, -self.distance) * (1, 1, -1)

    @cached_property
    def rays(self):
        """The direction of each pixel, with the axes of the world but z pointing away from the camera."""
        pixels = np.indices(self.size[::-1], np.float64)[::-1].reshape(2, -1).T
        criteria = (cv2.TERM_CRITERIA_COUNT, 12, 0)
        xy = cv2.undistortPoints(pixels[:, None], self.camera_matrix, self.distortion, criteria=criteria)
        return np.insert(xy.reshape(*self.size[::-1], 2), 2, 1, axis=2) @ self.rotation

    def project_points(self, world_points, height=0):
        points = np.insert(np.reshape(world_points, (-1, 2)).astype(np.float64), 2, -height, axis=1)
        pose = cv2.Rodrigues(self.rotation)[0], np.array([0.0, 0, self.distance])
        return cv2.projectPoints(points, *pose, self.camera_matrix, self.distortion)[0].reshape(-1, 2)

    def make_plane(self, **keywords):
        world_points = np.array([(x, y) for x in (-150, 0, 150) for y in (-100, 0, 100)])
        lens = foveate.Lens(self.camera_matrix, self.distortion)
        return foveate.Plane.from_points(self.project_points(world_points), world_points, lens=lens, **keywords)

    def render_parts(self, parts, seed=0):
        """Return a noisy image of `parts`, each a (shape, x, y, angle, height). The angle runs from x toward y."""
        coverage = np.zeros(self.size[::-1])
        for shape, x, y, angle, height in parts:
            ring = np.add((x, y), 40 * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]))
            left, top, width, row_count = cv2.boundingRect(self.project_points(ring, height).astype(np.float32))
            window = np.s_[max(top, 0) : top + row_count, max(left, 0) : left + width]
            points = self._intersect_rays(self.rays[window], np.eye(3), (x, y, -height))
            distance = shape(points * np.exp(-1j * np.radians(angle)))
            coverage[window] = np.maximum(coverage[window], _compute_coverage(distance))
        return _expose_image(coverage, seed)

    def render_board(self, center, rotation_degrees=(0, 0, 0), height=0):
        """Return a noisy image of the checkerboard, rotated by a rotation vector about its `center` at `height`."""
        axes = cv2.Rodrigues(np.radians(rotation_degrees))[0]
        points = self._intersect_rays(self.rays, axes, (*center, -height)) / BOARD_SQUARE_SIZE
        x_sign, y_sign = (
            np.where(np.abs(values) < count / 2 + 0.5, 1, np.nan)
            * (1 - 2 * _compute_coverage(np.sin(np.pi * (values - (count - 1) / 2))))
            for values, count in zip((points.real, points.imag), BOARD_PATTERN, strict=True)
        )
        return _expose_image(np.nan_to_num((1 + x_sign * y_sign) / 2, nan=1), 0)

    def _intersect_rays(self, rays, axes, origin):
        """Return x + iy of each ray in the plane through `origin` that the first two columns of `axes` span."""
        start, directions = (self.position * (1, 1, -1) - origin) @ axes, rays @ axes
        lengths = -start[2] / directions[..., 2]
        return start[0] + lengths * directions[..., 0] + 1j * (start[1] + lengths * directions[..., 1])


def _compute_coverage(signed_distance):
    slope = np.maximum(np.hypot(*np.gradient(signed_distance)), 1e-12)
    return np.clip(0.5 - signed_distance / slope, 0, 1)


def _expose_image(coverage, seed):
    intensities = BACKGROUND_INTENSITY + (FOREGROUND_INTENSITY - BACKGROUND_INTENSITY) * coverage
    return add_noise(cv2.GaussianBlur(intensities, (0, 0), 0.6), 2, seed)
