"""A tilted camera: rectification with a calibrated `Plane`, and affine or projective refits without one."""

import pickle

import cv2
import foveate
import numpy as np
import pytest
import skimage.data
from support.camera_simulation import (
    CALIBRATION_POINTS,
    IMAGE_SIZE,
    add_noise,
    make_plane,
    make_tilt_homography,
    render_clutter,
    transform_points,
    warp_to_camera,
)
from support.pose_assertions import compute_angle_difference
from support.synthetic_shapes import CAM, HOOK, LEVER, Pose, make_recognizer, render_scene

SHAPES_BY_LABEL = {"hook": HOOK, "lever": LEVER, "cam": CAM}
POSES_BY_LABEL = {
    "hook": Pose(130.3, 100.6, 25, 1.3),
    "lever": Pose(340, 120, -110, 1.4),
    "cam": Pose(250, 250, 170, 1.2),
}
RECTIFIED_SCENE = render_scene(
    *((SHAPES_BY_LABEL[label], pose) for label, pose in POSES_BY_LABEL.items()),
    size=IMAGE_SIZE,
    background=render_clutter(),
)


@pytest.fixture(scope="module")
def recognizer():
    return make_recognizer(**SHAPES_BY_LABEL)


def compute_lesson_to_image_transform(pose, homography):
    similarity = np.vstack([cv2.getRotationMatrix2D((39.5, 39.5), pose.angle, pose.scale), (0, 0, 1)])
    similarity[:2, 2] += (pose.x - 39.5, pose.y - 39.5)
    return homography @ similarity


def compute_max_corner_error(recognizer, match, homography):
    (lesson,) = (lesson for lesson in recognizer.lessons if lesson.label == match.label)
    transform = compute_lesson_to_image_transform(POSES_BY_LABEL[match.label], homography)
    return np.abs(match.corners - transform_points(transform, lesson.corners)).max()


def test_plane_from_noisy_points_converts_accurately_in_both_directions():
    homography, rng = make_tilt_homography(30), np.random.default_rng(0)
    rectified_points = rng.uniform(0, IMAGE_SIZE, (60, 2))
    noisy_pixels = transform_points(homography, rectified_points) + rng.normal(0, 0.3, rectified_points.shape)
    plane = foveate.Plane.from_points(noisy_pixels, rectified_points / 2 + 5000)
    pixels = transform_points(homography, CALIBRATION_POINTS)
    assert plane.to_world(pixels) == pytest.approx(CALIBRATION_POINTS / 2 + 5000, abs=0.2)
    assert plane.to_pixels(plane.to_world(pixels[0])) == pytest.approx(pixels[0])
    assert transform_points(plane.matrix, pixels) == pytest.approx(plane.to_world(pixels))
    assert pickle.loads(pickle.dumps(plane)) == plane != make_plane(homography)


@pytest.mark.parametrize(
    ("pixel_points", "world_points", "pattern"),
    [
        (CALIBRATION_POINTS[:2], CALIBRATION_POINTS[:2], "three or more"),
        (CALIBRATION_POINTS, CALIBRATION_POINTS[[0, 2, 1, 3]], "order"),
        (CALIBRATION_POINTS, [(0, 0), (1, 1), (2, 2), (0, 5)], "line|order"),
        ([(0, 0), (1, 1), (2, 2), (3, 3)], CALIBRATION_POINTS, "line"),
        ([(1, 1)] * 4, CALIBRATION_POINTS, "same point"),
        ([*CALIBRATION_POINTS, (240, 180), (240, 50)], [*CALIBRATION_POINTS, (340, 180), (240, 50)], "check each"),
        (CALIBRATION_POINTS, [*CALIBRATION_POINTS[:3], (np.nan, 0)], "finite"),
        (CALIBRATION_POINTS, np.ones((4, 3)), "shape"),
    ],
)
def test_plane_from_points_rejects_degenerate_or_inconsistent_correspondences(pixel_points, world_points, pattern):
    with pytest.raises(ValueError, match=pattern):
        foveate.Plane.from_points(pixel_points, world_points)


@pytest.mark.parametrize("tilt_degrees", [0, 20, 40])
@pytest.mark.parametrize("y_up", [False, True])
def test_find_with_plane_reports_world_and_pixel_poses(recognizer, tilt_degrees, y_up):
    homography, y_sign = make_tilt_homography(tilt_degrees), -1 if y_up else 1
    scene = add_noise(warp_to_camera(RECTIFIED_SCENE, homography))
    matches = recognizer.find(scene, plane=make_plane(homography, y_up))
    assert sorted(match.label for match in matches) == sorted(POSES_BY_LABEL)
    for match in matches:
        pose = POSES_BY_LABEL[match.label]
        assert match.world[:2] == pytest.approx((pose.x / 2, y_sign * pose.y / 2), abs=0.15)
        assert compute_angle_difference(match.world[2], -y_sign * pose.angle) < 0.4
        assert match.scale == pytest.approx(pose.scale, rel=0.01)
        assert not match.mirrored
        assert match.residual < 0.5
        assert (match.x, match.y) == pytest.approx(transform_points(homography, pose[:2])[0], abs=0.3)
        assert match.matrix @ (39.5, 39.5, 1) == pytest.approx((match.x, match.y))
        assert match.transform((39.5, 39.5)) == pytest.approx((match.x, match.y))
        assert compute_max_corner_error(recognizer, match, homography) < 0.6


