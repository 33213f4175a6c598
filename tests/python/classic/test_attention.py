"""The filter bank, scale evidence, neural field and routing against the equations of the attention paper."""

import numpy as np
import pytest
from foveate import FilterBank, NeuralField, attend, prominent_scales, rescale, scale_evidence
from scipy import ndimage, special
from support.classic_reference import compute_correlation, compute_signed_bands, render_part, render_spot_ring

NODES = np.arange(64)
FIELD_WITHOUT_FATIGUE = NeuralField(fatigue=0)
SPOT_RING = render_spot_ring()


def make_gaussian_peak(node, amplitude=1.0, sigma=2.5):
    return amplitude * np.exp(-((NODES - node) ** 2) / (2 * sigma**2))


def find_active_nodes(activity):
    return NODES[activity > 0.5]


def test_filter_bank_returns_rectified_laplacians_one_octave_apart():
    image, filter_bank = render_part("maple leaf", 10, 3, side=203)[:190].astype(float), FilterBank()
    assert filter_bank.sigmas == pytest.approx([1, 2, 4, 8], rel=0.02)
    expected_bands = map(abs, compute_signed_bands(image))
    for octave, (band, expected) in enumerate(zip(filter_bank(image), expected_bands, strict=True)):
        assert abs(band - expected).max() < 0.08 * expected.max()
        laplacian = ndimage.gaussian_laplace(image, filter_bank.sigmas[octave])
        assert compute_correlation(band, abs(laplacian)[:: 2**octave, :: 2**octave]) > 0.95


def test_filter_bank_summed_upsamples_each_band_to_image_resolution():
    image, coordinates = SPOT_RING[:250, :243], np.indices((250, 243))
    expected = sum(
        abs(ndimage.map_coordinates(band, coordinates / 2**octave, order=1, mode="nearest"))
        for octave, band in enumerate(compute_signed_bands(image))
    )
    assert FilterBank().summed(image) == pytest.approx(expected, abs=0.08 * expected.max())


@pytest.mark.parametrize("center", [(128, 128), (187.5, 126.2)])
def test_scale_evidence_equals_per_pixel_sum_of_equation_2(center):
    sizes, evidence = scale_evidence(SPOT_RING, center)
    contours = ndimage.zoom(FilterBank().summed(SPOT_RING), 513 / 257, order=1)
    y, x = np.indices(contours.shape) / 2
    radius = np.hypot(x - center[0], y - center[1]) + 1e-6

    def compute_ring_mean(size):
        return np.average(contours, weights=np.exp(-(np.log(radius / size) ** 2) / (2 * 0.15**2)) / radius**2)

    expected = [
        compute_ring_mean(size) - (compute_ring_mean(size * np.exp(0.4)) + compute_ring_mean(size * np.exp(-0.4))) / 2
        for size in sizes[::3]
    ]
    assert sizes == pytest.approx(np.geomspace(3, 128.5, 64))
    assert evidence[::3] == pytest.approx(expected, abs=0.03 * evidence.max())


def test_neural_field_run_equals_euler_integration_of_equation_3():
    field_input = make_gaussian_peak(15, 0.7) + make_gaussian_peak(40)
    potential, fatigue = np.full(64, -0.2), np.zeros(64)
    weights = 0.35 * np.exp(-((NODES[:, None] - NODES) ** 2) / (2 * 2.5**2)) - 0.22
    history = []
    for _ in range(400):
        activity = special.expit(10 * potential)
        potential += 0.1 * (-potential - 0.2 + weights @ activity + field_input - 2 * fatigue)
        fatigue += 0.1 * (activity - fatigue) / np.where(activity > fatigue, 30, 300)
        history.append(special.expit(10 * potential))
    assert NeuralField().run(field_input, 40) == pytest.approx(np.array(history[9::10]), abs=0.02)


