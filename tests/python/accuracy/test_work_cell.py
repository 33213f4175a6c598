"""World coordinates in a work cell with lens distortion, a tilted camera and parts of some height."""

import copy
import pickle
import subprocess
import sys

import foveate
import numpy as np
import pytest
from PIL import Image
from support.camera_simulation import transform_points
from support.pose_assertions import compute_angle_difference
from support.synthetic_shapes import HOOK, LEVER, make_disk, subtract_shapes
from support.work_cell import BOARD_PATTERN, BOARD_SQUARE_SIZE, Camera

CAMERA = Camera()
HEIGHTS_BY_LABEL = {"hook": 25, "lever": 8}
SHAPES_BY_LABEL = {"hook": HOOK, "lever": LEVER}
HOOK_OUTLINE = [(-24, -20), (24, -20), (24, -9), (-13, -9), (-13, 10), (-2, 10), (-2, 1), (6, 1), (6, 20), (-24, 20)]
# (label, x, y, angle), spread over 300 x 190 mm
POSES = [
    ("hook", -150.2, -90.4, 10),
    ("lever", 0.7, -95.1, -130),
    ("hook", 149.9, -88.3, 175),
    ("lever", -150.1, 94.6, 60),
    ("hook", 3.3, 2.8, -45),
    ("lever", 150.4, 95.2, 100),
]
BOARD_THICKNESS = 3
BOARD_VIEWS = [  # the center, the rotation vector in degrees, and the height
    ((0, 0), (0, 0, 0), BOARD_THICKNESS),
    ((-70, -60), (25, -20, 5), -60),
    ((70, -60), (-10, 25, -5), -60),
    ((-75, 75), (-25, -15, 0), -50),
    ((75, 75), (10, 20, 8), -50),
    ((0, 0), (-35, 0, 20), -20),
]


def render_poses(poses):
    return CAMERA.render_parts([(SHAPES_BY_LABEL[label], *pose, HEIGHTS_BY_LABEL[label]) for label, *pose in poses])


def to_world_points(part_points, x, y, angle):
    points = np.reshape(part_points, (-1, 2)) @ (1, 1j) * np.exp(1j * np.radians(angle)) + complex(x, y)
    return np.column_stack([points.real, points.imag])


def assert_world_poses(matches, poses, tolerance=0.05):
    assert len(matches) == len(poses)
    for label, x, y, angle in poses:
        match = min(matches, key=lambda match: np.hypot(match.world[0] - x, match.world[1] - y))
        assert match.label == label
        assert np.hypot(match.world[0] - x, match.world[1] - y) < tolerance
        assert compute_angle_difference(match.world[2], angle) < 0.1


@pytest.fixture(scope="module")
def scene():
    return render_poses(POSES)


def teach_from_camera(plane):
    """Return a recognizer with `plane` and a lesson of each label, which the camera took away from its center."""
    recognizer = foveate.Recognizer()
    recognizer.plane = plane
    for label, height in HEIGHTS_BY_LABEL.items():
        (origin,) = CAMERA.project_points((-90, 50), height)
        lesson_image, roi = render_poses([(label, -90, 50, 0)]), (*(origin - 130), 260, 260)
        reference_angle = plane.to_world_angle(0) * np.sign(plane.to_world_angle(0) - plane.to_world_angle(1))
        recognizer.teach(
            label, lesson_image, roi=roi, origin=origin, plane=plane, height=height, reference_angle=reference_angle
        )
    return recognizer


@pytest.fixture(scope="module")
def recognizer():
    return teach_from_camera(CAMERA.make_plane(image_size=CAMERA.size))


@pytest.fixture(scope="module")
def drawing_recognizer():
    recognizer = foveate.Recognizer()
    recognizer.plane = CAMERA.make_plane()
    resolution = recognizer.plane.pixels_per_unit
    recognizer.teach_outline("hook", [HOOK_OUTLINE], resolution, origin=(0, 0), height=HEIGHTS_BY_LABEL["hook"])
    return recognizer


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_find_locates_parts_of_two_heights_to_50_micrometers_over_300_millimeters(recognizer, scene, dtype):
    matches = recognizer.find(scene.astype(dtype))
    assert_world_poses(matches, POSES)
    assert [match.scale for match in matches] == pytest.approx([1] * len(POSES), abs=0.002)


