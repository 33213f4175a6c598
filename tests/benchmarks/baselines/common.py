"""Pose refinement and verification, shared by the keypoint and shape baselines. All suites use the same parameters.

Each baseline generates its own pose hypotheses. `RefiningBaseline` refines them by least squares, scores them by
correlation with the lesson, and removes low scores and duplicates. All baselines therefore have the same rejection
rule, and the pose accuracy is that of the refinement.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from support.dataset_types import Detection, Lesson, compute_view_indices

DEFAULT_MIN_SCORE = 0.75  # minimum correlation of a detection
CONFIDENT_SCORE = 0.95  # a pose with this correlation suppresses further hypotheses at its position
MIN_REFINEMENT_SCORE = 0.3  # a hypothesis below this correlation is not refined
SCALE_MARGIN = 1.15  # factor by which a scale may exceed the requested range


def make_similarity_matrix(linear: complex, source: complex, target: complex) -> np.ndarray:
    """Return the 2x3 matrix that multiplies points x + iy by `linear` and maps `source` to `target`."""
    translation = target - linear * source
    return np.array([[linear.real, -linear.imag, translation.real], [linear.imag, linear.real, translation.imag]])


@dataclass
class Pose:
    lesson_index: int
    linear: complex  # the modulus is the scale, and the argument is the rotation
    position: complex  # of the lesson's center
    score: float = 0.0


class AlignmentTemplate:
    """A downsampled, band-pass filtered lesson image for inverse compositional alignment."""

    def __init__(self, image: np.ndarray) -> None:
        height, width = image.shape
        self.center = complex(width - 1, height - 1) / 2
        self.stride = max(round((height * width) ** 0.5 / 64), 1)
        self.size = (width // self.stride * self.stride, height // self.stride * self.stride)
        filtered = self.apply_bandpass(image[: self.size[1], : self.size[0]])
        dy, dx = np.gradient(filtered, self.stride)
        magnitude = np.hypot(dx, dy)
        hull = cv2.convexHull(np.argwhere(magnitude >= 0.25 * magnitude.max())[:, ::-1].astype(np.int32))
        self.hull_indices = np.flatnonzero(cv2.fillConvexPoly(np.zeros(filtered.shape, np.uint8), hull, 1))
        y, x = (np.array(np.divmod(self.hull_indices, filtered.shape[1])) + 0.5) * self.stride - 0.5
        x, y = x - self.center.real, y - self.center.imag
        values, dx, dy = (channel.take(self.hull_indices) for channel in (filtered, dx, dy))
        basis = np.stack([values, dx * x + dy * y, dy * x - dx * y, dx, dy])
        self.radius = float(np.hypot(x, y).max())
        self.solver = np.vstack([values / (np.linalg.norm(values) + 1e-9), np.linalg.pinv(basis @ basis.T) @ basis])
        self.solver = self.solver.astype(np.float32)

    def apply_bandpass(self, patch: np.ndarray) -> np.ndarray:
        downsampled = cv2.resize(patch, None, fx=1 / self.stride, fy=1 / self.stride, interpolation=cv2.INTER_AREA)
        blurred = cv2.GaussianBlur(downsampled.astype(np.float32), (5, 5), 0.9)
        return blurred - cv2.blur(blurred, (7, 7))

    def refine_pose(self, image: np.ndarray, pose: Pose) -> Pose:
        best_pose, linear, position = pose, pose.linear, pose.position
        for iteration in range(8):
            matrix = make_similarity_matrix(linear, self.center, position)
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            patch = cv2.warpAffine(image, matrix, self.size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
            samples = self.apply_bandpass(patch).take(self.hull_indices)
            dot_product, gain, *update = (self.solver @ samples).tolist()
            score = dot_product / (float(samples @ samples) ** 0.5 + 1e-9)
            if score < max(MIN_REFINEMENT_SCORE + 0.06 * iteration, best_pose.score - 0.002) or gain <= 0:
                break
            linear_update, translation = complex(*update[:2]) / gain, complex(*update[2:]) / gain
            if (displacement := abs(linear_update) * self.radius + abs(translation)) < 0.5 * self.radius:
                linear /= 1 + linear_update
                position -= linear * translation
            best_pose = Pose(pose.lesson_index, linear, position, score)
            if displacement < 0.15:
                break
        return best_pose


class RefiningBaseline:
    def __init__(self, lessons: list[Lesson], thread_count: int, **options: Any) -> None:
        cv2.setNumThreads(thread_count)
        self.scale_range = options.get("scale") or (0.5, 2.0)
        self.angle_range = options.get("angle") or (-180, 180)
        self.min_score = options.get("min_score", DEFAULT_MIN_SCORE)
        self.templates = [AlignmentTemplate(lesson.image) for lesson in lessons]
        self.labels = [lesson.label for lesson in lessons]
        self.view_indices = compute_view_indices(lessons)
        self.train_model([lesson.image for lesson in lessons])

    def train_model(self, images: list[np.ndarray]) -> None:
        raise NotImplementedError

    def generate_hypotheses(self, image: np.ndarray, find_all: bool, accepted: list[Pose]) -> Iterator[Pose]:
        """Yield coarse poses, the most likely first. The caller appends to `accepted` during the iteration."""
        raise NotImplementedError

    def compute_radius(self, pose: Pose) -> float:
        return abs(pose.linear) * self.templates[pose.lesson_index].radius

    def is_within_limits(self, pose: Pose) -> bool:
        (min_angle, max_angle), angle = self.angle_range, -np.angle(pose.linear, deg=True)
        span = max_angle - min_angle
        is_scale_valid = self.scale_range[0] / SCALE_MARGIN <= abs(pose.linear) <= self.scale_range[1] * SCALE_MARGIN
        return is_scale_valid and (span >= 360 or (angle - min_angle + 5) % 360 <= span % 360 + 10)

    def are_overlapping(self, first: Pose, second: Pose) -> bool:
        """Return whether the two poses describe the same object, or an object and a part of it."""
        min_radius, max_radius = sorted((self.compute_radius(first), self.compute_radius(second)))
        return abs(first.position - second.position) < max(0.6 * max_radius, max_radius - 0.7 * min_radius)

    def detect_objects(self, image: np.ndarray, find_all: bool) -> list[Detection]:
        accepted: list[Pose] = []
        confident: list[Pose] = []
        for hypothesis in self.generate_hypotheses(image, find_all, accepted):
            if any(
                self.are_overlapping(other, hypothesis)
                and self.compute_radius(hypothesis) < 1.2 * self.compute_radius(other)
                for other in confident
            ):
                continue
            pose = self.templates[hypothesis.lesson_index].refine_pose(image, hypothesis)
            if pose.score >= self.min_score and self.is_within_limits(pose):
                accepted.append(pose)
                confident += [pose] * (pose.score >= CONFIDENT_SCORE)
        # Non-maximum suppression. The radius term ranks an object above its parts.
        selected: list[Pose] = []
        for pose in sorted(accepted, key=lambda pose: -pose.score * self.compute_radius(pose) ** 0.15):
            if not any(self.are_overlapping(other, pose) for other in selected):
                selected.append(pose)
        return [self.make_detection(pose) for pose in selected]

    def make_detection(self, pose: Pose) -> Detection:
        index = pose.lesson_index
        matrix = make_similarity_matrix(pose.linear, self.templates[index].center, pose.position)
        return Detection(self.labels[index], matrix, self.view_indices[index])

    def recognize(self, image: np.ndarray) -> Detection | None:
        return next(iter(self.detect_objects(image, find_all=False)), None)

    def find(self, image: np.ndarray) -> list[Detection]:
        return self.detect_objects(image, find_all=True)
