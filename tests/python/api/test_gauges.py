"""Gauges, through `Recognizer.evaluate_check`."""

import dataclasses

import foveate
import numpy as np
import pytest
from support.camera_simulation import IMAGE_SIZE, make_plane, make_tilt_homography, warp_to_camera
from support.gauge_plate import (
    BORE,
    BOTTOM,
    HOLE,
    PLATE_GAUGES,
    RIGHT,
    WIDTH,
    make_line,
    make_plate,
    make_plate_recognizer,
    render_plate,
    to_lesson_point,
)
from support.synthetic_shapes import Pose, make_disk, make_rectangle, render_scene, subtract_shapes, unite_shapes

POSE = Pose(80.3, 78.6, 27)


@pytest.fixture(scope="module")
def recognizer():
    return make_plate_recognizer()


def measure_value(recognizer, image, gauge, **keywords):
    return recognizer.evaluate_check(image, recognizer.recognize(image, min_score=0.1, **keywords), gauge).value


@pytest.mark.parametrize(("blur", "noise_stddev"), [(0, 0), (1, 4), (2.5, 4)])
def test_gauges_have_no_bias_under_blur_and_noise(recognizer, blur, noise_stddev):
    errors = []
    for seed, angle in enumerate(range(0, 360, 30)):
        image = render_plate(make_plate(), Pose(79 + seed / 12, 80.3, angle), blur, noise_stddev, seed)
        errors.append([measure_value(recognizer, image, gauge) - value for gauge, value in PLATE_GAUGES.values()])
    assert np.abs(np.mean(errors, axis=0)).max() < 0.05


def test_caliper_does_not_depend_on_position_of_sharp_edges_within_pixels(recognizer):
    for width in np.arange(99, 101, 0.25):
        image = render_plate(make_plate(width), Pose(79.2, 79.5))
        assert measure_value(recognizer, image, WIDTH) == pytest.approx(width, abs=0.02)


def test_gauges_measure_image_at_its_own_scale(recognizer):
    image = render_plate(make_plate(102, 26, 27 - 12j), Pose(120.4, 119.7, -70, 1.5), noise_stddev=2)
    values = [measure_value(recognizer, image, gauge) for gauge in (WIDTH, BORE, foveate.DistanceGauge(BORE, HOLE))]
    assert values == pytest.approx(1.5 * np.array([102, 26, abs(47 - 12j)]), abs=0.06)


@pytest.mark.parametrize(
    "convert",
    [
        lambda image: (200 * image).astype(np.uint16),
        lambda image: 1e9 + image,
        lambda image: 255 - image,
        lambda image: image[:, ::-1],
        lambda image: np.dstack([image, 129 - 0.299 / 0.587 * image, np.full_like(image, 90)]),
    ],
    ids=["uint16", "offset", "inverted", "mirrored", "constant luma"],
)
def test_gauges_accept_any_pixel_values(recognizer, convert):
    image = convert(render_plate(make_plate(), POSE))
    for gauge, value in PLATE_GAUGES.values():
        assert measure_value(recognizer, image, gauge, polarity="either", mirror=True) == pytest.approx(value, abs=0.05)


def test_circle_and_line_fits_ignore_burr_and_notch(recognizer):
    damaged = subtract_shapes(unite_shapes(make_plate(), make_disk(4, -20 + 12j)), make_disk(4, 20 + 31j))
    image = render_plate(damaged, POSE, noise_stddev=2)
    assert measure_value(recognizer, image, BORE) == pytest.approx(24, abs=0.05)
    assert measure_value(recognizer, image, foveate.AngleGauge(BOTTOM, RIGHT)) == pytest.approx(90, abs=0.05)
    assert measure_value(recognizer, image, BOTTOM) == pytest.approx(3, abs=0.4)
    assert measure_value(recognizer, render_plate(make_plate(), POSE, noise_stddev=2), BOTTOM) < 0.15


def test_angle_gauge_measures_slanted_side(recognizer):
    slanted = subtract_shapes(make_plate(104), lambda z: -((z - 50) * np.exp(-1j * np.radians(3))).real)
    image = render_plate(slanted, POSE)
    assert measure_value(recognizer, image, foveate.AngleGauge(BOTTOM, RIGHT)) == pytest.approx(87, abs=0.05)


