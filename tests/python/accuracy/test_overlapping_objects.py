"""Taught objects that are adjacent or overlap."""

import numpy as np
import pytest
from support.pose_assertions import assert_poses
from support.synthetic_shapes import (
    HOOK,
    RAIL,
    Pose,
    make_disk,
    make_recognizer,
    make_rectangle,
    render_scene,
    subtract_shapes,
)


@pytest.mark.parametrize(
    ("shape", "lesson_side", "poses"),
    [
        (make_rectangle(-48, 48, -4, 4), 120, [Pose(130 + 9 * i, 95 + 13 * i, 35) for i in range(3)]),
        (RAIL, 80, [Pose(140, 100), Pose(156, 116)]),
    ],
    ids=["parallel bars", "nested rails"],
)
def test_find_reports_all_objects_whose_bounding_boxes_overlap(shape, lesson_side, poses):
    scene = render_scene(*((shape, pose) for pose in poses))
    assert_poses(make_recognizer(lesson_side, part=shape).find(scene), *poses)


@pytest.mark.parametrize("gap", [4, 8])
def test_find_reports_all_closely_spaced_objects_of_equal_intensity(gap):
    square = make_rectangle(-8, 8, -8, 8)
    poses = [Pose(30 + (16 + gap) * column, 30 + (16 + gap) * row) for column, row in np.ndindex(4, 4)]
    assert len(make_recognizer(32, square=square).find(render_scene(*((square, pose) for pose in poses)))) == 16


def test_find_scores_overlapped_object_higher_when_both_objects_are_taught(hook_recognizer):
    clip = subtract_shapes(make_disk(30), make_disk(21, 3), make_rectangle(10, 40, -11, 11))
    clip_pose, hook_pose = Pose(120, 110, 0, 1.6), Pose(110, 130, 60, 1.4)
    scene = render_scene((clip, clip_pose), (HOOK, hook_pose))
    matches = make_recognizer(clip=clip, hook=HOOK).find(scene)
    assert_poses(matches, clip_pose, hook_pose, position_tolerance=0.3, angle_tolerance=0.5)
    score_without_clip_lesson = hook_recognizer.recognize(scene, min_score=0.1).score
    assert next(match.score for match in matches if match.label == "hook") > score_without_clip_lesson + 0.05
