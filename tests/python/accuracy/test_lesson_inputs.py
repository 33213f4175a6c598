"""Lesson images of different sizes, crops, masks and contents, checked against ground-truth poses."""

import foveate
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, map_coordinates
from support.pose_assertions import assert_pose, assert_poses
from support.synthetic_shapes import (
    HOOK,
    LEVER,
    RAIL,
    Pose,
    make_lesson,
    make_recognizer,
    render_coverage,
    render_scene,
)

POSE = Pose(158.7, 114.2, -62, 1.2)
SCENE = render_scene((HOOK, POSE))


def teach_single_lesson(image, **keywords):
    """Return a new recognizer with `image` as its only lesson."""
    recognizer = foveate.Recognizer()
    recognizer.teach("part", image, **keywords)
    return recognizer


@pytest.mark.parametrize("angle", [0, 35, -110, 160])
def test_find_matches_lesson_of_16_pixels(angle):
    recognizer = teach_single_lesson(**make_lesson(HOOK, 22, 1 / 3))
    matches = recognizer.find(render_scene((HOOK, POSE._replace(angle=angle, scale=1 / 3))))
    assert_poses(matches, POSE._replace(angle=angle, scale=1), position_tolerance=0.5, angle_tolerance=2)


def test_find_matches_lesson_of_3000_pixels():
    half_size_mask = render_coverage(HOOK, Pose(799.5, 799.5, 0, 31), 1600, 1600) > 0.5
    recognizer = teach_single_lesson(np.kron(half_size_mask, np.ones((2, 2), bool)), origin=(1599.5, 1599.5))
    matches = recognizer.find(render_scene((HOOK, Pose(300, 310, 20, 8)), size=(620, 600)), scale=(0.1, 1))
    assert_poses(matches, Pose(300, 310, 20, 8 / 62), position_tolerance=0.5)


def test_find_matches_lesson_larger_than_image():
    matches = teach_single_lesson(**make_lesson(HOOK, 420, 5)).find(render_scene((HOOK, POSE._replace(scale=2.5))))
    assert_poses(matches, POSE._replace(scale=0.5))


@pytest.mark.parametrize("margin", [0, 1, 3, 400])
def test_find_matches_lesson_with_any_margin(margin):
    size, origin = (48 + 2 * margin, 40 + 2 * margin), (23.5 + margin, 19.5 + margin)
    recognizer = teach_single_lesson(render_scene((HOOK, Pose(*origin)), size=size), origin=origin)
    assert_poses(recognizer.find(SCENE), POSE, position_tolerance=0.4, angle_tolerance=0.5)


@pytest.mark.parametrize("is_dark", [False, True])
@pytest.mark.parametrize("margin", [0, 1])
def test_find_keeps_subpixel_accuracy_when_lesson_is_cropped_through_blurred_edges(margin, is_dark):
    def simulate_camera(image):
        return gaussian_filter(np.float32(~image if is_dark else image), 0.8)

    uncropped_image = simulate_camera(make_lesson(HOOK, 100)["image"])
    cropped_image = uncropped_image[30 - margin : 70 + margin, 26 - margin : 74 + margin]
    recognizer = teach_single_lesson(cropped_image, origin=(23.5 + margin, 19.5 + margin))
    assert_poses(recognizer.find(simulate_camera(SCENE)), POSE, position_tolerance=0.05, angle_tolerance=0.1)


def test_teach_extracts_no_edge_where_crop_intersects_foreground():
    lesson = make_lesson(HOOK, 100)
    match = teach_single_lesson(lesson["image"][:, :64], origin=lesson["origin"]).recognize(SCENE)
    assert_pose(match, POSE)
    assert match.coverage > 0.98


def test_teach_default_origin_is_independent_of_crop():
    image = render_scene((HOOK, Pose(70, 150)))
    uncropped_match = teach_single_lesson(image).recognize(SCENE)
    cropped_match = teach_single_lesson(image[120:190, 35:100]).recognize(SCENE)
    assert (uncropped_match.x, uncropped_match.y) == pytest.approx((cropped_match.x, cropped_match.y), abs=0.2)


def test_find_matches_texture_patch_without_silhouette():
    texture = gaussian_filter(np.random.default_rng(3).normal(size=(400, 400)), 3)
    z = (np.arange(300) - POSE.x + 1j * (np.arange(220)[:, None] - POSE.y)) * np.exp(1j * np.radians(POSE.angle))
    scene = map_coordinates(texture, [200 + z.imag / POSE.scale, 200 + z.real / POSE.scale])
    assert_poses(teach_single_lesson(texture, roi=(155, 155, 91, 91), origin=(200, 200)).find(scene), POSE)


@pytest.mark.parametrize(
    ("image", "pattern"),
    [
        (np.full((70, 70), 90, np.uint8), "no edge"),
        (np.random.default_rng(0).normal(100, 3, (70, 70)), "noise"),
        (np.indices((70, 70))[0] > 30, "only parallel edges"),
        (np.pad([[255]], 30), "few pixels"),
    ],
    ids=["uniform", "noise", "one straight edge", "one pixel"],
)
def test_teach_rejects_degenerate_image_and_states_cause(image, pattern):
    recognizer = make_recognizer(hook=HOOK)
    with pytest.raises(ValueError, match=pattern):
        recognizer.teach("part", image)
    assert recognizer.labels == ["hook"]


