"""`Recognizer.reconstruct`, `compare` and `unexplained`."""

import dataclasses

import cv2
import foveate
import numpy as np
import pytest
from foveate.demo_parts import PARTS, portrait, scatter, tray
from support.camera_simulation import IMAGE_SIZE, add_noise, make_plane, make_tilt_homography, warp_to_camera
from support.synthetic_shapes import (
    CAM,
    HOOK,
    LEVER,
    Pose,
    make_disk,
    make_lesson,
    make_recognizer,
    make_rectangle,
    render_scene,
    subtract_shapes,
    unite_shapes,
)

POSE = Pose(150.3, 110.6, 35, 2.1)
LESSON_SIDE, LESSON_SCALE, LESSON_CENTER = 160, 2, 79.5
UNDRILLED_CAM = unite_shapes(CAM, make_disk(6, -8 + 6j))
IMAGING_CONDITIONS = {
    "unchanged": lambda image: image,
    "low contrast": lambda image: 0.35 * image + 60,
    "illumination gradient": lambda image: np.linspace(0.55, 1.15, 300) * image,
    "gamma": lambda image: 255 * (image / 255) ** 0.5,
    "defocus": lambda image: cv2.GaussianBlur(image, (0, 0), 2),
}


@pytest.fixture(scope="module")
def cam_recognizer():
    recognizer = foveate.Recognizer()
    recognizer.teach("cam", **make_lesson(CAM, LESSON_SIDE, LESSON_SCALE))
    return recognizer


def compare_best_match(recognizer, scene, **keywords):
    return recognizer.compare(scene, recognizer.recognize(scene, min_score=0.2, **keywords))


def list_defect_kinds(recognizer, scene):
    return [defect.kind for defect in compare_best_match(recognizer, scene).defects]


def assert_single_defect(comparison, kind, position):
    """Assert that `comparison` has one defect, of `kind`, at the complex `position` in object coordinates."""
    (defect,) = comparison.defects
    assert defect.kind == kind
    mask_areas = {"missing": comparison.missing.sum(), "extra": comparison.extra.sum()}
    assert mask_areas == {"missing": 0, "extra": 0} | {kind: defect.area}
    offset = LESSON_SCALE * position
    assert defect.center == pytest.approx((LESSON_CENTER + offset.real, LESSON_CENTER + offset.imag), abs=3)
    x, y, width, height = defect.box
    assert (comparison.missing | comparison.extra)[y : y + height, x : x + width].sum() == defect.area


