"""The papers' stages in NumPy and SciPy, independent of the library's arithmetic, and test images for them."""

import numpy as np
from foveate.demo_parts import PARTS, PartPose, render_parts
from scipy import ndimage, sparse, special

from support.pose_assertions import compute_angle_difference

LABELS = list(PARTS)
LESSON_RADIUS = 24  # in pixels at scale 1; close to the paper's objects of 40 x 40 pixels
BESSEL_J1_FIRST_ZERO = 3.8317059702


def render_part(label, angle=0.0, scale=1.0, translation=(0, 0), side=256, noise_stddev=0.0, seed=0):
    """Return a float32 image of one demo part on black, with its center at `translation` from the image center."""
    x, y = np.add(translation, (side - 1) / 2)
    pose = PartPose(label, x, y, angle, LESSON_RADIUS * scale)
    image = render_parts([pose], side, side, (0, 0, 0)).mean(2, dtype=np.float32)
    return image + np.random.default_rng(seed).normal(0, noise_stddev, image.shape).astype(np.float32)


def render_spot_ring(scale=1.0):
    """Return a 257 x 257 image of zero-mean spots of radius 7: 12 on a circle of radius 60, and one at its center."""
    y, x = (np.indices((257, 257)) - 128) / scale
    spot_centers = [0, *60 * np.exp(2j * np.pi * np.arange(12) / 12)]
    distance = np.min([np.abs(x + 1j * y - center) for center in spot_centers], axis=0)
    return np.select([distance < 7, distance < 7 * 2**0.5], [1.0, -1.0])


def compute_correlation(first, second):
    return np.corrcoef(np.ravel(first), np.ravel(second))[0, 1]


def has_pose(recall, angle, scale):
    """Return whether `recall` has `angle` and `scale` to within one sample of the paper's log-polar map."""
    log_scale_error = abs(np.log(recall.scale / scale))
    return compute_angle_difference(recall.angle, angle) <= 360 / 64 and log_scale_error <= np.log(1.08)


def build_log_polar_matrix(shape, center, rings=64, angles=64, growth=1.08, radius=1.08**63):
    """Return the sparse matrix from pixels to log-polar samples. A sample outside the image has an empty row.

    The keywords are those of `LogPolarMap`.
    """
    height, width = shape
    rows, columns, values = [], [], []
    for sample_index, (ring_index, angle_index) in enumerate(np.ndindex(rings, angles)):
        ring_radius, angle = radius * growth ** (ring_index + 1 - rings), 2 * np.pi * angle_index / angles
        x, y = center[0] + ring_radius * np.cos(angle), center[1] - ring_radius * np.sin(angle)
        if not (-0.5 <= x <= width - 0.5 and -0.5 <= y <= height - 0.5):
            continue
        spacing = ring_radius * max(2 * np.pi / angles, np.log(growth))
        kernel_radius = int(1.22 * spacing) + 2
        top, left = max(int(y) - kernel_radius, 0), max(int(x) - kernel_radius, 0)
        ys, xs = np.mgrid[top : min(int(y) + kernel_radius, height), left : min(int(x) + kernel_radius, width)]
        if spacing <= 1:
            weights = (1 - abs(xs - x)).clip(0) * (1 - abs(ys - y)).clip(0)
        else:
            z = np.hypot(xs - x, ys - y) * np.pi / spacing + 1e-12
            weights = np.where(z < BESSEL_J1_FIRST_ZERO, special.j1(z) / z, 0)
        support_mask = weights > 0
        rows.append(np.full(support_mask.sum(), sample_index))
        columns.append((ys * width + xs)[support_mask])
        values.append(weights[support_mask] / weights.sum())
    indices = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_matrix((np.concatenate(values), indices), (rings * angles, height * width))


def compute_log_polar_coordinates(shape=(256, 256)):
    """Return each pixel's fractional (ring index, angle index) in the paper's log-polar map."""
    y, x = np.indices(shape) - (np.reshape(shape, (2, 1, 1)) - 1) / 2
    return np.array([np.log(np.hypot(x, y)) / np.log(1.08), np.arctan2(-y, x) % (2 * np.pi) * 32 / np.pi])


def invert_log_polar(samples, coordinates):
    return ndimage.map_coordinates(np.hstack([samples, samples[:, :1]]), coordinates, order=1, mode="nearest")


def compute_laplacian(samples):
    center, surround = (
        ndimage.gaussian_filter(samples, sigma, mode=["nearest", "wrap"]) for sigma in (1.61, 1.6 * 1.61)
    )
    return center - surround


def compute_signed_bands(image, octave_count=4):
    """Return one difference of Gaussians per pyramid octave, assuming that `image` has a blur of sigma 0.5."""

    def blur_level(level, current_sigma, target_sigma):
        return ndimage.gaussian_filter(level, np.sqrt(target_sigma**2 - current_sigma**2), mode="nearest", truncate=3)

    levels = [blur_level(image, 0.5, 0.9)]
    while len(levels) < octave_count:
        levels.append(blur_level(levels[-1], 0.9, 1.8)[::2, ::2])
    return [level - blur_level(level, 0.9, 0.9 * 2 ** (1 / 3)) for level in levels]


class ReferenceRecognizer:
    """Wechsler and Zimmerman's system, for 256 x 256 images."""

    def __init__(self, lesson_images, dtype=np.float64):
        self.sampling_matrix = build_log_polar_matrix((256, 256), (127.5, 127.5)).astype(dtype)
        self.coordinates = compute_log_polar_coordinates().astype(dtype)
        self.lesson_samples = [self.sample_log_polar(image) for image in lesson_images]
        intensity_spectra, laplacian_spectra = zip(*map(self.compute_spectra, self.lesson_samples), strict=True)
        stimuli = [abs(spectrum).ravel() / 4096 for spectrum in intensity_spectra]
        self.pseudoinverse = np.linalg.pinv(np.transpose(stimuli))
        self.phases = np.exp(1j * np.angle(np.stack([intensity_spectra, laplacian_spectra], 1)[..., :33]))

    def sample_log_polar(self, image):
        return (self.sampling_matrix @ image.ravel()).reshape(64, 64)

    def compute_spectra(self, samples):
        """Return the Fourier transforms of the standardized `samples` and of their Laplacian."""
        return np.fft.fft2((samples - samples.mean()) / samples.std()), np.fft.fft2(compute_laplacian(samples))

    def recall(self, image):
        """Return the lesson weights, the angle and scale to the nearest sample, the reconstruction and its SNR."""
        intensity_spectrum, laplacian_spectrum = self.compute_spectra(self.sample_log_polar(image))
        weights = self.pseudoinverse @ abs(intensity_spectrum).ravel() / 4096
        intensity_phase, laplacian_phase = np.tensordot(weights, self.phases, 1)
        votes = np.fft.irfft2(laplacian_spectrum[:, :33] * laplacian_phase.conj())
        ring_offset, angle_offset = (np.array(np.unravel_index(votes.argmax(), votes.shape)) + 32) % 64 - 32
        best_lesson = self.lesson_samples[weights.argmax()]
        recalled_spectrum = abs(intensity_spectrum[:, :33]) * intensity_phase / np.maximum(abs(intensity_phase), 1)
        recalled_samples = np.fft.irfft2(recalled_spectrum) * best_lesson.std() + best_lesson.mean()
        snr_db = 10 * np.log10(best_lesson.var() / (best_lesson - recalled_samples).var())
        reconstruction = invert_log_polar(recalled_samples, self.coordinates)
        return weights, angle_offset * 360 / 64, 1.08**ring_offset, reconstruction, snr_db
