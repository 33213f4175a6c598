"""The checks and the variation that are stored with a label, and the verdict of `inspect_match`."""

import copy
import dataclasses
import pickle

import foveate
import numpy as np
import pytest
from support.gauge_plate import BORE, BOTTOM, PLATE_GAUGES, WIDTH, make_plate, make_plate_recognizer, render_plate
from support.synthetic_shapes import CAM, Pose, make_disk, make_lesson, render_scene, subtract_shapes

POSE = Pose(80.3, 78.6, 27)
PIERCED_PLATE = subtract_shapes(make_plate(), make_disk(4, 10 + 10j))


@pytest.fixture
def recognizer():
    recognizer = make_plate_recognizer()
    recognizer.add_check("plate", "bore", dataclasses.replace(BORE, limits=(23.8, 24.2)))
    recognizer.add_check("plate", "width", dataclasses.replace(WIDTH, limits=(None, 100.2)))
    recognizer.add_check("plate", "surface", foveate.DefectCheck(max_area=20))
    return recognizer


def inspect_shape(recognizer, shape, pose=POSE):
    image = render_plate(shape, pose, noise_stddev=2)
    return recognizer.inspect_match(image, recognizer.recognize(image, min_score=0.1))


def render_marked_plate(seed, shape=None):
    """Return a plate with a random bar code at (90..114, 86..98), at a random angle."""
    rng = np.random.default_rng(seed)
    bars = [lambda z, x=x: np.maximum(abs(z.real - x) - 1.5, abs(z.imag - 12) - 6) for x in range(12, 36, 3)]
    marked = subtract_shapes(shape or make_plate(), bars[seed % 8], *(bar for bar in bars if rng.random() < 0.4))
    return render_plate(marked, Pose(80, 79, rng.uniform(-180, 180)), noise_stddev=2, seed=seed)


def count_defects(recognizer, image, **keywords):
    return len(recognizer.compare(image, recognizer.recognize(image, min_score=0.1), **keywords).defects)


@pytest.mark.parametrize(
    ("shape", "expected_failures"),
    [
        (make_plate(), []),
        (make_plate(width=99.5), []),
        (make_plate(width=100.5), ["width"]),
        (make_plate(bore_diameter=23.5), ["bore"]),
        (make_plate(bore_diameter=-2), ["bore", "surface"]),
        (PIERCED_PLATE, ["surface"]),
    ],
)
def test_verdict_names_failed_checks(recognizer, shape, expected_failures):
    result = inspect_shape(recognizer, shape)
    assert (result.passed, bool(result), result.failures) == (not expected_failures,) * 2 + (expected_failures,)
    assert list(result.values) == ["bore", "width", "surface"]
    assert repr(result).count("(failed)") == len(expected_failures)


def test_defect_area_is_in_image_pixels_or_world_units(recognizer):
    area = inspect_shape(recognizer, PIERCED_PLATE).values["surface"]
    assert area == pytest.approx(np.pi * 4**2, rel=0.3)
    assert inspect_shape(recognizer, PIERCED_PLATE, Pose(160, 160, 0, 2)).values["surface"] == pytest.approx(
        4 * area, rel=0.15
    )
    pixels = np.array([(0, 0), (159, 0), (159, 159), (0, 159)])
    recognizer.plane = foveate.Plane.from_points(pixels, pixels / 4)
    assert inspect_shape(recognizer, PIERCED_PLATE).values["surface"] == pytest.approx(area / 16, rel=0.1)


def test_defect_check_fails_if_part_leaves_image(recognizer):
    assert inspect_shape(recognizer, make_plate(), Pose(80, 127)).values["surface"] == 0
    assert np.isnan(inspect_shape(recognizer, make_plate(), Pose(80, 134)).values["surface"])


