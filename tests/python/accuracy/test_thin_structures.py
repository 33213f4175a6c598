"""Shapes that are only a few pixels wide. Each test uses several poses, since one could pass by chance."""

import foveate
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from support.camera_simulation import render_smooth_noise
from support.pose_assertions import assert_pose, assert_poses, compute_angle_difference, compute_position_error
from support.synthetic_shapes import (
    BACKGROUND_INTENSITY,
    Pose,
    generate_random_poses,
    make_disk,
    make_lesson,
    make_polyline,
    make_recognizer,
    make_rectangle,
    render_scene,
    subtract_shapes,
    unite_shapes,
)

THIN_SHAPES = {
    "pin": make_rectangle(-56, 56, -1.1, 1.1),
    "wedge": lambda z: np.maximum(np.abs(z.imag) - (z.real + 58) / 22, z.real - 58),
    "circlip": subtract_shapes(make_disk(38), make_disk(35), make_rectangle(0, 50, -16, 16)),
    "wire frame": subtract_shapes(make_rectangle(-45, 45, -25, 25), make_rectangle(-43, 43, -23, 23)),
    "wire hook": unite_shapes(
        make_rectangle(-50, 36, -15, -12.5),
        subtract_shapes(make_disk(15, 36), make_disk(12.5, 36), make_rectangle(0, 36, -20, 20)),
    ),
}


def make_wire_frame(stroke_width):
    return make_polyline(stroke_width, -32 - 24j, 30 - 24j, 30 + 10j, 8 + 30j, -32 + 30j, -32 - 24j, -4 + 4j)


def render_blurred_wire_frame(stroke_width, pose, blur_sigma):
    return gaussian_filter(render_scene((make_wire_frame(stroke_width), pose)).astype(np.float32), blur_sigma)


def is_near_pose(match, pose):
    return (
        match is not None
        and compute_position_error(match, pose) < 1.5 * pose.scale
        and compute_angle_difference(match.angle, pose.angle) < 3
    )


@pytest.mark.parametrize("shape_name", THIN_SHAPES)
@pytest.mark.parametrize("is_cluttered", [False, True])
def test_find_localizes_thin_structure_along_its_axis(shape_name, is_cluttered):
    shape = THIN_SHAPES[shape_name]
    recognizer = make_recognizer(140, part=shape)
    background = BACKGROUND_INTENSITY + is_cluttered * 25 * (1 + render_smooth_noise(seed=2, sigma=5, sharpness=2))
    for pose in (Pose(150.6, 110.2, 21, 0.8), Pose(148.1, 112.7, -38, 1.05), Pose(151.4, 108.9, 72, 1.4)):
        matches = recognizer.find(render_scene((shape, pose), background=background))
        assert_poses(matches, pose, position_tolerance=1.5, angle_tolerance=1)


def test_find_returns_accurate_scale_and_position_for_narrow_wedge():
    wedge = THIN_SHAPES["wedge"]
    recognizer, rng = make_recognizer(140, wedge=wedge), np.random.default_rng(1)
    for _ in range(40):
        pose = Pose(*rng.uniform(108, 112, 2), rng.uniform(-180, 180), rng.uniform(0.7, 1.4))
        assert_poses(recognizer.find(render_scene((wedge, pose))), pose, position_tolerance=0.8, angle_tolerance=0.6)


@pytest.mark.parametrize("convert_image", [np.asarray, np.invert], ids=["bright", "dark"])
@pytest.mark.parametrize("magnification", [1, 3])
def test_recognize_detects_thin_structure_on_background_of_higher_contrast(convert_image, magnification):
    rng, recognizer, frame = np.random.default_rng(0), foveate.Recognizer(), make_wire_frame(3)
    lesson = make_lesson(frame, 100 * magnification, magnification)
    recognizer.teach("frame", convert_image(lesson["image"]), origin=lesson["origin"])
    size, detection_count = (220 * magnification,) * 2, 0
    for x, y, angle, scale in generate_random_poses(12, 0.7, 1.1):
        background = 100 + 70 * render_smooth_noise(rng, size, sigma=6 * magnification)
        pose = Pose(magnification * x, magnification * y, angle, scale)  # `scale` is relative to the magnified lesson
        instance = (frame, pose._replace(scale=magnification * scale))
        scene = render_scene(instance, size=size, background=background, foreground=background + 45)
        detection_count += is_near_pose(recognizer.recognize(convert_image(scene)), pose)
    assert detection_count >= 9


@pytest.mark.parametrize("blur_sigma", [0, 1.3])
@pytest.mark.parametrize("stroke_width", [3, 4.5])
def test_recognize_distinguishes_stroke_widths_under_blur(stroke_width, blur_sigma):
    recognizer = make_recognizer(100, **{str(width): make_wire_frame(width) for width in (3, 4.5, 6.5)})
    for pose in generate_random_poses(8, 0.6, 0.9):
        match = recognizer.recognize(render_blurred_wire_frame(stroke_width, pose, blur_sigma))
        assert match.label == str(stroke_width)
        assert_pose(match, pose, position_tolerance=0.3, angle_tolerance=0.5)


def test_recognize_detects_defocused_thin_structure():
    recognizer = make_recognizer(100, frame=make_wire_frame(3))
    for pose in generate_random_poses(8, 0.6, 0.8):
        assert is_near_pose(recognizer.recognize(render_blurred_wire_frame(3, pose, blur_sigma=1.8)), pose)
