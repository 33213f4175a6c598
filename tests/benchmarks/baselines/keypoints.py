"""Keypoint baselines in OpenCV and NumPy: SIFT and ORB with Hough voting."""

import itertools
from collections.abc import Iterator
from typing import Any, ClassVar

import cv2
import numpy as np

from benchmarks.baselines.common import Pose, RefiningBaseline


class KeypointBaseline(RefiningBaseline):
    """The nearest descriptors vote for poses, and RANSAC fits each cluster of votes.

    After Lowe, "Distinctive Image Features from Scale-Invariant Keypoints".

    There is no ratio test: untextured shapes have similar corners, so it would reject correct correspondences.
    """

    NEIGHBOR_COUNT: int
    FLANN_PARAMETERS: ClassVar[dict[str, int]]
    FLANN_DISTANCE_TYPE: int
    FLANN_CHECK_COUNT = 64
    PADDING = 16
    MAX_HYPOTHESIS_COUNTS = 20, 300  # for `recognize`, and for `find`

    def detect_keypoints(self, image: np.ndarray) -> Iterator[tuple[Any, np.ndarray | None]]:
        """Yield keypoints and descriptors. Later items are larger sets, used if the earlier ones give no detection."""
        raise NotImplementedError

    def extract_features(self, image: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray | None]]:
        """Yield positions and frames (size and orientation) as complex numbers, and descriptors."""
        padded = cv2.copyMakeBorder(image, *[self.PADDING] * 4, cv2.BORDER_REPLICATE)
        for keypoints, descriptors in self.detect_keypoints(padded):
            x, y, size, angle = np.array([(*point.pt, point.size, point.angle) for point in keypoints]).reshape(-1, 4).T
            yield x - self.PADDING + 1j * (y - self.PADDING), size * np.exp(1j * np.radians(angle)), descriptors

    def train_model(self, images: list[np.ndarray]) -> None:
        positions, frames, descriptors = zip(*(next(self.extract_features(image)) for image in images), strict=True)
        self.lesson_indices = np.repeat(np.arange(len(images)), [len(points) for points in positions])
        self.offsets = np.concatenate(
            [points - template.center for points, template in zip(positions, self.templates, strict=True)]
        )
        self.frames = np.concatenate(frames)
        self.radii = np.array([template.radius for template in self.templates])
        self.neighbor_count = min(self.NEIGHBOR_COUNT + 1, len(self.lesson_indices), 2 + len(images))
        if len(self.lesson_indices):
            self.descriptors = np.vstack([rows for rows in descriptors if rows is not None])
            cv2.setRNGSeed(0)
            self.flann_index = None
            if len(self.lesson_indices) > 2000:
                self.flann_index = cv2.flann_Index(self.descriptors, self.FLANN_PARAMETERS, self.FLANN_DISTANCE_TYPE)

    def find_neighbors(self, descriptors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices and the distances of the nearest training descriptors."""
        if self.flann_index is not None:
            parameters = {"checks": self.FLANN_CHECK_COUNT}
            return self.flann_index.knnSearch(descriptors, self.neighbor_count, params=parameters)
        norm = cv2.NORM_HAMMING if descriptors.dtype == np.uint8 else cv2.NORM_L2SQR
        return cv2.batchDistance(descriptors, self.descriptors, -1, normType=norm, K=self.neighbor_count)[::-1]

    def cluster_votes(
        self, lesson_indices: np.ndarray, linear: np.ndarray, centers: np.ndarray, weights: np.ndarray
    ) -> Iterator[np.ndarray]:
        """Yield the vote indices of each bin by descending weight. A vote enters its two nearest bins on each axis."""
        bin_keys = []
        for scale_bin in np.floor(np.log2(np.abs(linear)) * 1.5 + [[7.5], [8.5]]):
            cell = centers / (0.4 * self.radii[lesson_indices] * 2 ** ((scale_bin - 7.5) / 1.5))
            key = (lesson_indices * 32 + scale_bin.astype(int))[None]
            for axis, bin_count in ((np.angle(linear) * 6 / np.pi, 12), (cell.real, 1024), (cell.imag, 1024)):
                key = np.vstack(
                    [key * bin_count + (np.floor(axis).astype(int) + offset) % bin_count for offset in (0, 1)]
                )
            bin_keys.append(key)
        flat_keys = np.concatenate(bin_keys, axis=None)
        order = np.argsort(flat_keys)
        vote_indices = order % len(lesson_indices)
        bin_bounds = np.flatnonzero(np.diff(flat_keys[order], prepend=-1, append=-1))
        bin_weights = np.add.reduceat(weights[vote_indices], bin_bounds[:-1])
        candidate_bins = np.flatnonzero(np.diff(bin_bounds) >= 2)
        is_used = np.zeros(len(lesson_indices), bool)
        for bin_index in candidate_bins[np.argsort(-bin_weights[candidate_bins])[:6000]]:
            members = vote_indices[bin_bounds[bin_index] : bin_bounds[bin_index + 1]]
            if 2 * np.count_nonzero(is_used[members]) < len(members):
                is_used[members] = True
                yield members

    def generate_hypotheses(self, image: np.ndarray, find_all: bool, accepted: list[Pose]) -> Iterator[Pose]:
        for positions, frames, descriptors in self.extract_features(image):
            if descriptors is not None and len(self.lesson_indices):
                poses = self.fit_poses(positions, frames, descriptors)
                yield from itertools.islice(poses, self.MAX_HYPOTHESIS_COUNTS[find_all])
            if accepted:
                return

    def fit_poses(self, positions: np.ndarray, frames: np.ndarray, descriptors: np.ndarray) -> Iterator[Pose]:
        neighbors, distances = self.find_neighbors(descriptors)
        weights = (1.1 - distances / (distances[:, -1:] + 1e-6)).ravel()
        query_indices, training_indices = np.repeat(np.arange(len(positions)), self.neighbor_count), neighbors.ravel()
        linear = frames[query_indices] / self.frames[training_indices]
        min_scale, max_scale = self.scale_range
        is_valid = (training_indices >= 0) & (abs(linear) > min_scale / 1.4) & (abs(linear) < max_scale * 1.4)
        if not is_valid.any():
            return
        target, training_indices, linear = (
            positions[query_indices[is_valid]],
            training_indices[is_valid],
            linear[is_valid],
        )
        source, lesson_indices = self.offsets[training_indices], self.lesson_indices[training_indices]
        centers = target - linear * source
        source_xy, target_xy = (np.c_[points.real, points.imag].astype(np.float32) for points in (source, target))
        for members in self.cluster_votes(lesson_indices, linear, centers, weights[is_valid]):
            lesson_index = int(lesson_indices[members[0]])
            pose = Pose(lesson_index, complex(linear[members].mean()), complex(centers[members].mean()))
            matrix, _ = cv2.estimateAffinePartial2D(source_xy[members], target_xy[members], maxIters=50, refineIters=3)
            if matrix is not None and abs(complex(*matrix[:, 0]) / pose.linear - 1) < 0.3:
                pose = Pose(lesson_index, complex(*matrix[:, 0]), complex(*matrix[:, 2]))
            yield pose


class SiftBaseline(KeypointBaseline):
    """RootSIFT, indexed by randomized k-d trees."""

    NEIGHBOR_COUNT = 6
    FLANN_PARAMETERS: ClassVar = {"algorithm": 1, "trees": 4}
    FLANN_DISTANCE_TYPE = 1

    def detect_keypoints(self, image: np.ndarray) -> Iterator[tuple[Any, np.ndarray | None]]:
        sift = cv2.SIFT_create(edgeThreshold=15, enable_precise_upscale=True)
        keypoints, descriptors = sift.detectAndCompute(image, None)
        if descriptors is not None:
            descriptors = np.sqrt(descriptors / (descriptors.sum(1, keepdims=True) + 1e-6))
        yield keypoints, descriptors


class OrbBaseline(KeypointBaseline):
    """ORB, indexed by hierarchical Hamming clustering. Without the padding, small images would have no keypoints."""

    NEIGHBOR_COUNT = 4
    FLANN_PARAMETERS: ClassVar = {"algorithm": 5, "trees": 2, "branching": 16, "leaf_size": 32}
    FLANN_DISTANCE_TYPE = 9

    def detect_keypoints(self, image: np.ndarray) -> Iterator[tuple[Any, np.ndarray | None]]:
        for max_keypoint_count in max(image.size // 400, 250), max(image.size // 30, 500):
            orb = cv2.ORB_create(max_keypoint_count, edgeThreshold=6, fastThreshold=15)
            keypoints, descriptors = orb.detectAndCompute(image, None)
            yield keypoints, descriptors
            # At the limit, strong corners may have displaced the keypoints of a low-contrast object.
            if len(keypoints) < 0.98 * max_keypoint_count:
                return
