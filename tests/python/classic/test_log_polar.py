"""`LogPolarMap` against the NumPy and SciPy reference implementation."""

import pickle

import numpy as np
import pytest
from foveate import LogPolarMap
from scipy import ndimage
from support import classic_reference as reference
from support.classic_reference import compute_correlation, render_part
from support.pose_assertions import compute_angle_difference

DEFAULT_MAP = LogPolarMap()


def make_random_image(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def test_pickled_map_equals_original():
    assert pickle.loads(pickle.dumps(LogPolarMap(20, 30, 1.2, 50))) == LogPolarMap(20, 30, 1.2, 50)


def test_default_map_has_geometry_of_paper():
    assert DEFAULT_MAP.radii == pytest.approx(1.08 ** np.arange(64))
    assert DEFAULT_MAP(make_random_image(256, 256)).shape == (64, 64)


@pytest.mark.parametrize(
    ("shape", "center", "options"),
    [
        ((256, 256), None, {}),
        ((90, 131), (100.3, 20.6), {"rings": 20, "angles": 37, "growth": 1.25, "radius": 110}),
        ((40, 33), None, {"rings": 12, "angles": 22, "growth": 1.3, "radius": 23}),
        ((5, 3), None, {"rings": 8, "angles": 6, "growth": 1.3, "radius": 3}),
    ],
)
def test_map_applies_bessel_filter_and_pads_with_border_intensity(shape, center, options):
    image, border_intensity = make_random_image(*shape), 77.0
    image[[0, -1]] = image[:, [0, -1]] = border_intensity
    matrix = reference.build_log_polar_matrix(shape, center or (np.array(shape[::-1]) - 1) / 2, **options)
    expected = border_intensity + matrix @ (image.ravel() - border_intensity)
    assert LogPolarMap(**options)(image, center).ravel() == pytest.approx(expected, abs=0.01)


def test_map_resolves_fine_stripes_in_fovea_without_aliasing_in_periphery():
    samples = DEFAULT_MAP(np.tile(np.sin(np.arange(256) * 1.1), (256, 1)))
    assert samples[20:28].std() > 0.5
    assert samples[55:62].std() < 0.03


def test_map_converts_rotation_and_scale_to_translation():
    upright = DEFAULT_MAP(render_part("door key", 0, 2))
    transformed = DEFAULT_MAP(render_part("door key", 45, 2 * 1.08**5))  # by 8 angular samples and 5 rings
    assert compute_correlation(np.roll(upright, 8, 1)[:-5], transformed[5:]) > 0.995


def test_inverse_interpolates_across_angular_wraparound():
    samples, coordinates = make_random_image(64, 64).astype(float), reference.compute_log_polar_coordinates()
    valid_mask = (coordinates[0] >= 0) & (coordinates[0] <= 63)
    assert abs(DEFAULT_MAP.inverse(samples) - reference.invert_log_polar(samples, coordinates))[valid_mask].max() < 0.05


def test_inverse_of_map_restores_smooth_image_at_every_pixel():
    y, x = np.indices((201, 241))
    image = 100 + 50 * np.cos(x / 25) * np.sin(y / 30)
    restored = DEFAULT_MAP.inverse(DEFAULT_MAP(image, (110, 95)), image.shape, (110, 95))
    assert abs(restored - image)[np.hypot(x - 110, y - 95) < 80].max() < 1.5
    assert image.min() <= restored.min()
    assert restored.max() <= image.max()


def test_laplacian_is_marr_hildreth_operator_and_periodic_in_angle():
    samples = DEFAULT_MAP(render_part("oak leaf")).astype(float)
    laplacian, expected = DEFAULT_MAP.laplacian(samples), reference.compute_laplacian(samples)
    assert abs(laplacian - expected).max() < 0.06 * abs(expected).max()
    assert compute_correlation(laplacian, -ndimage.gaussian_laplace(samples, 2, mode=["nearest", "wrap"])) > 0.98
    assert DEFAULT_MAP.laplacian(np.roll(samples, 13, 1)) == pytest.approx(np.roll(laplacian, 13, 1), abs=1e-3)


@pytest.mark.parametrize("shape", [(64, 64), (9, 7)])
def test_spectra_are_fourier_transforms_of_samples_and_their_laplacian(shape):
    log_polar_map, samples = LogPolarMap(*shape), make_random_image(*shape) * 0.5 - 300
    magnitude1, phase1, magnitude2, phase2 = log_polar_map.spectra(samples)
    assert magnitude1 * np.exp(1j * phase1) == pytest.approx(np.fft.rfft2(samples), rel=1e-5, abs=0.02)
    assert magnitude2 * np.exp(1j * phase2) == pytest.approx(np.fft.rfft2(log_polar_map.laplacian(samples)), abs=0.02)


@pytest.mark.parametrize(("angle", "scale"), [(0, 1), (33, 1.2), (-100, 0.8), (180, 1.5)])
@pytest.mark.parametrize(("vote", "tolerance_in_samples"), [("plane", 0.2), ("neighbours", 1)])
def test_pose_estimates_angle_and_scale_from_phases(angle, scale, vote, tolerance_in_samples):
    query_samples = DEFAULT_MAP(render_part("bracket", angle, 2 * scale))
    estimated_angle, estimated_scale = DEFAULT_MAP.pose(query_samples, DEFAULT_MAP(render_part("bracket", 0, 2)), vote)
    assert compute_angle_difference(estimated_angle, angle) < tolerance_in_samples * 360 / 64
    assert -180 < estimated_angle <= 180
    assert abs(np.log(estimated_scale / scale)) < tolerance_in_samples * np.log(1.08)


@pytest.mark.parametrize(
    ("invalid_call", "error_type", "pattern"),
    [
        (lambda: LogPolarMap(rings=0), ValueError, "rings is 0"),
        (lambda: LogPolarMap(angles=6.5), TypeError, "angles is 6.5"),
        (lambda: LogPolarMap(growth=1), ValueError, "growth is 1"),
        (lambda: LogPolarMap(radius=np.nan), ValueError, "radius is nan"),
        (lambda: DEFAULT_MAP(np.zeros((9, 9)), (20, 3)), ValueError, r"center \(20, 3\) is not in"),
        (lambda: DEFAULT_MAP(np.zeros((9, 9)), (1, 2, 3)), ValueError, r"center is \(1, 2, 3\)"),
        (lambda: DEFAULT_MAP(np.zeros((1, 9))), ValueError, "at least 2 x 2"),
        (lambda: DEFAULT_MAP(np.full((9, 9), np.nan)), ValueError, "NaN"),
        (lambda: DEFAULT_MAP.spectra(np.zeros((64, 32))), ValueError, "64 rings by 64 angles"),
        (lambda: DEFAULT_MAP.inverse(np.zeros((64, 64)), (0, 5)), ValueError, "empty"),
        (lambda: DEFAULT_MAP.pose(np.zeros((64, 64)), np.zeros((64, 64)), "all"), ValueError, "vote is 'all'"),
    ],
)
def test_error_names_invalid_argument(invalid_call, error_type, pattern):
    with pytest.raises(error_type, match=pattern):
        invalid_call()
