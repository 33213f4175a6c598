"""Changing labels and views after teaching."""

import pickle

import foveate
import numpy as np
import pytest
from support.pose_assertions import assert_pose
from support.synthetic_shapes import HOOK, LEVER, Pose, make_lesson, render_scene

HOOK_POSE = Pose(120, 100, 40, 1)
SCENE = render_scene((HOOK, HOOK_POSE))


@pytest.fixture
def recognizer():
    recognizer = foveate.Recognizer(threads=1)
    recognizer.teach("part", **make_lesson(LEVER), scale=(0.5, 2), min_score=0.5)
    recognizer.teach("part", **make_lesson(HOOK))
    recognizer.teach_outline("shim", [[(0, 0), (12, 0), (0, 5)]])
    return recognizer


def list_views(recognizer):
    return [(lesson.label, lesson.view) for lesson in pickle.loads(pickle.dumps(recognizer)).lessons]


def test_update_label_changes_and_clears_only_passed_limits(recognizer):
    recognizer.update_label("part", angle=(90, 180), scale=None)
    assert [lesson.limits for lesson in recognizer.lessons[:2]] == [{"angle": (90, 180), "min_score": 0.5}] * 2
    assert recognizer.find(SCENE) == []
    recognizer.update_label("part", angle=None)
    assert_pose(recognizer.recognize(SCENE), HOOK_POSE)


def test_cleared_polarity_of_drawing_is_its_default(recognizer):
    recognizer.update_label("shim", polarity=None)
    assert recognizer.lessons[2].limits == {"polarity": "either"}


def test_forget_view_renumbers_later_views_and_keeps_limits(recognizer):
    match = recognizer.recognize(SCENE)
    recognizer.forget("part", view=0)
    assert list_views(recognizer) == [("part", 0), ("shim", 0)]
    assert recognizer.lessons[0].limits == {"scale": (0.5, 2), "min_score": 0.5}
    assert np.allclose(recognizer.recognize(SCENE).edge_points, match.edge_points, atol=0.05)
    recognizer.forget("part", view=0)
    assert recognizer.labels == ["shim"]


def test_rename_label_keeps_order_limits_and_poses(recognizer):
    recognizer.rename_label("part", "arm")
    assert list_views(recognizer) == [("arm", 0), ("arm", 1), ("shim", 0)]
    assert recognizer.lessons[1].limits == {"scale": (0.5, 2), "min_score": 0.5}
    assert_pose(recognizer.recognize(SCENE, labels="arm"), HOOK_POSE)


def test_update_lesson_changes_and_clears_only_passed_settings(recognizer):
    recognizer.update_lesson("part", 1, origin=(10, 20), reference_angle=90)
    recognizer.update_lesson("part", 1, height=3)
    match = recognizer.recognize(SCENE)
    assert (match.x, match.y, match.angle) == pytest.approx((*match.transform((10, 20)), 130), abs=0.2)
    assert (recognizer.lessons[0].reference_angle, recognizer.lessons[1].object_height) == (0, 3)

    recognizer.update_lesson("part", 1, origin=None, reference_angle=None, height=None)
    recognizer.teach("reference", make_lesson(HOOK)["image"][:, ::-1])
    cleared, reference = recognizer.lessons[1], recognizer.lessons[3]
    assert cleared.origin == pytest.approx((79 - reference.origin[0], reference.origin[1]), abs=0.3)
    assert (cleared.reference_angle, cleared.object_height) == (0, 0)


def test_named_view_replaces_view_with_its_name_or_its_pixels():
    recognizer = foveate.Recognizer(threads=1)
    assert recognizer.teach("part", **make_lesson(LEVER), view_name="a") == 0
    (replaced,) = recognizer.lessons
    assert recognizer.teach("part", **make_lesson(HOOK), view_name="a", reference_angle=10) == 0
    assert recognizer.teach("part", make_lesson(HOOK)["image"], view_name="b") == 0
    (lesson,) = recognizer.lessons
    assert (lesson.view_name, lesson.origin, lesson.reference_angle) == ("b", make_lesson(HOOK)["origin"], 10)
    assert not np.array_equal(replaced.edge_points, lesson.edge_points)
    assert recognizer.teach("part", **make_lesson(HOOK)) == 1


@pytest.mark.parametrize(
    ("method_name", "arguments", "keywords", "pattern"),
    [
        ("forget", ("part", 2), {}, "no view 2"),
        ("update_label", ("typo",), {"scale": 1}, "typo"),
        ("update_label", ("part",), {"scale": None, "min_score": 2}, "min_score"),
        ("rename_label", ("part", "shim"), {}, "already exists"),
        ("rename_label", ("part", ""), {}, "empty"),
        ("update_lesson", ("part", -1), {"origin": (0, 0)}, "no view -1"),
        ("update_lesson", ("part", 0), {"origin": (0, 0), "symmetry": -2}, "symmetry"),
    ],
)
def test_invalid_edit_raises_and_changes_nothing(recognizer, method_name, arguments, keywords, pattern):
    original = pickle.dumps(recognizer)
    with pytest.raises(ValueError, match=pattern):
        getattr(recognizer, method_name)(*arguments, **keywords)
    assert pickle.dumps(recognizer) == original