def test_add_check_replaces_by_name_and_remove_check_removes(recognizer):
    recognizer.add_check("plate", "bore", dataclasses.replace(BORE, limits=(30, np.inf)))
    recognizer.remove_check("plate", "surface")
    assert [(name, check.limits) for name, _, check in recognizer.list_checks("plate")] == [
        ("bore", (30, None)),
        ("width", (None, 100.2)),
    ]
    with pytest.raises(ValueError, match="has no check 'surface'"):
        recognizer.remove_check("plate", "surface")
    recognizer.remove_check("plate", "bore")
    recognizer.remove_check("plate", "width")
    with pytest.raises(ValueError, match="has no checks"):
        inspect_shape(recognizer, make_plate())


@pytest.mark.parametrize(
    ("arguments", "pattern"),
    [
        (("gear", "bore", BORE), "'gear' has not been taught"),
        (("plate", "", BORE), "name is empty"),
        (("plate", "bore", dataclasses.replace(BORE, center=(20, 20))), "finds no edge"),
        (("plate", "surface", foveate.DefectCheck((150, 0, 20, 20))), "outside the taught region"),
        (("plate", "surface", foveate.DefectCheck(np.ones((8, 8)))), "mask of 8 x 8"),
    ],
)
def test_invalid_check_leaves_recognizer_unchanged(recognizer, arguments, pattern):
    model = pickle.dumps(recognizer)
    with pytest.raises(ValueError, match=pattern):
        recognizer.add_check(*arguments)
    assert pickle.dumps(recognizer) == model


def test_every_check_type_survives_pickling():
    recognizer = make_plate_recognizer()
    gauges = {name: gauge for name, (gauge, _) in PLATE_GAUGES.items()} | {
        "line": dataclasses.replace(BOTTOM, search_range=4)
    }
    mask = np.tri(160, dtype=bool)
    for name, check in (
        gauges | {"mask": foveate.DefectCheck(mask, 5, tolerance=2), "box": foveate.DefectCheck((1, 2, 30, 40))}
    ).items():
        recognizer.add_check("plate", name, check)
    loaded = {name: check for name, _, check in pickle.loads(pickle.dumps(recognizer)).list_checks("plate")}
    assert {name: loaded[name] for name in gauges} == gauges
    assert np.array_equal(loaded["mask"].region, mask)
    assert (loaded["mask"].max_area, loaded["mask"].tolerance, loaded["box"].region) == (5, 2, (1, 2, 30, 40))


def test_gauge_of_another_view_fails_and_defect_check_applies_to_all_views(recognizer):
    recognizer.teach("plate", **make_lesson(CAM))
    result = inspect_shape(recognizer, CAM)
    assert (result.match.view, result.failures, result.values["surface"]) == (1, ["bore", "width"], 0)
    recognizer.add_check("plate", "bore", foveate.CircleGauge((31.5, 45.5), 10, (9.9, 10.1)), view=1)
    assert inspect_shape(recognizer, CAM).failures == ["width"]
    assert inspect_shape(recognizer, make_plate()).passed


def test_variation_accepts_marking_but_not_defect_elsewhere():
    recognizer = make_plate_recognizer()
    assert count_defects(recognizer, render_marked_plate(20)) > 0
    assert recognizer.teach_variation("plate", map(render_marked_plate, range(4)), min_score=0.1) == 4
    recognizer.teach_variation("plate", map(render_marked_plate, range(4, 10)), min_score=0.1)
    pierced = subtract_shapes(make_plate(), make_disk(2, -2 - 15j))
    for seed in range(20, 26):
        assert count_defects(recognizer, render_marked_plate(seed)) == 0
        assert count_defects(recognizer, render_marked_plate(seed, pierced)) == 1
    recognizer.forget_variation("plate")
    assert count_defects(recognizer, render_marked_plate(20)) > 0


def test_variation_accepts_edge_positions_of_samples():
    recognizer = make_plate_recognizer()
    images = {diameter: render_plate(make_plate(bore_diameter=diameter), POSE) for diameter in (20, 27, 28, 35)}
    assert count_defects(recognizer, images[27], tolerance=0.6) == 1
    recognizer.teach_variation("plate", [images[28]], min_score=0.1)
    assert [count_defects(recognizer, image, tolerance=0.6) for image in images.values()] == [1, 0, 0, 1]


