"""Embossed specular surfaces, whose shading changes with the direction of the light."""

import foveate
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, rotate
from support.pose_assertions import assert_poses
from support.synthetic_shapes import CAM, Pose, render_coverage, render_scene


def compute_directional_slope(height_map, light_azimuth):
    """Return the derivative of `height_map` along `light_azimuth`, in degrees from the x axis toward the y axis."""
    slope_y, slope_x = np.gradient(height_map)
    return slope_x * np.cos(np.radians(light_azimuth)) + slope_y * np.sin(np.radians(light_azimuth))


def render_embossed_disk(pattern_seed, angle, light_azimuth):
    """Return a noisy image of a specular disk with a random embossed pattern that is rotated by `angle`."""
    pattern = np.tanh(6 * gaussian_filter(np.random.default_rng(pattern_seed).normal(size=(200, 200)), 5) / 0.056)
    radius = np.hypot(*(np.indices((200, 200)) - 99.5))
    height_map = gaussian_filter(rotate(pattern, angle, reshape=False) * (radius < 72) + 4 * (radius < 84), 1)
    slope = compute_directional_slope(height_map, light_azimuth)
    noise = np.random.default_rng(light_azimuth).normal(0, 3, height_map.shape)
    return 70 + 40 * (radius < 84) + 60 * slope + 15 * slope**2 + noise


def render_beveled_cam(pose, size, light_azimuth):
    height_map = gaussian_filter(render_coverage(CAM, pose, *size), 3 * pose.scale) * pose.scale
    shading = 280 * compute_directional_slope(height_map, light_azimuth)
    return render_scene((CAM, pose), size=size, foreground=170 + shading)


@pytest.mark.parametrize("light_azimuth", [60, 150, 270])
def test_find_detects_beveled_object_under_different_light_direction(light_azimuth):
    recognizer, pose = foveate.Recognizer(), Pose(158.7, 114.2, -62, 1.2)
    recognizer.teach("cam", render_beveled_cam(Pose(39.5, 39.5), (80, 80), 0), origin=(39.5, 39.5))
    matches = recognizer.find(render_beveled_cam(pose, (300, 220), light_azimuth))
    assert_poses(matches, pose, position_tolerance=0.5, angle_tolerance=1)


@pytest.mark.parametrize("light_azimuth", [60, 140, 250])
def test_recognize_distinguishes_embossed_disks_under_different_light_direction(light_azimuth):
    recognizer = foveate.Recognizer()
    for pattern_seed in range(8):
        recognizer.teach(str(pattern_seed), render_embossed_disk(pattern_seed, 0, 10), polarity="ignore")
    for pattern_seed in range(8):
        angle = 40 * pattern_seed - 150
        match = recognizer.recognize(render_embossed_disk(pattern_seed, angle, light_azimuth), min_score=0)
        assert (match.label, match.angle) == (str(pattern_seed), pytest.approx(angle, abs=3))