def test_recognizer_plane_applies_to_searches_and_persists_across_forget_and_save(tmp_path):
    recognizer, homography = make_recognizer(**SHAPES_BY_LABEL), make_tilt_homography(35)
    scene = warp_to_camera(RECTIFIED_SCENE, homography)
    recognizer.plane = make_plane(homography)
    recognizer.forget("cam")
    recognizer.save(tmp_path / "model.fov")
    loaded = foveate.Recognizer.load(tmp_path / "model.fov")
    assert loaded.plane == make_plane(homography)
    assert loaded.find(scene) == recognizer.find(scene)
    assert len(loaded.find(scene)) == 2
    best_match = loaded.recognize(scene)
    assert pickle.loads(pickle.dumps(best_match)) == best_match
    assert [match.label for match in loaded.find(scene, roi=(240, 40, 200, 170))] == ["lever"]
    loaded.plane = None
    assert loaded.recognize(RECTIFIED_SCENE).world is None


def test_teach_with_plane_rectifies_lesson_from_tilted_camera():
    homography, recognizer = make_tilt_homography(40), foveate.Recognizer()
    recognizer.plane = plane = make_plane(homography)
    lesson_image = warp_to_camera(render_scene((HOOK, Pose(240, 180, 0, 1.3)), size=IMAGE_SIZE), homography)
    recognizer.teach("hook", lesson_image, roi=(180, 130, 120, 100), origin=(240, 180), plane=plane)
    (match,) = recognizer.find(add_noise(warp_to_camera(RECTIFIED_SCENE, homography)))
    assert match.world[:2] == pytest.approx((130.3 / 2, 100.6 / 2), abs=0.2)
    assert match.scale == pytest.approx(1, abs=0.01)
    assert match.score > 0.8


def test_recognize_accepts_plane_with_horizon_inside_image(recognizer):
    homography, world_points = make_tilt_homography(50, distance=170), CALIBRATION_POINTS / 2
    pixel_points = transform_points(homography, np.add(world_points, (120, 70)))
    plane = foveate.Plane.from_points(pixel_points, world_points, pixels_per_unit=1)
    scene = warp_to_camera(render_scene((HOOK, Pose(240, 170, 30, 1.5)), size=IMAGE_SIZE), homography)
    assert recognizer.recognize(scene, plane=plane).world[:2] == pytest.approx((120, 100), abs=0.5)
    with pytest.raises(ValueError, match="camera can see"):
        plane.to_world((240, -500))


@pytest.mark.parametrize(
    ("fit", "tilt_degrees", "corner_tolerance"), [("affine", 20, 1.2), ("homography", 10, 0.8), ("homography", 25, 0.8)]
)
def test_find_with_fit_compensates_uncalibrated_tilt(recognizer, fit, tilt_degrees, corner_tolerance):
    homography = make_tilt_homography(tilt_degrees)
    scene = add_noise(warp_to_camera(RECTIFIED_SCENE, homography))
    matches = recognizer.find(scene, fit=fit)
    assert sorted(match.label for match in matches) == sorted(POSES_BY_LABEL)
    for match in matches:
        assert compute_max_corner_error(recognizer, match, homography) < corner_tolerance
        assert (match.homography is None) == (fit == "affine")
        assert match.score > 0.8
    assert len(recognizer.find(scene, fit=fit, max_matches=2)) == 2


def test_recognize_with_homography_fit_reduces_corner_error_and_residual_under_tilt():
    recognizer, photograph = foveate.Recognizer(), skimage.data.camera()
    recognizer.teach("man", photograph, roi=(130, 60, 260, 260))
    homography = make_tilt_homography(15, (512, 512))
    scene = add_noise(warp_to_camera(photograph, homography), 3)
    similarity_match = recognizer.recognize(scene, min_score=0)
    homography_match = recognizer.recognize(scene, fit="homography")
    expected_corners = transform_points(homography, recognizer.lessons[0].corners)
    assert np.abs(similarity_match.corners - expected_corners).max() > 4
    assert np.abs(homography_match.corners - expected_corners).max() < 0.4
    assert similarity_match.residual > 2 * homography_match.residual


def test_find_with_homography_fit_returns_no_match_in_clutter(recognizer):
    assert recognizer.find(add_noise(render_clutter()), fit="homography") == []


def test_find_rejects_invalid_fit_and_plane(recognizer):
    with pytest.raises(ValueError, match="fit is 'elastic'"):
        recognizer.find(RECTIFIED_SCENE, fit="elastic")
    with pytest.raises(TypeError, match="plane is"):
        recognizer.find(RECTIFIED_SCENE, plane=np.eye(3))