@pytest.mark.parametrize(
    "lesson_image",
    [portrait("gear"), make_lesson(CAM)["image"].astype(np.uint16) * 99, make_lesson(CAM)["image"] / 7],
    ids=["rgb", "uint16", "float64"],
)
def test_reconstruct_returns_exact_lesson_image_for_occluded_match(lesson_image):
    recognizer = foveate.Recognizer()
    recognizer.teach("part", lesson_image)
    occluded_image = lesson_image.copy()
    occluded_image[: len(lesson_image) // 3] = lesson_image[0, 0]
    reconstruction = recognizer.reconstruct(recognizer.recognize(occluded_image, min_score=0))
    assert reconstruction.dtype == lesson_image.dtype
    assert np.array_equal(reconstruction, lesson_image)


@pytest.mark.parametrize("condition", IMAGING_CONDITIONS)
@pytest.mark.parametrize("scale", [1, 2.1, 3.2])
def test_compare_reports_no_defect_for_intact_object(cam_recognizer, condition, scale):
    scene = add_noise(IMAGING_CONDITIONS[condition](render_scene((CAM, POSE._replace(scale=scale)))))
    comparison = compare_best_match(cam_recognizer, scene)
    assert comparison.defects == []
    assert not comparison.missing.any()
    assert not comparison.extra.any()
    assert np.abs(comparison.difference[comparison.compared]).mean() < 0.05
    assert "no defect" in repr(comparison)


@pytest.mark.parametrize("condition", IMAGING_CONDITIONS)
@pytest.mark.parametrize(
    ("shape", "kind", "position"),
    [
        (subtract_shapes(CAM, make_disk(4, 27 + 12j)), "missing", 25 + 11.5j),
        (subtract_shapes(CAM, make_disk(2, 8 - 5j)), "missing", 8 - 5j),
        (UNDRILLED_CAM, "extra", -8 + 6j),
        (unite_shapes(CAM, make_disk(3, -22)), "extra", -23.5 + 0j),
    ],
    ids=["chipped", "pierced", "undrilled", "burr"],
)
def test_compare_reports_kind_and_position_of_defect(cam_recognizer, condition, shape, kind, position):
    scene = add_noise(IMAGING_CONDITIONS[condition](render_scene((shape, POSE))))
    comparison = compare_best_match(cam_recognizer, scene)
    assert_single_defect(comparison, kind, position)
    image_position = complex(POSE.x, POSE.y) + POSE.scale * position * np.exp(-1j * np.radians(POSE.angle))
    assert comparison.defects[0].in_picture == pytest.approx((image_position.real, image_position.imag), abs=3)


def test_compare_does_not_attribute_large_defect_to_illumination(cam_recognizer):
    scene = add_noise(render_scene((subtract_shapes(CAM, make_rectangle(14, 40, -40, 40)), POSE)))
    assert_single_defect(compare_best_match(cam_recognizer, scene), "missing", 20 + 4.5j)


@pytest.mark.parametrize(("neighbor_y", "expected_kinds"), [(20, []), (16, ["extra"])], ids=["separate", "touching"])
def test_compare_reports_neighbor_only_if_it_touches_object(neighbor_y, expected_kinds):
    recognizer = foveate.Recognizer()
    recognizer.teach("lever", **make_lesson(LEVER, LESSON_SIDE, LESSON_SCALE))
    scene = add_noise(render_scene((unite_shapes(LEVER, make_disk(12, complex(10, neighbor_y))), POSE)))
    assert list_defect_kinds(recognizer, scene) == expected_kinds


def test_comparison_warps_image_to_lesson_coordinates_and_renders_figure(cam_recognizer):
    scene = render_scene((CAM, POSE)).astype(np.uint16) * 200 + 1000
    comparison = compare_best_match(cam_recognizer, scene)
    assert np.abs((comparison.aligned - 1000) / 200 - comparison.taught).mean() < 1
    assert comparison.draw().size[0] > 600
    assert comparison._repr_png_().startswith(b"\x89PNG")


def test_compare_excludes_pixels_outside_image(cam_recognizer):
    comparison = compare_best_match(cam_recognizer, add_noise(render_scene((CAM, Pose(268, 110, 0, 2)))))
    assert comparison.defects == []
    assert comparison.compared[80, 60]
    assert not comparison.compared[98, 125]


def test_compare_locates_defect_on_mirrored_object_with_inverted_polarity(cam_recognizer):
    scene = add_noise(255 - render_scene((UNDRILLED_CAM, POSE))[:, ::-1])
    assert_single_defect(compare_best_match(cam_recognizer, scene, mirror=True, polarity="either"), "extra", -8 + 6j)


def test_compare_locates_defect_with_tilted_camera(cam_recognizer):
    homography = make_tilt_homography(35)
    scene = add_noise(warp_to_camera(render_scene((UNDRILLED_CAM, Pose(200, 200, 70, 2)), size=IMAGE_SIZE), homography))
    assert_single_defect(compare_best_match(cam_recognizer, scene, plane=make_plane(homography)), "extra", -8 + 6j)


def test_compare_detects_defect_that_differs_only_in_chroma():
    recognizer = foveate.Recognizer()
    recognizer.teach("cam", np.dstack([make_lesson(CAM, LESSON_SIDE, LESSON_SCALE)["image"]] * 3))
    scene = np.dstack([render_scene((CAM, Pose(150.5, 110.5, 0, 2)))] * 3)
    scene[96:104, 163:171] = (255, 201, 95)  # the same luma as the foreground, 205
    (defect,) = compare_best_match(recognizer, add_noise(scene)).defects
    assert defect.in_picture == pytest.approx((166.5, 99.5), abs=1)


def test_compare_checks_only_silhouette_of_outline_lesson():
    recognizer = foveate.Recognizer()
    recognizer.teach_outline("bracket", [(-24, -20), (24, -20), (24, 0), (0, 0), (0, 20), (-24, 20)], 2)
    intact = subtract_shapes(make_rectangle(-24, 24, -20, 20), make_rectangle(0, 40, 0, 40))
    notched = subtract_shapes(intact, make_disk(4, 24 - 10j))
    marked_surface = np.full((220, 300), 70.0)
    marked_surface[100:106, 120:140] = 10
    for shape, expected_kinds in ((intact, []), (notched, ["missing"])):
        scene = add_noise(render_scene((shape, POSE), background=200, foreground=marked_surface))
        assert list_defect_kinds(recognizer, scene) == expected_kinds


def test_compare_and_unexplained_reject_invalid_arguments(cam_recognizer):
    scene = render_scene((CAM, POSE))
    match = cam_recognizer.recognize(scene)
    for changes, pattern in (({"label": "gear"}, "'gear'"), ({"matrix": np.zeros((2, 3))}, "places nothing")):
        with pytest.raises(ValueError, match=pattern):
            cam_recognizer.compare(scene, dataclasses.replace(match, **changes))
    with pytest.raises(ValueError, match="outside the image"):
        cam_recognizer.compare(scene[:20, :20], match)
    with pytest.raises(ValueError, match="threshold"):
        cam_recognizer.compare(scene, match, threshold=0)
    with pytest.raises(TypeError, match="match is of type NoneType"):
        cam_recognizer.compare(scene, None)
    with pytest.raises(ValueError, match="min_size"):
        cam_recognizer.unexplained(scene, match, min_size=0)


def compute_sorted_centers(boxes):
    return sorted((x + (width - 1) / 2, y + (height - 1) / 2) for x, y, width, height in boxes)


def test_unexplained_returns_one_box_per_unknown_object():
    recognizer = make_recognizer(hook=HOOK, lever=LEVER)
    known_objects = (HOOK, Pose(100, 90, 20, 1.5)), (LEVER, Pose(250, 260, 100, 2))
    washer = (subtract_shapes(make_disk(20), make_disk(8)), Pose(380, 90))
    disk_touching_lever = (make_disk(15), Pose(286, 285))
    noiseless_scene = render_scene(*known_objects, washer, disk_touching_lever, size=IMAGE_SIZE)
    noiseless_scene += render_scene((make_disk(15), Pose(90, 270)), size=IMAGE_SIZE, background=0, foreground=25)
    scene = add_noise(noiseless_scene * np.linspace(0.6, 1.1, IMAGE_SIZE[0]), 3)
    matches = recognizer.find(scene)
    assert matches.counts() == {"hook": 1, "lever": 1}
    boxes = recognizer.unexplained(scene, matches)
    assert np.abs(np.subtract(compute_sorted_centers(boxes), [(90, 270), (286, 285), (380, 90)])).max() < 10
    assert boxes[0][2:] == pytest.approx((41, 41), abs=2)
    assert recognizer.unexplained(scene, matches, roi=(300, 20, 150, 150)) == boxes[:1]
    assert recognizer.unexplained(scene, matches, min_size=36) == boxes[:1]
    assert recognizer.unexplained(add_noise(np.full_like(scene, 90), 20), []) == []
    red_minus_green = np.asarray(foveate.draw(scene, matches, unexplained=boxes)).astype(int) @ (1, -1, 0)
    assert (red_minus_green[70:110, 360:400] > 150).sum() > 50


def test_unexplained_ignores_black_image_border():
    scene = render_scene((make_disk(15), Pose(100, 100)), background=200, foreground=40)
    scene[0] = scene[:, -1] = 0
    assert compute_sorted_centers(foveate.Recognizer().unexplained(add_noise(scene), None)) == [(100, 100)]


def test_unexplained_reports_objects_inside_enclosing_contour_and_inside_hole_of_match():
    ring = subtract_shapes(make_disk(32), make_disk(24), make_rectangle(20, 40, -3, 3))
    recognizer = make_recognizer(ring=ring)
    unknown_objects = (make_disk(9), Pose(150, 180)), (make_disk(14), Pose(340, 150))
    scene = render_scene((ring, Pose(150, 180, 0, 2)), *unknown_objects, size=IMAGE_SIZE)
    cv2.rectangle(scene, (20, 20), (460, 340), 150, 3)
    boxes = recognizer.unexplained(scene, [match for match in recognizer.find(scene) if match.scale > 1.5])
    assert np.abs(np.subtract(compute_sorted_centers(boxes), [(150, 180), (240, 180), (340, 150)])).max() < 2


def test_unexplained_returns_only_object_whose_match_is_omitted():
    recognizer, scene = foveate.Recognizer(), tray(scatter(1))
    for label in PARTS:
        recognizer.teach(label, portrait(label))
    matches = recognizer.find(scene)
    assert recognizer.unexplained(scene, matches) == []
    ((x, y, width, height),) = recognizer.unexplained(scene, matches[1:])
    edge_points = matches[0].edge_points
    assert (x, y, x + width, y + height) == pytest.approx([*edge_points.min(0), *edge_points.max(0)], abs=4)
