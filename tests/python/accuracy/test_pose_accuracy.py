"""Pose accuracy over positions, angles, scales, image conditions and pixel formats."""

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter
from support.camera_simulation import render_checkerboard
from support.pose_assertions import LOOSE_TOLERANCES, assert_pose, assert_poses, compute_position_error
from support.synthetic_shapes import (
    BACKGROUND_INTENSITY,
    HOOK,
    Pose,
    generate_random_poses,
    make_disk,
    make_recognizer,
    make_rectangle,
    mirror_shape,
    render_scene,
)

POSE = Pose(141.3, 103.8, 27, 1.15)
SCENE = render_scene((HOOK, POSE))


def test_find_uses_integer_pixel_centers_and_counterclockwise_angles(hook_recognizer):
    scene = render_scene((HOOK, Pose(100.5, 70.5)))
    assert_poses(hook_recognizer.find(scene), Pose(100.5, 70.5), position_tolerance=0.03)
    assert_poses(hook_recognizer.find(np.rot90(scene)), Pose(70.5, 198.5, 90), position_tolerance=0.03)
    assert_poses(hook_recognizer.find(np.rot90(scene, 2)), Pose(198.5, 148.5, 180), position_tolerance=0.03)


@pytest.mark.parametrize("angle", [0.15, -0.15, 45, 90, -135, 179.85, -179.85, 180])
def test_find_returns_accurate_angle_at_octant_boundaries_and_wraparound(hook_recognizer, angle):
    pose = POSE._replace(angle=angle)
    assert_poses(hook_recognizer.find(render_scene((HOOK, pose))), pose, angle_tolerance=0.12)


@pytest.mark.parametrize("scale", [0.41, 0.5, 0.71, 1.41, 2, 2.45])
def test_find_returns_accurate_pose_over_default_scale_range(hook_recognizer, scale):
    pose = POSE._replace(scale=scale)
    assert_poses(hook_recognizer.find(render_scene((HOOK, pose))), pose, angle_tolerance=0.5)


def test_find_tracks_subpixel_pose_changes_without_quantization(hook_recognizer):
    for fraction in np.linspace(0, 1, 21):
        pose = Pose(140 + fraction, 100 + 2 * fraction, 40 + 11 * fraction, 1.3 + 0.25 * fraction)
        matches = hook_recognizer.find(render_scene((HOOK, pose)))
        assert_poses(matches, pose, position_tolerance=0.1, angle_tolerance=0.15)


def test_recognize_returns_repeatable_pose_for_static_object_in_noise(hook_recognizer):
    rng = np.random.default_rng(5)
    matches = [hook_recognizer.recognize(SCENE + rng.normal(0, 2, SCENE.shape)) for _ in range(20)]
    assert np.std([(match.x, match.y, match.angle) for match in matches], axis=0).max() < 0.03


def test_recognize_position_error_in_noise_is_near_cramer_rao_bound(hook_recognizer):
    rng, noise_stddev = np.random.default_rng(0), 30
    squared_errors, variance_bounds = [], []
    for pose in generate_random_poses(150, 1, 1.2):
        noiseless_scene = gaussian_filter(render_scene((HOOK, pose), size=(220, 220)).astype(np.float32), 0.7)
        match = hook_recognizer.recognize(noiseless_scene + rng.normal(0, noise_stddev, noiseless_scene.shape))
        squared_errors.append(compute_position_error(match, pose) ** 2)
        # The bound for estimating only the translation, summed over x and y.
        variance_bounds.append(sum(noise_stddev**2 / (gradient**2).sum() for gradient in np.gradient(noiseless_scene)))
    assert np.mean(squared_errors) < 1.2 * np.mean(variance_bounds)


def test_recognize_scores_exact_copy_near_one(hook_recognizer):
    assert hook_recognizer.recognize(SCENE).score > 0.97


def test_find_detects_blurred_object(hook_recognizer):
    assert_poses(hook_recognizer.find(gaussian_filter(SCENE, 2)), POSE, **LOOSE_TOLERANCES)


def test_find_with_polarity_either_accepts_normal_and_inverted_contrast(hook_recognizer):
    assert_poses(hook_recognizer.find(~SCENE, polarity="either"), POSE)
    assert_poses(hook_recognizer.find(SCENE, polarity="either"), POSE)


def test_find_with_polarity_ignore_accepts_contrast_that_reverses_along_outline(hook_recognizer):
    scene = render_scene((HOOK, POSE), background=np.where(np.arange(300) < 140, 15, 240), foreground=125)
    assert_poses(hook_recognizer.find(scene, polarity="ignore"), POSE, **LOOSE_TOLERANCES)


