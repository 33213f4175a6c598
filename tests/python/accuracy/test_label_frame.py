"""The origin and the zero of the angle that matches report."""

import foveate
import numpy as np
import pytest
from support.pose_assertions import assert_pose
from support.synthetic_shapes import HOOK, LEVER, Pose, make_disk, make_lesson, make_rectangle, render_scene

PLATE = make_rectangle(-30, 30, -18, 18)


def teach_shape(shape, **keywords):
    recognizer = foveate.Recognizer(threads=1)
    recognizer.teach("part", **make_lesson(shape), **keywords)
    return recognizer


def test_angle_limits_and_world_refer_to_reported_angle():
    recognizer, scene = teach_shape(HOOK, reference_angle=170), render_scene((HOOK, Pose(120, 100, 40, 1)))
    for keywords in ({}, {"angle": (-160, -140)}, {"angle": -150}, {"fit": "affine"}):
        assert recognizer.recognize(scene, **keywords).angle == pytest.approx(-150, abs=0.3)
    assert recognizer.find(scene, angle=(30, 50)) == []
    plane = foveate.Plane([[1, 0, 0], [0, -1, 0], [0, 0, 1]], (120, 100), 1)
    assert recognizer.recognize(scene, plane=plane).world[2] == pytest.approx(-150, abs=0.3)


def test_symmetric_object_reports_smallest_angle_after_reference_angle():
    match = teach_shape(PLATE, reference_angle=80).recognize(render_scene((PLATE, Pose(120, 100, 40, 1))))
    assert match.angle == pytest.approx(-60, abs=0.2)


def test_mirrored_match_has_same_angle_for_each_reference_angle():
    pose, rotated_lesson = Pose(120, 100, 25, 1), render_scene((HOOK, Pose(120, 100, 50, 1)))
    recognizer = foveate.Recognizer(threads=1)
    recognizer.teach("part", rotated_lesson, origin=(120, 100), reference_angle=50)
    scene = render_scene((HOOK, pose))[:, ::-1]
    for keywords in ({}, {"angle": (-30, -20)}):
        match = recognizer.recognize(scene, mirror=True, **keywords)
        assert (match.mirrored, match.angle) == (True, pytest.approx(-25, abs=0.2))


@pytest.mark.parametrize("roi", [None, (70, 40, 110, 110)])
@pytest.mark.parametrize("is_inverted", [False, True])
def test_further_view_inherits_frame_of_view_that_it_matches(roi, is_inverted):
    recognizer = teach_shape(LEVER)
    recognizer.teach("part", **make_lesson(HOOK), reference_angle=10, height=4)
    image = render_scene((HOOK, Pose(125, 95, 115, 1.2)))
    recognizer.teach("part", 255 - image if is_inverted else image, roi=roi)
    lesson = recognizer.lessons[2]
    assert (*lesson.origin, lesson.reference_angle, lesson.object_height) == pytest.approx((125, 95, 125, 4), abs=0.2)


def test_passed_settings_override_inherited_ones():
    recognizer, image = teach_shape(HOOK), render_scene((HOOK, Pose(125, 95, 115, 1)))
    recognizer.teach("part", image, origin=(3, 4))
    recognizer.forget("part", 0)
    recognizer.teach("part", render_scene((HOOK, Pose(135, 95, 115, 1))), reference_angle=0)
    first, second = recognizer.lessons
    assert (*first.origin, first.reference_angle) == pytest.approx((3, 4, 115), abs=0.2)
    assert (*second.origin, second.reference_angle) == pytest.approx((13, 4, 0), abs=0.5)


def test_view_of_another_shape_has_its_own_frame():
    recognizer, image = teach_shape(HOOK, reference_angle=30), render_scene((PLATE, Pose(125, 95, 20, 1)))
    recognizer.teach("part", image)
    assert_pose(recognizer.recognize(image), Pose(125, 95, 0, 1))


def compute_centroid(coverage):
    rows, columns = np.indices(coverage.shape)
    return np.average(columns, weights=coverage), np.average(rows, weights=coverage)


@pytest.mark.parametrize("shape", [HOOK, LEVER, PLATE], ids=["hook", "lever", "plate"])
@pytest.mark.parametrize("lesson_kind", ["uniform", "ramp", "alpha", "roi"])
def test_default_origin_is_area_centroid(shape, lesson_kind):
    instance = (shape, Pose(140.3, 100.6, 25, 1.5))
    alpha = render_scene(instance, background=0, foreground=255)
    keywords = {
        "uniform": {"image": render_scene(instance)},
        "ramp": {"image": render_scene(instance, background=np.linspace(255, 40, 300), foreground=10)},
        "alpha": {"image": np.dstack([render_scene(instance), alpha])},
        "roi": {"image": render_scene(instance), "roi": (70, 35, 150, 130)},
    }[lesson_kind]
    recognizer = foveate.Recognizer(threads=1)
    recognizer.teach("part", **keywords)
    assert recognizer.lessons[0].origin == pytest.approx(compute_centroid(alpha), abs=0.4)


def test_print_with_color_of_background_does_not_move_default_origin():
    image = render_scene((make_disk(50), Pose(140, 100, 0, 1)))
    for top in range(80, 120, 8):
        for left in range(105, 135, 8):
            image[top : top + 4, left : left + 4] = image[0, 0]
    recognizer = foveate.Recognizer(threads=1)
    recognizer.teach("disk", image)
    assert recognizer.lessons[0].origin == pytest.approx((140, 100), abs=0.3)
