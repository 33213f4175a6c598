"""Objects that are partly occluded or outside the image."""

import pytest
from support.pose_assertions import LOOSE_TOLERANCES, assert_poses
from support.synthetic_shapes import HOOK, Pose, make_disk, make_rectangle, render_coverage, render_scene

POSE = Pose(141.3, 103.8, 27, 1.15)


@pytest.mark.parametrize("occluder_intensity", [0, 120, 255])
@pytest.mark.parametrize(
    "occluder",
    [make_rectangle(-40, 40, -5, 6), make_rectangle(10, 40, -40, 40), make_disk(15, -20 + 16j)],
    ids=["middle", "side", "corner"],
)
def test_find_detects_occluded_object_and_reports_reduced_coverage(hook_recognizer, occluder, occluder_intensity):
    occlusion = render_coverage(occluder, POSE, 300, 220)
    matches = hook_recognizer.find(render_scene((HOOK, POSE)) * (1 - occlusion) + occluder_intensity * occlusion)
    assert_poses(matches, POSE, **LOOSE_TOLERANCES)
    assert 0.5 < matches[0].coverage < 0.95


@pytest.mark.parametrize("pose", [Pose(150, 207), Pose(287, 100), Pose(12, 100, 180), Pose(150, 14, 70)])
def test_find_detects_object_truncated_by_image_border(hook_recognizer, pose):
    assert_poses(hook_recognizer.find(render_scene((HOOK, pose))), pose, **LOOSE_TOLERANCES)