def test_find_with_mirror_reports_which_object_is_mirrored(hook_recognizer):
    mirrored_pose, normal_pose = Pose(80, 100, 50), Pose(210, 120, -20)
    matches = hook_recognizer.find(render_scene((mirror_shape(HOOK), mirrored_pose), (HOOK, normal_pose)), mirror=True)
    assert_poses(matches, mirrored_pose, normal_pose)
    assert {round(match.x): match.mirrored for match in matches} == {80: True, 210: False}


@pytest.mark.parametrize("size", [(60, 52), (131, 257), (1013, 61), (769, 1025)])
def test_find_detects_object_in_corners_of_irregularly_sized_image(hook_recognizer, size):
    width, height = size
    for pose in (Pose(29.5, 25.5), Pose(width - 30.5, height - 26.5)):
        assert_poses(hook_recognizer.find(render_scene((HOOK, pose), size=size)), pose)


def test_find_detects_low_contrast_object_beside_high_contrast_texture(hook_recognizer):
    scene = render_scene((HOOK, POSE), size=(500, 220), background=100, foreground=108)
    scene[:, 260:] = 255 * render_checkerboard(240, 220, 13)
    assert_poses(hook_recognizer.find(scene), POSE, **LOOSE_TOLERANCES)


@pytest.mark.parametrize("pixel_index", [(20, 30), (100, 150)])
def test_find_detects_low_contrast_object_despite_hot_pixel(hook_recognizer, pixel_index):
    scene = SCENE.astype(np.uint16) + 500
    scene[pixel_index] = 65535
    assert_poses(hook_recognizer.find(scene), POSE, **LOOSE_TOLERANCES)


def test_find_detects_object_under_exponential_illumination_gradient(hook_recognizer):
    assert_poses(hook_recognizer.find(SCENE * np.exp(np.arange(300) / 70)), POSE, **LOOSE_TOLERANCES)


def test_find_reports_each_instance_once(hook_recognizer):
    poses = [Pose(62 + 105 * (i % 4), 60 + 105 * (i // 4), 31 * i - 170, 0.55 + 0.08 * i) for i in range(12)]
    scene = render_scene(*((HOOK, pose) for pose in poses), size=(440, 330))
    assert_poses(hook_recognizer.find(scene), *poses, angle_tolerance=0.5)


@pytest.mark.parametrize(
    ("shape", "pitch"),
    [(make_disk(7), 20), (make_rectangle(-9, 9, -5, 5), 25), (HOOK, 57)],
    ids=["disk", "rectangle", "hook"],
)
def test_find_reports_every_instance_of_regular_grid(shape, pitch):
    row_count, column_count, margin = 18, 23, 10
    tile = render_scene((shape, Pose(pitch // 2, pitch // 2)), size=(pitch, pitch))
    scene = np.pad(np.tile(tile, (row_count, column_count)), margin, constant_values=BACKGROUND_INTENSITY)
    matches = make_recognizer(part=shape).find(scene)
    xs, ys = (margin + pitch // 2 + pitch * np.arange(count) for count in (column_count, row_count))
    assert sorted((round(match.x), round(match.y)) for match in matches) == [(x, y) for x in xs for y in ys]


PIXEL_FORMAT_CONVERSIONS = {
    "12 bits in uint16": lambda gray: gray.astype(np.uint16) << 4,
    "uint16 with offset": lambda gray: gray.astype(np.uint16) + 41_000,
    "int8": lambda gray: (gray - 128).view(np.int8),
    "large uint64": lambda gray: gray.astype(np.uint64) << 50,
    "negative float32": lambda gray: gray.astype(np.float32) / 255 - 7,
    "float16": lambda gray: gray.astype(np.float16),
    "big-endian": lambda gray: gray.astype(">u2"),
    "bool": lambda gray: gray > 122,
    "RGB": lambda gray: np.dstack([gray] * 3),
    "opaque RGBA": lambda gray: np.dstack([gray] * 3 + [np.full_like(gray, 255)]),
    "strided channel view": lambda gray: np.dstack([~gray, ~gray, gray])[..., 2],
    "channel axis of length 1": lambda gray: gray[..., None],
    "column-major": np.asfortranarray,
    "negative strides": lambda gray: gray[::-1, ::-1].copy()[::-1, ::-1],
    "Pillow": Image.fromarray,
}


@pytest.mark.parametrize("pixel_format", PIXEL_FORMAT_CONVERSIONS)
def test_recognize_returns_accurate_pose_for_every_pixel_format(hook_recognizer, pixel_format):
    assert_pose(hook_recognizer.recognize(PIXEL_FORMAT_CONVERSIONS[pixel_format](SCENE)), POSE)


@pytest.mark.parametrize(
    "image",
    [np.zeros((7, 0)), np.zeros(64), np.zeros((8, 8, 5)), np.where(SCENE > 99, np.inf, 0)],
    ids=["empty", "one-dimensional", "five channels", "infinite values"],
)
def test_find_rejects_invalid_image(hook_recognizer, image):
    with pytest.raises(ValueError, match="image"):
        hook_recognizer.find(image)
