"""Masked, non-finite and extreme pixels hide no object and move no pose."""

import foveate
import numpy as np
import pytest
from support.pose_assertions import assert_poses
from support.synthetic_shapes import HOOK, Pose, make_lesson, make_recognizer, render_scene

POSES = Pose(80.4, 110.7, -62, 1.2), Pose(220.2, 100.5, 25, 1)
SCENE = render_scene(*[(HOOK, pose) for pose in POSES])
NOISY_SCENE = SCENE + np.random.default_rng(0).normal(0, 2, SCENE.shape)
CORNERS = [(0, 0), (299, 0), (299, 219), (0, 219)]
SEARCH_KEYWORDS = [
    {},
    {"roi": (10, 20, 280, 190)},
    {"fit": "affine"},
    {"plane": foveate.Plane.from_points(CORNERS, CORNERS, image_size=(300, 220))},
]


def find_poses(recognizer, image, **keywords):
    return np.array(sorted((match.x, match.y, match.angle) for match in recognizer.find(image, **keywords)))


@pytest.mark.parametrize("keywords", SEARCH_KEYWORDS, ids=lambda keywords: "".join(keywords))
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, -99999, 1e30, np.finfo(float).max])
def test_extreme_pixels_change_no_pose(hook_recognizer, value, keywords):
    image = NOISY_SCENE.copy()
    image[25, 25] = image[175:] = value
    expected = find_poses(hook_recognizer, NOISY_SCENE, **keywords)
    assert len(expected) == 2
    assert find_poses(hook_recognizer, image, **keywords) == pytest.approx(expected, abs=0.1)


def test_outliers_of_both_signs_and_of_different_magnitudes_hide_no_object(hook_recognizer):
    image = NOISY_SCENE.copy()
    image[5, 5:9] = np.finfo(float).min, np.finfo(float).max, 1e20, -1e9
    assert_poses(hook_recognizer.find(image), *POSES)


@pytest.mark.parametrize("search", ["fast", "exhaustive"])
def test_lamp_with_soft_edge_hides_no_object(hook_recognizer, search):
    rows, columns = np.indices(SCENE.shape)
    lamp = 60000 * np.clip((20 - np.hypot(columns - 150, rows - 190)) / 5, 0, 1)
    assert_poses(hook_recognizer.find((NOISY_SCENE + 1000 + lamp).astype(np.uint16), search=search), *POSES)


@pytest.mark.parametrize("keywords", SEARCH_KEYWORDS, ids=lambda keywords: "".join(keywords))
@pytest.mark.parametrize("channel_count", [1, 3])
def test_search_mask_excludes_object_and_its_border_is_no_edge(hook_recognizer, channel_count, keywords):
    mask = np.ones(SCENE.shape, bool)
    mask[:, 160:] = mask[108:113] = False
    image = np.dstack([SCENE] * channel_count)
    image[108:113] = 255
    (match,) = hook_recognizer.find(image, mask=mask, **keywords)
    assert (match.x, match.y) == pytest.approx(POSES[0][:2], abs=0.3)
    assert match.correlation > 0.97


def test_search_with_empty_mask_finds_nothing(hook_recognizer):
    assert hook_recognizer.find(SCENE, mask=np.zeros(SCENE.shape, bool)) == []


def test_image_of_nan_is_rejected(hook_recognizer):
    with pytest.raises(ValueError, match="NaN"):
        hook_recognizer.find(np.full((50, 50), np.nan))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_nearly_opaque_alpha_is_ignored(hook_recognizer, dtype):
    alpha = np.full(SCENE.shape, 254)
    alpha[0] = 255
    assert_poses(hook_recognizer.find(np.dstack([SCENE, SCENE, SCENE, alpha]).astype(dtype)), *POSES)


@pytest.mark.parametrize("value", [np.nan, np.inf, 3000, 1e30])
def test_extreme_pixel_in_lesson_changes_neither_origin_nor_pose(value):
    clean_image = make_lesson(HOOK)["image"].astype(np.float32)
    image = clean_image.copy()
    image[3, 3] = value
    expected, actual = make_recognizer(), make_recognizer()
    expected.teach("hook", clean_image)
    actual.teach("hook", image)
    assert find_poses(actual, SCENE) == pytest.approx(find_poses(expected, SCENE), abs=0.05)
    assert actual.find(SCENE)[0].correlation > 0.97
