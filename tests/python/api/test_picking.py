"""`Match.contour`, `Match.occlusion`, `Recognizer.measure_clearance` and `Matches.sort_by`."""

import dataclasses
import pickle

import cv2
import foveate
import numpy as np
import pytest
from foveate.demo_parts import PARTS, portrait, scatter, tray
from support.camera_simulation import (
    IMAGE_SIZE,
    add_noise,
    make_plane,
    make_tilt_homography,
    render_smooth_noise,
    warp_to_camera,
)
from support.synthetic_shapes import (
    CAM,
    HOOK,
    Pose,
    make_disk,
    make_lesson,
    make_rectangle,
    render_coverage,
    render_scene,
    subtract_shapes,
    unite_shapes,
)

SIDE, SCALE, CENTER = 160, 2, 79.5
POSE = Pose(150.3, 110.6, 35, SCALE)
SOLID_CAM = subtract_shapes(unite_shapes(make_disk(22), make_disk(10, 18 + 9j)), make_rectangle(-3, 3, -30, -12))
FINGERS = [[(15, 70), (27, 70), (27, 90), (15, 90)], [(70, 131), (90, 131), (90, 143), (70, 143)]]


@pytest.fixture(scope="module")
def recognizer():
    return make_part_recognizer(make_lesson(CAM, SIDE, SCALE)["image"])


def make_part_recognizer(image, **keywords):
    recognizer = foveate.Recognizer(threads=1)
    recognizer.teach("part", image, **keywords)
    return recognizer


def compute_boundary_distances(shape, points, pose):
    """Return the signed distance of each of `points` from `shape` at `pose`, in pixels."""
    positions = (points @ (1, 1j) - complex(pose.x, pose.y)) * np.exp(1j * np.radians(pose.angle)) / pose.scale
    return pose.scale * shape(positions)


def paint_shape(image, shape, color, pose=POSE):
    coverage = render_coverage(shape, pose, *image.shape[1::-1])
    return image + (color - image.astype(float)) * (coverage[..., None] if image.ndim == 3 else coverage)


def compute_hidden_fraction(occluder, pose=POSE):
    part, hidden = (render_coverage(shape, pose, 300, 220) for shape in (CAM, occluder))
    return (part * hidden).sum() / part.sum()