def test_neural_field_ignores_weak_or_narrow_peak():
    assert len(NeuralField().visits(make_gaussian_peak(20, 0.4))) == 1
    for field_input in (make_gaussian_peak(20, 0.1), make_gaussian_peak(20, 0.4, sigma=0.3), 0 * NODES):
        assert NeuralField().visits(field_input) == []
        assert len(find_active_nodes(FIELD_WITHOUT_FATIGUE.run(field_input)[-1])) <= 1


@pytest.mark.parametrize("amplitude", [0.5, 1])
def test_neural_field_selects_one_of_two_equal_peaks(amplitude):
    field_input = make_gaussian_peak(20, amplitude) + make_gaussian_peak(43, amplitude)
    active_nodes = find_active_nodes(FIELD_WITHOUT_FATIGUE.run(field_input)[-1])
    assert 3 <= len(active_nodes) == np.ptp(active_nodes) + 1
    assert min(abs(active_nodes.mean() - [20, 43])) < 1


def test_neural_field_noise_breaks_tie_without_reversing_selection():
    field_input, selected_halves = make_gaussian_peak(20, 0.8) + make_gaussian_peak(43, 0.8), set()
    for seed in range(8):
        history = NeuralField(fatigue=0, noise=0.05, seed=seed).run(field_input, 300)[30:]
        (is_upper_half,) = set(history.argmax(1) > 31)
        selected_halves.add(is_upper_half)
    assert len(selected_halves) == 2


def test_neural_field_with_fatigue_visits_every_peak_in_descending_amplitude():
    field_input = sum(make_gaussian_peak(*peak) for peak in ((8, 0.45), (22.3, 1), (38, 0.6), (54, 0.8)))
    visits = NeuralField().visits(field_input)
    assert [visit.node for visit in visits] == pytest.approx([22.3, 54, 38, 8], abs=0.1)
    assert all(abs(find_active_nodes(visit.activity).mean() - visit.node) < 1.5 for visit in visits)
    assert len(FIELD_WITHOUT_FATIGUE.visits(field_input)) == 1


@pytest.mark.parametrize("image_scale", [0.7, 1, 1.3])
def test_prominent_scales_returns_sizes_of_texture_and_of_its_elements(image_scale):
    scales = prominent_scales(render_spot_ring(image_scale))
    assert [scale.size / image_scale for scale in scales] == pytest.approx([59, 8.7], rel=0.04)


def test_prominent_scales_precedence_changes_order_but_not_sizes():
    large_first, small_first = (
        [scale.size for scale in prominent_scales(SPOT_RING, precedence=precedence)] for precedence in (0.25, -0.4)
    )
    assert large_first[0] > large_first[1]
    assert small_first[:2] == large_first[::-1]


def test_prominent_scales_is_empty_for_uniform_image_and_noise():
    assert prominent_scales(np.full((99, 99), 200, np.uint8)) == []
    assert [prominent_scales(np.random.default_rng(seed).normal(size=(200, 200))) for seed in range(5)] == [[]] * 5


def test_prominent_scales_is_invariant_to_gain_and_offset():
    expected, actual = (
        np.array([(scale.size, scale.strength) for scale in prominent_scales(image)])
        for image in (SPOT_RING, SPOT_RING * 1e-6 + 1e3)
    )
    assert actual == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(("size", "center"), [(6, (30, 25)), (18.5, (33.3, 20.7)), (70, (0, 49))])
def test_rescale_by_size_follows_equation_4(size, center):
    image = np.pad(np.random.default_rng(0).uniform(0, 100, (48, 68)), 1, constant_values=20)
    alpha = size / 12

    def compute_routing_weights(center_coordinate, pixel_count):
        offsets = center_coordinate + alpha * (np.arange(32)[:, None] - 15.5) - np.arange(-500, 500)
        gamma = np.exp(-(offsets**2) / 2 / max(alpha, 1) ** 2)
        return (gamma / gamma.sum(1, keepdims=True))[:, 500 : 500 + pixel_count]

    expected = 20 + compute_routing_weights(center[1], 50) @ (image - 20) @ compute_routing_weights(center[0], 70).T
    assert rescale(image, size, center, side=32) == pytest.approx(expected, abs=0.03)