def test_circle_gauge_measures_arc(recognizer):
    slot_ending_in_bore = make_rectangle(-60, -20, -12, 12)
    image = render_plate(subtract_shapes(make_plate(), slot_ending_in_bore), POSE)
    assert measure_value(recognizer, image, dataclasses.replace(BORE, arc=(-85, 85))) == pytest.approx(24, abs=0.08)


@pytest.mark.parametrize(
    ("shape", "pose", "gauge"),
    [
        (make_plate(bore_diameter=-2), POSE, BORE),
        (make_plate(bore_diameter=-2), POSE, foveate.DistanceGauge(BOTTOM, BORE)),
        (make_plate(), Pose(105, 80), WIDTH),
        (make_plate(), POSE, foveate.CaliperGauge(to_lesson_point(-60 + 20j), to_lesson_point(20j))),
        (make_plate(), POSE, make_line(-40 + 21j, 40 + 21j, search_range=3)),
        (subtract_shapes(make_plate(), make_disk(10, 20 + 30j)), POSE, BOTTOM),
    ],
    ids=["no bore", "no center", "outside image", "one edge", "no line", "notch beyond search range"],
)
def test_unmeasurable_value_is_nan_and_fails_without_limits(recognizer, shape, pose, gauge):
    image = render_plate(shape, pose, noise_stddev=8)
    result = recognizer.evaluate_check(image, recognizer.recognize(image, min_score=0.1), gauge)
    assert np.isnan(result.value)
    assert not result


def test_gauges_measure_in_world_units_with_tilted_camera(recognizer):
    homography = make_tilt_homography(30)
    image = warp_to_camera(render_scene((make_plate(), Pose(250, 170, 40, 2)), size=IMAGE_SIZE), homography)
    plane = make_plane(homography)  # 2 pixels per unit
    match = recognizer.recognize(image, plane=plane)
    for gauge, value in PLATE_GAUGES.values():
        assert recognizer.evaluate_check(image, match, gauge, plane=plane).value == pytest.approx(value, abs=0.04)
    with pytest.raises(ValueError, match="pass the same plane"):
        recognizer.evaluate_check(image, match, WIDTH)


def test_gauges_correct_for_part_height():
    """The camera is 500 units above the plane with a focal length of 1,000 pixels, and the top face is at 50."""
    pixels = np.array([(0, 0), (159, 0), (159, 159), (0, 159)])
    lens = foveate.Lens([[1000, 0, 79.5], [0, 1000, 79.5], [0, 0, 1]], np.zeros(5))
    recognizer = foveate.Recognizer(threads=1)
    recognizer.teach("plate", render_plate(make_plate()), height=50)
    recognizer.plane = foveate.Plane.from_points(pixels, pixels / 2, lens=lens)
    assert measure_value(recognizer, render_plate(make_plate(), POSE), WIDTH) == pytest.approx(45, abs=0.02)


@pytest.mark.parametrize(
    ("gauge", "error_type", "pattern"),
    [
        (foveate.CaliperGauge((5, 5), (5, 5)), ValueError, "start and end are 0 pixels apart"),
        (foveate.CaliperGauge((5, 5), (50, 5), width=0), ValueError, "width is 0"),
        (foveate.CaliperGauge(None, (50, 5)), TypeError, "start is None"),
        (foveate.CircleGauge((5, 5), float("nan")), ValueError, "diameter is nan"),
        (foveate.CircleGauge((5, 5), 9, limits=(3, 2)), ValueError, r"limits is \(3, 2\)"),
        (foveate.CircleGauge((5, 5), 9, limits=3), TypeError, "limits is 3"),
        (foveate.CircleGauge((5, 5), 9, arc=(90, 0)), ValueError, r"arc is \(90, 0\)"),
        (foveate.LineGauge((5, 5), (50, 5), min_contrast=0), ValueError, "min_contrast is 0"),
        (foveate.AngleGauge(BORE, BOTTOM), TypeError, "first is .* pass a LineGauge"),
        (foveate.DefectCheck(max_area=-1), ValueError, "max_area is -1"),
        ("bore", TypeError, "check is 'bore'"),
    ],
)
def test_invalid_check_is_rejected(recognizer, gauge, error_type, pattern):
    with pytest.raises(error_type, match=pattern):
        measure_value(recognizer, render_plate(make_plate()), gauge)