LESSON_VARIANTS = {
    "bright": lambda image: image,
    "dark, shaded and noisy": lambda image: add_noise((255 - image) * np.linspace(0.8, 1.1, SIDE)),
    "blurred": lambda image: cv2.GaussianBlur(image, (0, 0), 1),
    "constant luma": lambda image: np.dstack([image, 200 - image // 2, np.full_like(image, 90)]),
    "alpha": lambda image: np.dstack([np.full_like(image, 200), ((image - 40) * (255 / 165)).astype(np.uint8)]),
}


@pytest.mark.parametrize("variant", LESSON_VARIANTS)
def test_contour_is_subpixel_outer_boundary(variant):
    (lesson,) = make_part_recognizer(LESSON_VARIANTS[variant](make_lesson(CAM, SIDE, SCALE)["image"])).lessons
    distances = np.abs(compute_boundary_distances(SOLID_CAM, lesson.contour, Pose(CENTER, CENTER, 0, SCALE)))
    assert np.median(distances) < 0.15
    assert distances.max() < 1.2
    expected_area = render_coverage(SOLID_CAM, POSE, 300, 220).sum()
    assert cv2.contourArea(lesson.contour.astype(np.float32), oriented=True) == pytest.approx(expected_area, rel=0.01)


def test_contour_of_large_lesson_in_roi_is_in_lesson_coordinates():
    pose = Pose(700.2, 500.4, 0, 18)
    (lesson,) = make_part_recognizer(
        render_scene((make_disk(22), pose), size=(1300, 1000)), roi=(200, 50, 1000, 900)
    ).lessons
    assert np.abs(compute_boundary_distances(make_disk(22), lesson.contour, pose)).max() < 0.1
    assert 50 < len(lesson.contour) < 400


def test_contour_of_separate_parts_is_their_convex_hull():
    shape = unite_shapes(make_rectangle(-25, -5, -10, 10), make_rectangle(5, 25, -10, 10))
    (lesson,) = make_part_recognizer(make_lesson(shape)["image"]).lessons
    assert cv2.contourArea(lesson.contour.astype(np.float32)) == pytest.approx(1000, rel=0.02)


def test_match_keeps_its_contour_after_forget_and_pickling():
    recognizer = make_part_recognizer(make_lesson(CAM, SIDE, SCALE)["image"])
    match = recognizer.recognize(render_scene((CAM, POSE)))
    recognizer.forget("part")
    contour = pickle.loads(pickle.dumps(match)).contour
    assert len(contour) > 20
    assert np.abs(compute_boundary_distances(SOLID_CAM, contour, POSE)).max() < 1


@pytest.mark.parametrize(
    "convert",
    [
        lambda image: add_noise(image, 12),
        lambda image: image * np.linspace(0.4, 1.2, 300),
        lambda image: cv2.GaussianBlur(image, (0, 0), 2),
        lambda image: np.dstack([image, image // 2, 200 - image // 2]),
        lambda image: image.astype(np.uint16) * 3 + 20_000,
    ],
    ids=["noise", "shading", "defocus", "color", "uint16"],
)
@pytest.mark.parametrize("scale", [1, 2, 3])
def test_free_object_has_no_occlusion(recognizer, convert, scale):
    image = convert(render_scene((CAM, POSE._replace(scale=scale))))
    assert recognizer.recognize(image, min_score=0.2).occlusion < 0.015


def test_free_demo_parts_have_no_occlusion():
    recognizer = foveate.Recognizer(threads=1)
    for label in PARTS:
        recognizer.teach(label, portrait(label))
    occlusions = [match.occlusion for match in recognizer.find(tray(scatter(1)))]
    assert len(occlusions) >= len(PARTS)
    assert max(occlusions) < 0.02


@pytest.mark.parametrize(
    ("occluder", "intensity"),
    [
        (make_rectangle(0, 12, -8, 6), 120),
        (make_rectangle(0, 12, -8, 6), 255),
        (make_rectangle(8, 40, -40, 40), 130),
        (make_rectangle(8, 40, -40, 40), 205),
        (make_rectangle(-4, 4, -40, 40), 40),
    ],
    ids=["block on top", "bright block on top", "over one side", "same color", "background color"],
)
def test_occlusion_is_hidden_fraction_of_area(recognizer, occluder, intensity):
    image = add_noise(paint_shape(render_scene((CAM, POSE)), occluder, intensity), 3)
    match = recognizer.recognize(image, min_score=0.1)
    assert match.occlusion == pytest.approx(compute_hidden_fraction(occluder), abs=0.04)


def test_occlusion_detects_block_of_equal_luma_and_block_on_texture():
    block = make_rectangle(0, 12, -8, 6)
    expected = pytest.approx(compute_hidden_fraction(block, Pose(150, 110, 0, SCALE)), abs=0.04)
    pose = Pose(150, 110, 0, SCALE)
    plain = np.dstack([render_scene((CAM, pose))] * 3)
    textured = render_scene((CAM, pose), foreground=190 + 50 * render_smooth_noise(0, sigma=4))
    for lesson, color in ((plain, np.array([255, 201, 95])), (textured, 80)):
        recognizer = make_part_recognizer(lesson)
        assert recognizer.recognize(add_noise(0.7 * lesson + 20, 3)).occlusion == 0
        assert recognizer.recognize(paint_shape(lesson, block, color, pose), min_score=0.1).occlusion == expected


def test_occlusion_counts_area_outside_image_but_not_outside_roi(recognizer):
    pose = Pose(150, 110, 0, SCALE)
    image = render_scene((CAM, pose))
    expected = compute_hidden_fraction(make_rectangle(14.75, 40, -40, 40), pose)
    assert recognizer.recognize(image[:, :180], min_score=0.1).occlusion == pytest.approx(expected, abs=0.03)
    assert recognizer.recognize(image, min_score=0.1, roi=(0, 0, 190, 220)).occlusion == 0


def test_occlusion_uses_exact_transform_of_tilted_camera(recognizer):
    homography = make_tilt_homography(35)
    image = warp_to_camera(render_scene((CAM, Pose(200, 200, 70, SCALE)), size=IMAGE_SIZE), homography)
    assert recognizer.recognize(image, plane=make_plane(homography)).occlusion == 0


@pytest.mark.parametrize(
    ("obstacle", "intensity", "expected"),
    [
        (make_disk(1, 60), 205, 1),
        (make_rectangle(-50, -24, -20, 20), 100, 0.5),
        (make_rectangle(-50, -24, -0.1, 20), 0, 0.75),
        (subtract_shapes(make_rectangle(-50, 50, -12, 50), make_disk(24), make_disk(12, 18 + 9j)), 205, 0),
    ],
    ids=["free", "one finger", "dark obstacle", "surrounded by like parts"],
)
def test_clearance_is_free_fraction_of_fingers(recognizer, obstacle, intensity, expected):
    image = add_noise(paint_shape(render_scene((CAM, POSE)), obstacle, intensity) * np.linspace(0.8, 1.1, 300), 4)
    match = recognizer.recognize(render_scene((CAM, POSE)))
    assert recognizer.measure_clearance(image, match, FINGERS) == pytest.approx(expected, abs=0.04)


def test_outside_of_image_and_object_itself_are_not_clear(recognizer):
    image = render_scene((CAM, Pose(50, 110, 0, SCALE)))
    match = recognizer.recognize(image)
    assert recognizer.measure_clearance(image, match, FINGERS) == pytest.approx(0.5)
    assert recognizer.measure_clearance(image, match, [(85, 70), (95, 70), (95, 90)]) == 0


def test_clearance_on_textured_background_needs_empty_scene(recognizer):
    background = 60 + 55 * render_smooth_noise(1, sigma=2, sharpness=3)
    image = render_scene((CAM, POSE), background=background)
    match, empty_scene = recognizer.recognize(render_scene((CAM, POSE))), background.round().astype(np.uint8)
    assert recognizer.measure_clearance(image, match, FINGERS) < 0.8
    assert recognizer.measure_clearance(image, match, FINGERS, background=empty_scene) == 1
    image = paint_shape(image, make_rectangle(-50, -24, -20, 20), 180).round().astype(np.uint8)
    assert recognizer.measure_clearance(image, match, FINGERS, background=empty_scene) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(
    ("polygons", "keywords", "pattern"),
    [
        ([], {}, "encloses no area"),
        ([(0, 0), (5, 5)], {}, "2 vertices"),
        ([(0, 0), (5, 5), (np.nan, 3)], {}, "finite"),
        (FINGERS, {"threshold": 0}, "threshold is 0"),
        (FINGERS, {"background": np.zeros((5, 5))}, "background differs"),
    ],
)
def test_measure_clearance_rejects_invalid_arguments(recognizer, polygons, keywords, pattern):
    image = render_scene((CAM, POSE))
    with pytest.raises(ValueError, match=pattern):
        recognizer.measure_clearance(image, recognizer.recognize(image), polygons, **keywords)


def test_sort_by_orders_by_position_and_occlusion(hook_recognizer):
    positions = [(60, 58), (150, 50), (240, 62), (55, 160), (155, 152), (235, 156)]
    found = hook_recognizer.find(render_scene(*((HOOK, Pose(*position)) for position in positions)))
    matches = foveate.Matches(dataclasses.replace(match, occlusion=(300 - match.x) / 1000) for match in found)

    def list_indices(order):
        return [positions.index((round(match.x), round(match.y))) for match in matches.sort_by(order)]

    assert list_indices("rows") == [0, 1, 2, 3, 4, 5]
    assert list_indices("columns") == [0, 3, 1, 4, 2, 5]
    assert list_indices("x") == list_indices("occlusion")[::-1] == [3, 0, 1, 4, 5, 2]
    assert list_indices("y") == [1, 0, 2, 4, 5, 3]
    assert [match.score for match in matches.sort_by("x").sort_by("score")] == [match.score for match in found]
    with pytest.raises(ValueError, match="order is 'size'"):
        matches.sort_by("size")