def test_rescale_by_activity_follows_equation_5():
    sizes, activity = scale_evidence(SPOT_RING).sizes, prominent_scales(SPOT_RING)[0].activity
    expected = np.average([rescale(SPOT_RING, size) for size in sizes], axis=0, weights=activity)
    assert rescale(SPOT_RING, activity) == pytest.approx(expected, abs=1e-4)


def test_rescale_by_prominent_scale_normalizes_object_size():
    images = render_part("gear", 0, 3.5), render_part("gear", 0, 1.7)
    routed_large, routed_small = (rescale(image, prominent_scales(image)[0].activity) for image in images)
    assert compute_correlation(routed_large, routed_small) > 0.95


@pytest.mark.parametrize("label", ["mortice key", "gear", "birch leaf"])
def test_attend_converges_to_center_and_size_of_object_from_any_start_point(label):
    small_image, large_image = render_part(label, 0, 1.2, (70, -60)), render_part(label, 90, 3.6, (-20, 15))
    topmost_point = np.argwhere(large_image > 50)[0][::-1]
    results = attend(small_image), attend(large_image), attend(255 - large_image, topmost_point)
    for attention, image in zip(results, (small_image, large_image, large_image), strict=True):
        assert attention.center == pytest.approx(ndimage.center_of_mass(image)[::-1], abs=0.08 * attention.size)
    assert [attention.size for attention in results[1:]] == pytest.approx([3 * results[0].size] * 2, rel=0.03)
    assert compute_correlation(np.rot90(results[0].routed), results[1].routed) > 0.98


def test_attend_converges_to_object_at_start_point():
    image = render_part("gear", translation=(-60, -60)) + render_part("oak leaf", translation=(60, 60))
    assert attend(image, (60, 60)).center == pytest.approx((67.5, 67.5), abs=3)
    assert attend(image, (195, 180)).center == pytest.approx((187.5, 187.5), abs=8)


@pytest.mark.parametrize("shape", [(2, 2), (3, 400), (17, 5)])
def test_scale_evidence_rescale_and_attend_return_finite_values_for_tiny_or_narrow_image(shape):
    image = np.random.default_rng(0).uniform(size=shape)
    results = scale_evidence(image).evidence, rescale(image, 1e5), attend(image).routed
    assert all(np.isfinite(result).all() for result in results)


@pytest.mark.parametrize(
    ("invalid_call", "error_type", "pattern"),
    [
        (lambda: FilterBank(0), ValueError, "octaves is 0"),
        (lambda: NeuralField(fatigue_time=0), ValueError, "fatigue_time is 0"),
        (lambda: NeuralField(noise="some"), TypeError, "noise is 'some'"),
        (lambda: FIELD_WITHOUT_FATIGUE.run([]), ValueError, "input is empty"),
        (lambda: FIELD_WITHOUT_FATIGUE.visits([1, np.nan]), ValueError, "NaN"),
        (lambda: FIELD_WITHOUT_FATIGUE.run([1, 2], 0), ValueError, "duration is 0"),
        (lambda: prominent_scales(SPOT_RING, (np.nan, 0)), ValueError, "center"),
        (lambda: prominent_scales(SPOT_RING, field=3), TypeError, "field is 3"),
        (lambda: prominent_scales(SPOT_RING, precedence=99), ValueError, "precedence is 99"),
        (lambda: rescale(SPOT_RING, 0), ValueError, "size is 0"),
        (lambda: rescale(SPOT_RING, np.zeros(64)), ValueError, "no field's activity"),
        (lambda: rescale(SPOT_RING, np.ones((9, 64))), ValueError, r"size has shape \(9, 64\)"),
        (lambda: rescale(SPOT_RING, 9, side=0), ValueError, "side is 0"),
        (lambda: attend(np.zeros((50, 50))), ValueError, "image is flat"),
    ],
)
def test_error_names_invalid_argument(invalid_call, error_type, pattern):
    with pytest.raises(error_type, match=pattern):
        invalid_call()
