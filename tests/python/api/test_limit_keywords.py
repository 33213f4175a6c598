"""The values that the limit, mask and lesson keywords accept, and where they are stored."""

import pickle

import foveate
import numpy as np
import pytest
from support.synthetic_shapes import HOOK, LEVER, Pose, make_lesson, render_scene

SCENE = render_scene((HOOK, Pose(120, 100, 90, 1)))


def teach_hook(**keywords):
    recognizer = foveate.Recognizer(threads=1)
    recognizer.teach("hook", **make_lesson(HOOK) | keywords)
    return recognizer


def test_label_stores_each_limit_that_is_set():
    limits = {"angle_period": 90, "min_coverage": 0.5, "max_clutter": 0.25, "min_correlation": -0.5}
    recognizer = pickle.loads(pickle.dumps(teach_hook(scale=1, angle=np.float32(0), **limits)))
    assert recognizer.lessons[0].limits == {"scale": (1, 1), "angle": (0, 0), **limits}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("angle_period", period) for period in (0, 100, 720, -90, np.nan)],
        *[("min_coverage", 1.5), ("max_clutter", -0.1), ("min_correlation", -2), ("scale", 0), ("angle", np.inf)],
        *[("search", "slow"), ("mask", np.ones((3, 3)))],
    ],
)
def test_search_rejects_invalid_value(name, value):
    with pytest.raises(ValueError, match=name):
        teach_hook().find(SCENE, **{name: value})


@pytest.mark.parametrize(
    ("name", "value"),
    [("symmetry", -1), ("reference_angle", np.nan), ("height", np.inf), ("orientation_roi", (70, 70, 20, 20))],
)
def test_teach_rejects_invalid_value(name, value):
    with pytest.raises(ValueError, match=name):
        teach_hook(**{name: value})


def test_fixed_angle_repeats_with_angle_period():
    assert teach_hook().find(SCENE, angle=0) == []
    (match,) = teach_hook().find(SCENE, scale=1, angle=0, angle_period=90)
    assert (match.angle, match.scale) == (90, 1)


def test_lesson_keywords_are_saved():
    recognizer = teach_hook(reference_angle=30, orientation_roi=(10, 20, 30, 40), height=12.5)
    (lesson,) = pickle.loads(pickle.dumps(recognizer)).lessons
    assert (lesson.reference_angle, lesson.orientation_roi, lesson.object_height) == (30, (10, 20, 30, 40), 12.5)


@pytest.mark.parametrize("form", ["white_on_transparent", "black_on_transparent", "masked_array", "both"])
def test_each_form_of_mask_teaches_same_edges(form):
    image, is_valid = make_lesson(HOOK)["image"], np.tri(80, k=20, dtype=bool)
    alpha = 255 * is_valid.astype(np.uint8)
    is_left = np.indices(image.shape)[1] < 50
    keywords = {
        "white_on_transparent": {"mask": np.dstack([np.full_like(alpha, 255), alpha])},
        "black_on_transparent": {"mask": np.dstack([np.zeros_like(alpha), alpha])},
        "masked_array": {"image": np.ma.masked_array(image, ~is_valid)},
        "both": {"image": np.ma.masked_array(image, ~is_valid & is_left), "mask": is_valid | is_left},
    }[form]
    expected = teach_hook(mask=is_valid).lessons[0].edge_points
    assert not np.array_equal(teach_hook().lessons[0].edge_points, expected)
    assert np.array_equal(teach_hook(**keywords).lessons[0].edge_points, expected)


def test_lesson_keeps_its_edge_points_after_forget_and_pickling():
    recognizer = teach_hook()
    (lesson,), (match,) = recognizer.lessons, recognizer.find(SCENE)
    recognizer.forget("hook")
    assert len(lesson.edge_points) > 50
    assert np.allclose(match.transform(pickle.loads(pickle.dumps(lesson)).edge_points), match.edge_points)


@pytest.mark.parametrize(("low", "high"), [(9.5, 29.5), (9.45, 29.55), (10, 29), (10.2, 28.8)])
def test_box_has_pixels_that_corners_overlap(low, high):
    corners = np.array([(low, low - 20), (high, low - 20), (high, high - 20), (low, high - 20)])
    assert foveate.Match("part", 0, *[0] * 11, np.eye(2, 3), corners).box == (10, -10, 20, 20)


def test_match_pickled_without_newer_fields_has_their_defaults():
    (match,) = teach_hook().find(SCENE)
    for name in ("correlation", "occlusion", "alternative_pose", "_lesson_checksum"):
        del vars(match)[name]
    restored = pickle.loads(pickle.dumps(match))
    assert (restored.correlation, restored.occlusion, restored.alternative_pose) == (0, 0, None)
    assert teach_hook().reconstruct(restored).shape == (80, 80)


def test_match_of_replaced_lesson_is_rejected():
    recognizer = teach_hook()
    (match,) = recognizer.find(SCENE)
    recognizer.forget("hook")
    recognizer.teach("hook", **make_lesson(LEVER))
    with pytest.raises(ValueError, match="replaced"):
        recognizer.reconstruct(match)
