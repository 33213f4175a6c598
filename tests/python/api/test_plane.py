"""`Plane`: its fit, its residuals, and the checks that keep a wrong calibration from giving wrong coordinates."""

import copy
import pickle

import foveate
import numpy as np
import pytest
from support.synthetic_shapes import HOOK, Pose, render_scene
from support.work_cell import Camera

CAMERA, IDEAL_CAMERA = Camera(), Camera(distortion=[0] * 5)
WORLD_POINTS = np.array([(-150, -100), (150, -100), (150, 100), (-150, 100), (10, -90), (-30, 95), (140, 5), (-120, 0)])
PIXEL_POINTS = IDEAL_CAMERA.project_points(WORLD_POINTS)


def test_three_points_give_an_affine_plane():
    plane = foveate.Plane.from_points([(0, 0), (100, 0), (0, 100)], [(10, 5), (15, 6), (10, 0)])
    assert plane.to_world((200, 60)) == pytest.approx((20, 4))
    assert plane.residuals == pytest.approx([0, 0, 0], abs=1e-12)


def test_residuals_are_the_distances_in_world_units():
    pixels = PIXEL_POINTS.round()
    plane = foveate.Plane.from_points(pixels, WORLD_POINTS)
    assert plane.residuals == pytest.approx(np.linalg.norm(plane.to_world(pixels) - WORLD_POINTS, axis=1))
    assert 0.01 < plane.residuals.max() < 0.3
    assert pickle.loads(pickle.dumps(plane)).residuals.tolist() == plane.residuals.tolist()
    assert foveate.Plane(plane.matrix, plane.anchor, plane.pixels_per_unit) == plane


@pytest.mark.parametrize("point_count", [6, 8])
@pytest.mark.parametrize("error", [9, 27, -900])
def test_each_mistyped_coordinate_is_rejected(point_count, error):
    for index in np.ndindex(point_count, 2):
        world = WORLD_POINTS[:point_count].copy()
        world[index] += error
        with pytest.raises(ValueError, match=r"check each coordinate|out of order"):
            foveate.Plane.from_points(PIXEL_POINTS[:point_count], world)


def test_error_names_the_mistyped_point_and_max_residual_accepts_it():
    world = WORLD_POINTS.astype(float)
    world[2, 0] = 151.5
    with pytest.raises(ValueError, match=r"world \(151.5, 100\), but the other points map it to \(150, 100\)"):
        foveate.Plane.from_points(PIXEL_POINTS, world)
    assert foveate.Plane.from_points(PIXEL_POINTS, world, max_residual=1).residuals.max() > 0.3
    with pytest.raises(ValueError, match="max_residual above"):
        foveate.Plane.from_points(PIXEL_POINTS, world, max_residual=0.3)


@pytest.mark.parametrize("point_count", [5, 6, 8])
def test_points_marked_to_one_pixel_are_accepted(point_count):
    rng = np.random.default_rng(point_count)
    for _ in range(100):
        pixels = PIXEL_POINTS[:point_count] + rng.uniform(-1, 1, (point_count, 2))
        assert foveate.Plane.from_points(pixels, WORLD_POINTS[:point_count]).residuals.max() < 1


def test_uncorrected_distortion_is_rejected():
    wide_angle_camera = Camera(distortion=[-0.4, 0.1, 0, 0, 0])
    with pytest.raises(ValueError, match="calibrate the lens"):
        foveate.Plane.from_points(wide_angle_camera.project_points(WORLD_POINTS), WORLD_POINTS)


def test_lens_exposes_a_mistyped_point_among_four_and_a_tilt_with_three():
    lens = foveate.Lens(IDEAL_CAMERA.camera_matrix)
    with pytest.raises(ValueError, match="contradict lens"):
        foveate.Plane.from_points(PIXEL_POINTS[:4], [(-105, -100), *WORLD_POINTS[1:4]], lens=lens)
    with pytest.raises(ValueError, match="4 or more points"):
        foveate.Plane.from_points(PIXEL_POINTS[:3], WORLD_POINTS[:3], lens=lens)


@pytest.mark.parametrize("height", [0, 40, -15])
@pytest.mark.parametrize("y_sign", [1, -1])
def test_conversions_at_a_height_equal_the_projection_of_opencv(height, y_sign):
    offset, lens = np.array([2e4, -5e3]), CAMERA.make_plane().lens
    world = WORLD_POINTS * (1, y_sign) + offset
    plane = foveate.Plane.from_points(CAMERA.project_points(WORLD_POINTS), world, lens=lens)
    pixels = CAMERA.project_points(WORLD_POINTS, height)
    assert plane.camera_position == pytest.approx(CAMERA.position * (1, y_sign, 1) + (*offset, 0), abs=1e-5)
    assert plane.to_world(pixels, height) == pytest.approx(world, abs=1e-5)
    assert plane.to_pixels(world, height) == pytest.approx(pixels, abs=1e-5)
    assert plane.offset_by(height).to_world(pixels) == pytest.approx(world, abs=1e-5)


def test_replace_changes_only_the_named_attribute():
    plane = CAMERA.make_plane(image_size=CAMERA.size)
    assert copy.replace(plane, pixels_per_unit=2) == CAMERA.make_plane(image_size=CAMERA.size, pixels_per_unit=2)
    assert copy.replace(plane, image_size=None) != plane


@pytest.mark.parametrize("size", [(640, 480), (2560, 1920), (960, 1280)])
@pytest.mark.parametrize("keywords", [{}, {"image_size": CAMERA.size}, {"lens": foveate.Lens(CAMERA.camera_matrix)}])
def test_image_of_another_resolution_is_rejected(hook_recognizer, size, keywords):
    plane, image = foveate.Plane.from_points(PIXEL_POINTS, WORLD_POINTS, **keywords), np.zeros(size[::-1], np.uint8)
    for call in (hook_recognizer.find, lambda image, plane: foveate.Recognizer().teach("part", image, plane=plane)):
        with pytest.raises(ValueError, match=f"image has {size[0]} x {size[1]} pixels, but plane"):
            call(image, plane=plane)


def test_image_size_confirms_points_in_one_corner(hook_recognizer):
    plane = foveate.Plane.from_points([(0, 0), (10, 0), (0, 10)], [(0, 0), (5, 0), (0, 5)], image_size=(300, 220))
    match = hook_recognizer.recognize(render_scene((HOOK, Pose(200, 120))), plane=plane)
    assert match.world == pytest.approx((100, 60, 0), abs=0.05)
