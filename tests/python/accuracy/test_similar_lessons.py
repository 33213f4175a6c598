"""The choice between labels whose lessons differ only in a detail, in size or in orientation."""

import foveate
import numpy as np
import pytest
from support.camera_simulation import render_smooth_noise
from support.pose_assertions import compute_angle_difference
from support.synthetic_shapes import (
    CLAMP,
    HOOK,
    LEVER,
    RAIL,
    Pose,
    make_disk,
    make_lesson,
    make_recognizer,
    make_rectangle,
    render_scene,
    subtract_shapes,
)

POSE = Pose(141.3, 103.8, 27, 1.15)


def test_find_does_not_match_lesson_that_is_subset_of_taught_object():
    shapes_by_label = {"rail": RAIL, "hook": HOOK, "clamp": CLAMP}
    recognizer = make_recognizer(**shapes_by_label)
    for label, shape in shapes_by_label.items():
        assert [match.label for match in recognizer.find(render_scene((shape, POSE)))] == [label]


def test_recognize_reports_extra_edges_of_superset_as_clutter(hook_recognizer):
    superset_match = hook_recognizer.recognize(render_scene((CLAMP, POSE)), min_score=0)
    assert superset_match.clutter > hook_recognizer.recognize(render_scene((HOOK, POSE))).clutter + 0.1


@pytest.mark.parametrize("angle", [5, 77, -141])
def test_find_distinguishes_lessons_by_notch_or_hole_and_reports_runner_up(angle):
    shapes_by_label = {
        "unmodified": LEVER,
        "notched": subtract_shapes(LEVER, make_rectangle(4, 10, 1, 9)),
        "drilled": subtract_shapes(LEVER, make_disk(2.5, 24)),
    }
    recognizer = make_recognizer(**shapes_by_label)
    for label, shape in shapes_by_label.items():
        (match,) = recognizer.find(render_scene((shape, POSE._replace(angle=angle))))
        assert match.label == label
        runner_up_label, runner_up_score = match.runner_up
        assert runner_up_label in set(shapes_by_label) - {label}
        assert 0 <= runner_up_score <= match.score


@pytest.mark.parametrize("angle", [20, -115])
def test_find_resolves_label_and_180_degree_ambiguity_from_pinhole_in_large_object(angle):
    plate = subtract_shapes(make_rectangle(-50, 50, -32, 32), make_disk(9, -25), make_disk(9, 25))
    shapes_by_label = {
        "unmodified": plate,
        "drilled": subtract_shapes(plate, make_disk(0.7, 8 + 20j)),
        "notched": subtract_shapes(plate, make_rectangle(30, 32, 30, 33)),
    }
    recognizer = foveate.Recognizer()
    for label, shape in shapes_by_label.items():
        recognizer.teach(label, **make_lesson(shape, 360, 3))
    for label, shape in shapes_by_label.items():
        scene = render_scene((shape, Pose(220.3, 219.6, angle, 2.9)), size=(440, 440))
        (match,) = recognizer.find(scene + np.random.default_rng(0).normal(0, 3, scene.shape))
        assert match.label == label
        assert compute_angle_difference(match.angle, angle, 180 if label == "unmodified" else 360) < 0.1


def test_find_distinguishes_scaled_copies_of_one_shape_by_size():
    washer, scales_by_label = subtract_shapes(make_disk(20), make_disk(9)), {"M4": 0.8, "M5": 1.0, "M6": 1.3}
    recognizer = foveate.Recognizer()
    for label, scale in scales_by_label.items():
        recognizer.teach(label, **make_lesson(washer, scale=scale))
    poses = [Pose(60 + 90 * i, 100.4, 0, 1.03 * scale) for i, scale in enumerate(scales_by_label.values())]
    matches = sorted(recognizer.find(render_scene(*((washer, pose) for pose in poses))), key=lambda match: match.x)
    assert [match.label for match in matches] == list(scales_by_label)
    assert all(match.runner_up[0] in set(scales_by_label) - {match.label} for match in matches)


def test_recognize_distinguishes_12_sizes_of_one_shape_on_nonuniform_background():
    radii = np.round(14 * 1.09 ** np.arange(12)).astype(int)
    washers_by_label = {f"M{radius}": subtract_shapes(make_disk(radius), make_disk(radius / 2)) for radius in radii}
    recognizer, background = make_recognizer(100, **washers_by_label), 50 + 20 * render_smooth_noise(seed=3)
    for label, washer in washers_by_label.items():
        assert recognizer.recognize(render_scene((washer, Pose(150, 110)), background=background)).label == label


def test_find_does_not_suppress_match_by_duplicate_lesson_outside_angle_range():
    recognizer = make_recognizer(six=HOOK)
    with pytest.warns(foveate.LookAlikeWarning):
        recognizer.teach("nine", **make_lesson(lambda z: HOOK(-z)))
    scene = render_scene((HOOK, Pose(60, 110, 5)), (HOOK, Pose(150, 110, 183)), (HOOK, Pose(240, 110, 90)))
    matches = recognizer.find(scene, angle=(-15, 15))
    assert [match.label for match in sorted(matches, key=lambda match: match.x)] == ["six", "nine"]
