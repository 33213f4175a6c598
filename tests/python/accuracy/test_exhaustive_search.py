"""The `search` strategies, and what may and may not change their results."""

import foveate
import numpy as np
import pytest
from support.pose_assertions import assert_pose, assert_poses
from support.synthetic_shapes import CAM, HOOK, LEVER, Pose, make_recognizer, render_scene

POSES = [Pose(70.3, 80.6, 25, 1.0), Pose(210.5, 130.2, -110, 1.0)]
SCENE = render_scene(*((HOOK, pose) for pose in POSES))


@pytest.mark.parametrize("search", ["auto", "fast", "exhaustive"])
def test_each_strategy_finds_every_instance(search):
    assert_poses(make_recognizer(hook=HOOK, cam=CAM).find(SCENE, search=search), *POSES)


def test_exhaustive_result_of_label_does_not_depend_on_other_lessons():
    alone = make_recognizer(hook=HOOK).find(SCENE, search="exhaustive")
    among_others = make_recognizer(hook=HOOK, cam=CAM, lever=LEVER).find(SCENE, search="exhaustive")
    assert [(match.x, match.y, match.score) for match in among_others] == [
        (match.x, match.y, match.score) for match in alone
    ]


def test_min_score_only_filters():
    scene = SCENE.copy()
    scene[:, :60] = 120
    recognizer = make_recognizer(hook=HOOK, cam=CAM)
    all_matches = recognizer.find(scene, min_score=0.05)
    for min_score in (0.3, 0.6, 0.9):
        expected = [(match.x, match.score) for match in all_matches if match.score >= min_score]
        assert [(match.x, match.score) for match in recognizer.find(scene, min_score=min_score)] == expected
    assert len(expected) == 1


def test_fixed_scale_and_angle_are_reported_exactly():
    match = make_recognizer(hook=HOOK).recognize(render_scene((HOOK, Pose(150, 110, 26, 1.02))), scale=1, angle=25)
    assert_pose(match, Pose(150, 110, 25, 1), position_tolerance=0.5)
    assert (match.scale, match.angle) == pytest.approx((1, 25), abs=1e-6)


def test_lesson_of_12_pixels_is_found():
    image = np.full((90, 120), 40, np.uint8)
    image[40:52, 60:63] = image[49:52, 60:70] = 220
    recognizer = foveate.Recognizer()
    recognizer.teach("corner", image[36:56, 56:74], origin=(0, 0))
    (match,) = recognizer.find(image, scale=1)
    assert (match.x, match.y) == pytest.approx((56, 36), abs=0.2)


def test_bright_lamp_does_not_hide_dim_object():
    scene = render_scene((HOOK, POSES[0])).astype(np.float32)
    scene[150:190, 230:270] = 50_000
    assert_poses(make_recognizer(hook=HOOK).find(scene), POSES[0])


def test_pattern_of_parallel_stripes_can_be_taught():
    columns = np.repeat([30, 220, 30, 220, 30, 220, 30, 220, 30], [12, 20, 9, 14, 25, 11, 16, 22, 11])
    image = np.tile(columns, (140, 1)).astype(np.uint8)
    recognizer = foveate.Recognizer()
    recognizer.teach("traces", image, origin=(70, 70))
    assert recognizer.recognize(np.roll(image, 3, axis=1), scale=1, angle=0).x == pytest.approx(73, abs=0.1)
