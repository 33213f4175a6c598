"""Declared symmetries, near symmetries, `orientation_roi` and `Match.alternative_pose`."""

import foveate
import numpy as np
import pytest
from support.pose_assertions import assert_poses, compute_angle_difference
from support.synthetic_shapes import (
    HOOK,
    Pose,
    make_disk,
    make_lesson,
    make_recognizer,
    make_rectangle,
    make_regular_polygon,
    render_coverage,
    render_scene,
    subtract_shapes,
    unite_shapes,
)

ANGLES = (10, 75, -120, 170)
SQUARE = make_rectangle(-20, 20, -20, 20)
PACKAGE = unite_shapes(
    make_rectangle(-26, 26, -13, 13),
    make_rectangle(-21, -15, -22, 22),
    make_rectangle(15, 21, -22, 22),
    make_rectangle(-3, 3, -22, 0),
)


def render_layers(layers, pose, side):
    """Return a `side` x `side` image of the (shape, intensity) pairs in `layers`, the last on top."""
    image = np.full((side, side), 40.0)
    for shape, intensity in layers:
        image += render_coverage(shape, pose, side, side) * (intensity - image)
    return image.round().astype(np.uint8)


@pytest.mark.parametrize(
    ("shape", "order"),
    [(make_disk(24), 0), (make_rectangle(-26, 26, -18, 18), 2), (make_regular_polygon(3, 16), 3), (SQUARE, 4)],
)
def test_declared_symmetry_is_reported_and_differing_mark_is_not_learned(shape, order):
    recognizer = foveate.Recognizer()
    recognizer.teach("part", **make_lesson(subtract_shapes(shape, make_disk(3, 7 + 4j))), symmetry=order)
    pose = Pose(140.3, 100.6, 20, 1.1)
    matches = recognizer.find(render_scene((shape, pose)))
    assert_poses(matches, pose, position_tolerance=0.3, angle_tolerance=0.5)
    assert matches[0].symmetry == order
    assert matches[0].coverage > 0.97


def test_declared_order_of_one_overrides_detected_symmetry():
    recognizer = foveate.Recognizer()
    recognizer.teach("square", **make_lesson(SQUARE), symmetry=1)
    (match,) = recognizer.find(render_scene((SQUARE, Pose(140, 100, 20))))
    assert match.symmetry == 1


@pytest.mark.parametrize("angle", ANGLES)
def test_off_center_hole_decides_rotation_of_square(angle):
    plate, pose = subtract_shapes(SQUARE, make_disk(3.5, 11 + 9j)), Pose(140.3, 100.6, angle)
    matches = make_recognizer(plate=plate).find(render_scene((plate, pose)))
    assert_poses(matches, pose)
    alternative_angle, alternative_score = matches[0].alternative_pose
    assert (
        compute_angle_difference(alternative_angle, angle, 90) < 1 < compute_angle_difference(alternative_angle, angle)
    )
    assert alternative_score < matches[0].score


def test_angle_limit_keeps_object_that_fits_slightly_better_outside_it():
    layers = [(make_rectangle(-28, 28, -20, 20), 220), (make_disk(1.5, 15 + 9j), 160)]
    scene, recognizer = render_layers(layers, Pose(60, 60, 180), 120), foveate.Recognizer()
    recognizer.teach("plate", render_layers(layers, Pose(40, 40), 80), symmetry=1)
    assert compute_angle_difference(recognizer.recognize(scene).angle, 180) < 1
    assert abs(recognizer.recognize(scene, angle=(-10, 10)).angle) < 1


def test_object_without_near_symmetry_has_no_alternative_pose(hook_recognizer):
    assert hook_recognizer.recognize(render_scene((HOOK, Pose(140, 100, 20)))).alternative_pose is None


def test_ticks_on_one_side_decide_rotation_of_long_ruler():
    ruler = np.pad(np.full((60, 800), 200, np.uint8), 40, constant_values=40)
    ruler[40:55, 50:835:10] = ruler[40:55, 51:835:10] = 60
    recognizer = foveate.Recognizer()
    recognizer.teach("ruler", ruler)
    for image, expected_angle in [(ruler, 0), (ruler[::-1, ::-1], 180)]:
        match = recognizer.recognize(image)
        assert match.symmetry == 1
        assert compute_angle_difference(match.angle, expected_angle) < 0.5


@pytest.mark.parametrize("angle", ANGLES)
def test_orientation_roi_outweighs_stronger_edges_outside_it(angle):
    def render_package(pose, glint_top):
        return render_layers([(PACKAGE, 130), (make_rectangle(-20, 20, glint_top, glint_top + 5), 255)], pose, 100)

    recognizer = foveate.Recognizer()
    recognizer.teach("package", render_package(Pose(49.5, 49.5), 4), orientation_roi=(42, 23, 16, 14))
    match = recognizer.recognize(render_package(Pose(49.5, 49.5, angle), -9), min_score=0.3)
    assert compute_angle_difference(match.angle, angle) < 1
    assert compute_angle_difference(match.alternative_pose[0], angle + 180) < 2


@pytest.mark.parametrize("angle", ANGLES)
@pytest.mark.parametrize("body", [SQUARE, make_disk(24)], ids=["square", "disk"])
def test_orientation_roi_detects_mark_too_faint_for_the_edge_template(body, angle):
    layers = [(body, 220), (make_disk(3, 10 + 8j), 195)]
    recognizer = foveate.Recognizer()
    recognizer.teach("chip", render_layers(layers, Pose(40, 40), 80), orientation_roi=(44, 42, 13, 13))
    match = recognizer.recognize(render_layers(layers, Pose(60.3, 58.6, angle), 120))
    assert match.symmetry == 1
    assert compute_angle_difference(match.angle, angle) < 4


def test_teach_rejects_orientation_roi_without_edges():
    with pytest.raises(ValueError, match="orientation_roi contains no edge"):
        foveate.Recognizer().teach("square", **make_lesson(SQUARE), orientation_roi=(35, 35, 10, 10))