@pytest.mark.parametrize("scale", [(0.4, 2.5), (0.99, 1.01), 1])
def test_drawing_has_scale_1_at_its_height(drawing_recognizer, scene, scale):
    matches = drawing_recognizer.find(scene, scale=scale)
    assert_world_poses(matches, [pose for pose in POSES if pose[0] == "hook"])
    assert [match.scale for match in matches] == pytest.approx([1] * 3, abs=0 if scale == 1 else 0.002)


def test_scale_limit_of_drawing_refers_to_its_true_size(drawing_recognizer, scene):
    apparent_scale = CAMERA.position[2] / (CAMERA.position[2] - HEIGHTS_BY_LABEL["hook"])
    limits = (apparent_scale - 0.01, apparent_scale + 0.01)
    assert drawing_recognizer.find(scene, scale=limits, min_score=0.9) == []


def test_match_geometry_follows_lens_distortion(drawing_recognizer, scene):
    match = min(drawing_recognizer.find(scene), key=lambda match: match.x)
    (lesson,) = drawing_recognizer.lessons

    def project_lesson_points(points):
        part_points = (np.reshape(points, (-1, 2)) - lesson.origin) / drawing_recognizer.plane.pixels_per_unit
        return CAMERA.project_points(to_world_points(part_points, *POSES[0][1:]), HEIGHTS_BY_LABEL["hook"])

    expected_corners = project_lesson_points(lesson.corners)
    assert (match.x, match.y) == pytest.approx(project_lesson_points(lesson.origin)[0], abs=0.1)
    assert match.corners == pytest.approx(expected_corners, abs=0.2)
    assert match.edge_points == pytest.approx(project_lesson_points(lesson.edge_points), abs=0.2)
    assert match.transform(lesson.corners) == pytest.approx(match.corners)
    assert match.matrix @ (*lesson.origin, 1) == pytest.approx((match.x, match.y))
    steps = match.transform(np.add(lesson.origin, np.eye(2) / 100)) - (match.x, match.y)
    assert match.matrix[:, :2] == pytest.approx(100 * steps.T, abs=1e-4)
    assert transform_points(match.homography, lesson.corners) == pytest.approx(expected_corners, abs=1)
    assert pickle.loads(pickle.dumps(match)).transform(lesson.corners) == pytest.approx(match.corners)


def test_compare_finds_only_the_defect_in_a_distorted_corner(recognizer):
    pose, height = POSES[0][1:], HEIGHTS_BY_LABEL["hook"]
    intact_image = render_poses(POSES[:1])
    assert recognizer.compare(intact_image, recognizer.recognize(intact_image), tolerance=0.3).defects == []
    image = CAMERA.render_parts([(subtract_shapes(HOOK, make_disk(2, 15 - 14.5j)), *pose, height)])
    (defect,) = recognizer.compare(image, recognizer.recognize(image)).defects
    expected = CAMERA.project_points(to_world_points((15, -14.5), *pose), height)[0]
    assert defect.in_picture == pytest.approx(expected, abs=0.5)


def test_explain_and_unexplained_use_pixels_of_distorted_image(drawing_recognizer, scene):
    explanation = drawing_recognizer.explain(scene, scale=(0.99, 1.01))
    assert explanation.matches == drawing_recognizer.find(scene, scale=(0.99, 1.01))
    boxes = np.array(sorted(drawing_recognizer.unexplained(scene, explanation.matches)))
    lever_positions = sorted(pose[1:3] for pose in POSES if pose[0] == "lever")
    expected = CAMERA.project_points(lever_positions, HEIGHTS_BY_LABEL["lever"])
    assert boxes[:, :2] + boxes[:, 2:] / 2 == pytest.approx(expected, abs=20)


def test_roi_is_in_pixels_of_distorted_image(recognizer, scene):
    (center,) = CAMERA.project_points(POSES[5][1:3], HEIGHTS_BY_LABEL["lever"])
    assert_world_poses(recognizer.find(scene, roi=(*(center - 100), 200, 200)), POSES[5:])