def test_teach_ignores_masked_pixels_and_mask_border():
    lesson, mask = make_lesson(HOOK), np.ones((80, 80), bool)
    lesson["image"][12:34, 52:75] = np.random.default_rng(0).integers(0, 256, (22, 23))
    mask[10:36, 50:77] = False  # covers the noise, which replaces the end of the hook's long arm
    matches = teach_single_lesson(**lesson, mask=mask).find(SCENE)
    assert_poses(matches, POSE)
    assert matches[0].coverage > 0.95


@pytest.mark.parametrize("background", [20, 250])
def test_find_matches_alpha_masked_lesson_on_dark_and_bright_background(background):
    alpha = np.rint(255 * render_coverage(HOOK, Pose(39.5, 39.5), 80, 80))
    rgb = np.where(alpha[..., None] > 0, 130, np.random.default_rng(0).integers(0, 256, (80, 80, 3)))
    recognizer = teach_single_lesson(np.dstack([rgb, alpha]).astype(np.uint8), origin=(39.5, 39.5))
    assert_poses(recognizer.find(render_scene((HOOK, POSE), background=background, foreground=130)), POSE)


def test_roi_and_origin_use_full_image_coordinates():
    lesson_image = render_scene((HOOK, Pose(200, 60)), (LEVER, Pose(120, 70)))
    recognizer = teach_single_lesson(lesson_image, roi=(165, 25, 75, 70), origin=(224, 40))  # the tip of the long arm
    tip_position = complex(POSE.x, POSE.y) + (24 - 20j) * POSE.scale * np.exp(-1j * np.radians(POSE.angle))
    matches = recognizer.find(SCENE, roi=(101, 53, 130, 125))
    assert_poses(matches, POSE._replace(x=tip_position.real, y=tip_position.imag))
    assert matches[0].matrix @ (200, 60, 1) == pytest.approx(POSE[:2], abs=0.2)


@pytest.mark.parametrize("speck_radius", [1, 2])
def test_speck_beside_object_is_not_learned(speck_radius):
    clean_image = make_lesson(HOOK, 200, 2)["image"]
    rows, columns = np.indices(clean_image.shape)
    image = np.where(np.hypot(columns - 30, rows - 15) <= speck_radius, clean_image.max(), clean_image)
    expected, actual = (teach_single_lesson(lesson).lessons[0] for lesson in (clean_image, image))
    assert actual.origin == pytest.approx(expected.origin, abs=0.1)
    assert actual.corners == pytest.approx(expected.corners, abs=0.1)


@pytest.mark.parametrize("seed", range(4))
def test_fine_texture_is_not_rejected_as_noise(seed):
    texture = gaussian_filter(np.random.default_rng(seed).normal(0, 1, (120, 120)), 0.55)
    match = teach_single_lesson(texture, roi=(40, 50, 40, 30), origin=(60, 60)).recognize(texture, scale=1, angle=0)
    assert (match.x, match.y) == pytest.approx((60, 60), abs=0.25)


@pytest.mark.parametrize("angle", [0, 35, -110])
def test_find_matches_lesson_of_10_pixels(angle):
    recognizer = teach_single_lesson(**make_lesson(RAIL, 16, 0.21))
    matches = recognizer.find(render_scene((RAIL, POSE._replace(angle=angle, scale=0.21))), scale=(0.8, 1.25))
    assert_poses(matches, POSE._replace(angle=angle, scale=1), position_tolerance=0.5, angle_tolerance=4)


@pytest.mark.parametrize("roi", [(100, 82, 40, 30), (171, 105, 24, 40), (135, 120, 50, 16)])
def test_exact_copy_of_crop_with_edges_at_its_border_has_exact_pose_and_full_score(roi):
    texture = gaussian_filter(np.random.default_rng(0).normal(0, 15, SCENE.shape), 2)
    image = (gaussian_filter(SCENE.astype(float), 0.7) + texture).round().astype(np.uint8)
    match = teach_single_lesson(image, roi=roi, origin=roi[:2]).find(image)[0]
    assert (match.x, match.y) == pytest.approx(roi[:2], abs=0.1)
    assert min(match.score, match.coverage, match.correlation) > 0.95


def test_background_within_slightly_large_mask_is_not_learned():
    background = 100 + gaussian_filter(np.random.default_rng(0).normal(0, 200, (120, 120)), 1.5)
    distance = np.hypot(*(np.indices((120, 120)) - 59.5))
    image = background + (230 - background) * np.clip(40.5 - distance, 0, 1)
    edge_points = teach_single_lesson(image, mask=distance < 43).lessons[0].edge_points
    assert np.mean(np.hypot(*(edge_points - 59.5).T) > 41) < 0.05


def test_teach_warns_about_shade_of_any_earlier_label():
    """A gain changes no result, so brown equals orange."""
    colors = {"orange": (240, 140, 40), "green": (60, 200, 60), "blue": (60, 90, 240), "purple": (200, 40, 220)}
    coverage = render_coverage(HOOK, Pose(39.5, 39.5), 80, 80)[..., None]
    recognizer = foveate.Recognizer()
    for label, color in colors.items():
        recognizer.teach(label, coverage * color)
    with pytest.warns(foveate.LookAlikeWarning, match="orange"):
        recognizer.teach("brown", coverage * (120, 70, 20))