def test_variation_uses_several_parts_of_an_image_only_with_max_matches():
    recognizer = make_plate_recognizer()
    image = render_scene((make_plate(), Pose(75, 70, 10)), (make_plate(), Pose(220, 140, 50)))
    assert [recognizer.teach_variation("plate", [image], max_matches=count) for count in (None, 5)] == [1, 2]


@pytest.mark.parametrize(
    ("images", "error_type", "pattern"),
    [
        ([render_marked_plate(0), np.zeros((50, 50))], ValueError, r"images\[1\] has no match"),
        ([render_marked_plate(0), "absent.png"], FileNotFoundError, "absent.png"),
        ([], ValueError, "images is empty"),
        (render_marked_plate(0), TypeError, "images is a single ndarray"),
    ],
)
def test_invalid_samples_leave_recognizer_unchanged(recognizer, images, error_type, pattern):
    model = pickle.dumps(recognizer)
    with pytest.raises(error_type, match=pattern):
        recognizer.teach_variation("plate", images, min_score=0.1)
    assert pickle.dumps(recognizer) == model


def test_checks_and_variation_follow_their_lesson_through_edits(tmp_path):
    recognizer = foveate.Recognizer(threads=1)
    recognizer.teach("other", **make_lesson(make_disk(12)))
    recognizer.teach("plate", **make_lesson(CAM))
    recognizer.teach("plate", render_plate(make_plate()))
    recognizer.add_check("plate", "bore", BORE, view=1)
    recognizer.add_check("plate", "surface", foveate.DefectCheck(), view=1)
    size_without_variation = len(pickle.dumps(recognizer))
    recognizer.teach_variation("plate", map(render_marked_plate, range(10)), min_score=0.1)
    variation_size = len(pickle.dumps(recognizer)) - size_without_variation
    recognizer.forget("other")
    recognizer.forget("plate", view=0)
    recognizer.update_lesson("plate", 0, origin=(3, 4))
    recognizer.rename_label("plate", "cover")
    recognizer.save(tmp_path / "model.fov")
    image = render_marked_plate(20)
    for edited in (recognizer, copy.copy(recognizer), foveate.Recognizer.load(tmp_path / "model.fov")):
        assert [(name, view) for name, view, _ in edited.list_checks("cover")] == [("bore", 0), ("surface", 0)]
        result = edited.inspect_match(image, edited.recognize(image, min_score=0.1))
        assert result.values == pytest.approx({"bore": 24, "surface": 0}, abs=0.05)

    # The checks of a removed view fail instead of disappearing, and its variation is removed.
    recognizer.teach("cover", **make_lesson(CAM))
    without_variation = copy.copy(recognizer)
    without_variation.forget_variation("cover")
    assert len(pickle.dumps(recognizer)) == len(pickle.dumps(without_variation)) + variation_size
    for edited in (recognizer, without_variation):
        edited.forget("cover", view=0)
    assert len(pickle.dumps(recognizer)) == len(pickle.dumps(without_variation))
    assert recognizer.list_checks("cover")[0].view is None
    assert inspect_shape(recognizer, CAM).failures == ["bore"]
    recognizer.forget("cover")
    recognizer.teach("cover", **make_lesson(CAM))
    assert recognizer.list_checks("cover") == []


def test_result_draws_failed_check_in_red_and_is_picklable(recognizer):
    def count_red_pixels(shape):
        result = pickle.loads(pickle.dumps(inspect_shape(recognizer, shape)))
        return (np.asarray(result.draw(render_plate(shape, POSE))).astype(int) @ (1, -1, 0) > 100).sum()

    assert count_red_pixels(make_plate()) == 0
    assert count_red_pixels(make_plate(bore_diameter=23.5)) > 200