def test_saved_model_keeps_lens_image_size_residuals_and_heights(recognizer, scene, tmp_path):
    recognizer.save(tmp_path / "cell.fov")
    loaded = foveate.Recognizer.load(tmp_path / "cell.fov")
    assert (loaded.plane, loaded.plane.image_size) == (recognizer.plane, CAMERA.size)
    assert loaded.plane.residuals.tolist() == recognizer.plane.residuals.tolist()
    assert loaded.find(scene) == recognizer.find(scene)


def test_height_needs_a_lens_and_must_be_below_the_camera(drawing_recognizer, scene):
    plane = drawing_recognizer.plane
    with pytest.raises(ValueError, match="'hook', height is 25, but plane has no lens"):
        drawing_recognizer.find(scene, plane=copy.replace(plane, lens=None))
    with pytest.raises(ValueError, match="height is 500, but the camera is 375"):
        foveate.Recognizer().teach("hook", scene, plane=plane, height=500)


@pytest.fixture(scope="module")
def board_images():
    return [CAMERA.render_board(*view) for view in BOARD_VIEWS]


def test_calibrate_and_robot_points_locate_parts_to_50_micrometers(run_cli, board_images, scene, tmp_path):
    (tmp_path / "boards").mkdir()
    for index, image in enumerate([*board_images, scene]):
        Image.fromarray(image).save(f"boards/{index}.png", compress_level=1)
    board_flags = "--pattern", *BOARD_PATTERN, "--square-size", BOARD_SQUARE_SIZE, "--thickness", BOARD_THICKNESS
    result = run_cli("calibrate", "boards", *board_flags, "-o", "cell.fov")
    assert result.exit_code == 0, result.stderr
    errors = [line.split(maxsplit=1)[1] for line in result.stdout.splitlines() if line.startswith("boards")]
    assert errors.pop() == "no board"
    assert max(map(float, errors)) < 0.1

    board_plane = foveate.Recognizer.load("cell.fov").plane
    assert board_plane.image_size == CAMERA.size
    assert board_plane.camera_position[2] == pytest.approx(CAMERA.position[2], rel=0.001)
    ends = board_plane.to_world(CAMERA.project_points([(-150, 0), (150, 0)]))
    assert np.linalg.norm(ends[1] - ends[0]) == pytest.approx(300, abs=0.05)

    robot_points = np.array([(x, y) for x in (-150, 0, 150) for y in (-100, 100)])
    np.savetxt("robot.csv", np.hstack([CAMERA.project_points(robot_points), robot_points]), "%.2f", ",")
    assert "through the lens" in run_cli("teach", "--plane", "robot.csv", "-o", "cell.fov").stderr
    assert_world_poses(teach_from_camera(foveate.Recognizer.load("cell.fov").plane).find(scene), POSES)


@pytest.mark.parametrize("distortion", ["rational", "fisheye"])
def test_calibrate_camera_fits_other_distortion_models(board_images, distortion):
    calibration = foveate.calibrate_camera(board_images, BOARD_PATTERN, BOARD_SQUARE_SIZE, distortion=distortion)
    ends = calibration.plane.to_world(CAMERA.project_points([(-150, 0), (150, 0)], BOARD_THICKNESS))
    assert np.linalg.norm(ends[1] - ends[0]) == pytest.approx(300, abs=0.2)
    assert calibration.plane.lens.model == ("fisheye" if distortion == "fisheye" else "pinhole")


def test_calibrate_camera_rejects_images_that_do_not_determine_the_lens(board_images, scene):
    first_image = board_images[0]
    for images, pattern in [
        (board_images[:2], "2 of 2 images show"),
        ([first_image] * 3, "tilt varies by only"),
        ([scene, first_image], "first image"),
        ([first_image, first_image[::2, ::2]], r"image 2 has the size \(640, 480\)"),
    ]:
        with pytest.raises(ValueError, match=pattern):
            foveate.calibrate_camera(images, BOARD_PATTERN, BOARD_SQUARE_SIZE)


def test_calibrate_without_opencv_names_the_extra(sample_directory):
    script = "import sys; sys.modules['cv2'] = None; from foveate.cli import main; main()"
    arguments = ["calibrate", "tray.png", "--pattern", "9", "6", "--square-size", "20", "-o", "cell.fov"]
    result = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert (result.returncode, "foveate[calibrate]" in result.stderr) == (2, True)
