"""A Fourier-Mellin baseline in OpenCV and NumPy: polar correlation of thresholded blobs."""

from collections.abc import Iterator

import cv2
import numpy as np

from benchmarks.baselines.common import CONFIDENT_SCORE, SCALE_MARGIN, Pose, RefiningBaseline


class MellinBaseline(RefiningBaseline):
    """Thresholds the image, groups the blobs, and correlates the polar image of each group with that of every lesson.

    The centroid gives the position, the radius of gyration gives the scale, and the FFT gives the angle.
    """

    RADIAL_BIN_COUNT, ANGULAR_BIN_COUNT = 16, 64
    GAP_RADII = (0, 2, 4, 7, 12)  # half-widths of the gaps that are closed within one object, at half resolution
    MAX_HYPOTHESES_PER_GROUP = 3
    MIN_HYPOTHESIS_SCORE = 0.6

    @staticmethod
    def has_dark_foreground(image: np.ndarray) -> bool:
        """Return whether the object is darker than the background, which is estimated from the border of `image`."""
        mask = cv2.threshold(image, 0, 1, cv2.THRESH_OTSU)[1]
        return bool(np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean() > 0.5)

    def generate_masks(self, image: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the Otsu foreground mask, then the masks from applying Otsu's method to the previous foreground."""
        blurred = cv2.GaussianBlur(~image if self.is_inverted else image, (5, 5), 1)
        mask = cv2.threshold(blurred, 0, 1, cv2.THRESH_OTSU)[1]
        for _ in range(3):
            yield mask
            samples = blurred[::2, ::2][mask[::2, ::2] > 0]
            if not samples.size:
                return
            mask = cv2.threshold(blurred, cv2.threshold(samples, 0, 1, cv2.THRESH_OTSU)[0], 1, cv2.THRESH_BINARY)[1]

    def compute_descriptor(self, mask: np.ndarray) -> tuple[complex, float, np.ndarray]:
        """Return the centroid, the radius of gyration, and the angular spectrum of each radial bin."""
        moments = cv2.moments(mask, True)
        area = max(moments["m00"], 1)
        x, y = moments["m10"] / area, moments["m01"] / area
        radius = max((moments["mu20"] + moments["mu02"]) / area, 1) ** 0.5
        polar_size = (2 * self.RADIAL_BIN_COUNT, 2 * self.ANGULAR_BIN_COUNT)
        flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
        polar = cv2.warpPolar(mask * np.uint8(255), polar_size, (x, y), 2 * radius, flags)
        polar = cv2.pyrDown(polar) * np.sqrt(np.arange(self.RADIAL_BIN_COUNT, dtype=np.float32) + 0.5)
        spectrum = np.fft.rfft(polar, axis=0)[: self.ANGULAR_BIN_COUNT // 2]
        spectrum[0] *= 0.35  # the DC component is similar for most shapes
        return complex(x, y), radius, spectrum / np.float32(np.linalg.norm(spectrum) + 1e-9)

    def train_model(self, images: list[np.ndarray]) -> None:
        self.is_inverted = 2 * sum(map(self.has_dark_foreground, images)) > len(images)
        descriptors = (self.compute_descriptor(next(self.generate_masks(image))) for image in images)
        centroids, radii, spectra = zip(*descriptors, strict=True)
        self.offsets = np.array(centroids) - [template.center for template in self.templates]
        self.gyration_radii, self.spectra = np.array(radii), np.stack(spectra, axis=2).conj()
        bin_count = self.ANGULAR_BIN_COUNT
        phases = np.outer(np.arange(bin_count // 2), np.arange(2 * bin_count)) * np.pi / bin_count
        inverse_dft = np.stack([np.cos(phases), -np.sin(phases)], axis=1)
        self.inverse_dft = inverse_dft.reshape(bin_count, -1).astype(np.float32)
        self.min_radius = self.gyration_radii.min() * self.scale_range[0] / SCALE_MARGIN
        self.max_radius = self.gyration_radii.max() * self.scale_range[1] * SCALE_MARGIN

    def group_blobs(self, mask: np.ndarray, find_all: bool) -> Iterator[tuple[complex, np.ndarray]]:
        """Yield the top left corner and the mask of each candidate object, each group before its subgroups."""
        if not find_all and mask.any():
            yield 0j, mask
        downsampled = cv2.dilate(mask, np.ones((2, 2)), anchor=(0, 0))[::2, ::2]
        distance = cv2.distanceTransform(1 - downsampled, cv2.DIST_L2, 3)
        visited_boxes = set()
        for gap_radius in reversed(self.GAP_RADII):
            _, labels, boxes, _ = cv2.connectedComponentsWithStats((distance <= gap_radius).view(np.uint8))
            for label, (x, y, width, height, _) in enumerate(boxes[1:].tolist(), 1):
                if self.min_radius < max(width, height) - 2 * gap_radius < 2.5 * self.max_radius:
                    crop = mask[2 * y : 2 * (y + height), 2 * x : 2 * (x + width)]
                    component = (labels[y : y + height, x : x + width] == label).view(np.uint8)
                    component = cv2.resize(component, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
                    group_mask = crop & component[: crop.shape[0], : crop.shape[1]]
                    left, top, *extent = cv2.boundingRect(group_mask)
                    if (box := (2 * x + left, 2 * y + top, *extent)) not in visited_boxes:
                        visited_boxes.add(box)
                        yield complex(2 * x, 2 * y), group_mask

    def generate_hypotheses(self, image: np.ndarray, find_all: bool, accepted: list[Pose]) -> Iterator[Pose]:
        for mask in self.generate_masks(image):
            for corner, group_mask in self.group_blobs(mask, find_all):
                center = corner + complex(*group_mask.shape[::-1]) / 2
                if any(
                    pose.score >= CONFIDENT_SCORE and abs(pose.position - center) < self.compute_radius(pose)
                    for pose in accepted
                ):
                    continue
                centroid, radius, spectrum = self.compute_descriptor(group_mask)
                if not self.min_radius <= radius <= self.max_radius:
                    continue
                cross_spectra = np.ascontiguousarray((spectrum[:, None] @ self.spectra)[:, 0].T)
                scores = cross_spectra.view(np.float32) @ self.inverse_dft
                peak_bins = scores.argmax(1)
                peak_scores = scores[np.arange(len(peak_bins)), peak_bins]
                for index in np.argsort(-peak_scores)[: self.MAX_HYPOTHESES_PER_GROUP]:
                    if peak_scores[index] >= self.MIN_HYPOTHESIS_SCORE:
                        rotation = np.exp(1j * np.pi * peak_bins[index] / self.ANGULAR_BIN_COUNT)
                        linear = complex(radius / self.gyration_radii[index] * rotation)
                        yield Pose(int(index), linear, complex(corner + centroid - linear * self.offsets[index]))
                if not find_all and any(pose.score >= CONFIDENT_SCORE for pose in accepted):
                    return
            matched_area = sum(
                np.pi * self.compute_radius(pose) ** 2 for pose in accepted if pose.score >= CONFIDENT_SCORE
            )
            if matched_area > cv2.countNonZero(mask):
                return
