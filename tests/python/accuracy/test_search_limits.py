"""The keywords, label limits and lesson set that select among the objects in a scene."""

import foveate
import numpy as np
import pytest
from support.camera_simulation import render_smooth_noise
from support.pose_assertions import LOOSE_TOLERANCES, assert_pose, assert_poses
from support.synthetic_shapes import (
    HOOK,
    LEVER,
    Pose,
    make_disk,
    make_lesson,
    make_recognizer,
    make_rectangle,
    mirror_shape,
    render_scene,
    subtract_shapes,
)

POSES = [Pose(60, 110, -174, 1), Pose(150, 110, 10, 0.7), Pose(240, 110, 100, 1.3)]
SCENE = render_scene((HOOK, POSES[0]), (HOOK, POSES[1]), (LEVER, POSES[2]))


@pytest.fixture(scope="module")
def recognizer():
    return make_recognizer(hook=HOOK, lever=LEVER)


@pytest.mark.parametrize(
    ("keywords", "expected_indices"),
    [
        ({}, [0, 1, 2]),
        ({"angle": (170, 190)}, [0]),
        ({"angle": (0, 120)}, [1, 2]),
        ({"scale": (0.9, 2)}, [0, 2]),
        ({"scale": (1, 1)}, [0]),
        ({"labels": ["lever"]}, [2]),
        ({"labels": []}, []),
        ({"roi": (110, 0, 400, 220)}, [1, 2]),
        ({"max_matches": 0}, []),
        ({"timeout": 600}, [0, 1, 2]),
    ],
)
def test_find_returns_only_objects_within_limits(recognizer, keywords, expected_indices):
    assert_poses(recognizer.find(SCENE, **keywords), *(POSES[index] for index in expected_indices))


def test_find_reports_fixed_scale_and_angle_exactly(recognizer):
    (match,) = recognizer.find(SCENE, scale=(0.7, 0.7), angle=(10, 10))
    assert (match.scale, match.angle) == (0.7, 10)


def test_find_with_max_matches_keeps_highest_scores(recognizer):
    scene = SCENE.copy()
    scene[:, :47] = 120  # occludes part of the object at POSES[0]
    assert_poses(recognizer.find(scene), *POSES, **LOOSE_TOLERANCES)
    assert_poses(recognizer.find(scene, max_matches=2), *POSES[1:])


def test_find_lets_unrequested_label_suppress_requested_label():
    recognizer = make_recognizer(lever=LEVER, notched=subtract_shapes(LEVER, make_rectangle(4, 10, 1, 9)))
    assert not recognizer.find(SCENE, labels="notched")


def test_find_applies_label_limits_unless_keyword_overrides_them():
    recognizer = make_recognizer(lever=LEVER)
    recognizer.teach("hook", **make_lesson(HOOK), angle=(-20, 20))
    assert_poses(recognizer.find(SCENE), *POSES[1:])
    assert_poses(recognizer.find(SCENE, angle=(-180, 180)), *POSES)


def test_find_applies_mirror_and_scale_limits_per_label_in_noise_and_clutter():
    recognizer = foveate.Recognizer()
    recognizer.teach("hook", **make_lesson(HOOK), mirror=True)
    recognizer.teach("lever", **make_lesson(LEVER), scale=(0.9, 1.1))
    scene = render_scene(
        (mirror_shape(HOOK), Pose(60, 60, 30)),
        (HOOK, Pose(230, 60, -70)),
        (LEVER, Pose(70, 160, 10)),
        (LEVER, Pose(210, 160, 10, 1.4)),
        background=50 + 20 * render_smooth_noise(seed=4),
    )
    matches = recognizer.find(scene + np.random.default_rng(0).normal(0, 6, scene.shape))
    expected = [(60, "hook", True), (70, "lever", False), (230, "hook", False)]
    assert sorted((round(match.x), match.label, match.mirrored) for match in matches) == expected


def test_find_succeeds_after_timeout(recognizer):
    with pytest.raises(TimeoutError):
        recognizer.find(SCENE, timeout=0)
    assert_poses(recognizer.find(SCENE), *POSES)


def test_find_after_forget_equals_find_without_that_lesson():
    recognizer = make_recognizer(hook=HOOK, lever=LEVER)
    recognizer.find(SCENE)  # builds the search index while both lessons exist
    recognizer.forget("hook")
    matches, expected_matches = recognizer.find(SCENE), make_recognizer(lever=LEVER).find(SCENE)
    assert [match.to_dict() for match in matches] == [match.to_dict() for match in expected_matches]
    assert_poses(matches, POSES[2])


def test_recognize_with_zero_min_score_returns_best_candidate_with_low_coverage(recognizer):
    pose = Pose(158.7, 114.2, -62, 1.2)
    scene = render_scene((subtract_shapes(HOOK, make_rectangle(0, 30, -30, 0), make_disk(6, -18 + 15j)), pose))
    assert recognizer.recognize(scene, min_score=0.95) is None
    match = recognizer.recognize(scene, min_score=0)
    assert match.label == "hook"
    assert match.coverage < 0.8
    assert_pose(match, pose, position_tolerance=1, angle_tolerance=2)


def test_find_reports_view_index_and_no_runner_up_for_single_label():
    recognizer = make_recognizer(part=HOOK)
    assert recognizer.teach("part", **make_lesson(LEVER)) == 1
    matches = sorted(recognizer.find(SCENE), key=lambda match: match.x)
    assert [(match.view, match.runner_up) for match in matches] == [(0, None), (0, None), (1, None)]
