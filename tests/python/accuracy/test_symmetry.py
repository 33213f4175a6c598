"""The reported rotational symmetry, and the angle of symmetric and nearly symmetric shapes."""

import numpy as np
import pytest
from support.pose_assertions import assert_poses
from support.synthetic_shapes import (
    LEVER,
    Pose,
    make_disk,
    make_recognizer,
    make_rectangle,
    make_regular_polygon,
    render_scene,
    subtract_shapes,
)

POSE = Pose(141.3, 103.8, 130, 1.15)
NEARLY_SYMMETRIC_SHAPES = {
    "link with one small hole": subtract_shapes(make_rectangle(-27, 27, -9, 9), make_disk(2.5, -19)),
    "plate with one chamfer": subtract_shapes(
        make_regular_polygon(4, 21), lambda z: 24.5 - (z * np.exp(0.25j * np.pi)).real
    ),
    "washer with a keyway": subtract_shapes(make_disk(26), make_disk(12), make_rectangle(0, 17, -3, 3)),
}


def make_nut(side_count, inradius):
    return subtract_shapes(make_regular_polygon(side_count, inradius), make_disk(inradius / 2))


@pytest.mark.parametrize("angle", [15, 110, -160, -75])
@pytest.mark.parametrize("shape_name", NEARLY_SYMMETRIC_SHAPES)
def test_find_resolves_angle_of_nearly_symmetric_shape(shape_name, angle):
    shape, pose = NEARLY_SYMMETRIC_SHAPES[shape_name], POSE._replace(angle=angle)
    matches = make_recognizer(part=shape).find(render_scene((shape, pose)))
    assert_poses(matches, pose, angle_tolerance=1)
    assert matches[0].symmetry == 1


@pytest.mark.parametrize(
    ("shape", "expected_symmetry", "expected_angle"),
    [
        (make_rectangle(-27, 27, -9, 9), 2, -50),
        (make_regular_polygon(3, 15), 3, 10),
        (make_regular_polygon(4, 20), 4, 40),
        (make_nut(6, 24), 6, 10),
        (subtract_shapes(make_disk(26), make_disk(13)), 0, 0),
        (LEVER, 1, 130),
    ],
    ids=["rectangle", "triangle", "square", "nut", "washer", "lever"],
)
def test_find_reports_symmetry_order_and_smallest_equivalent_angle(shape, expected_symmetry, expected_angle):
    (match,) = make_recognizer(part=shape).find(render_scene((shape, POSE)))
    assert (match.symmetry, match.angle) == (expected_symmetry, pytest.approx(expected_angle, abs=0.3))


@pytest.mark.parametrize("side_count", [5, 6, 8])
@pytest.mark.parametrize("inradius", [14, 19, 30, 45])
def test_teach_detects_finite_symmetry_of_nut_at_any_size(side_count, inradius):
    assert make_recognizer(3 * inradius, nut=make_nut(side_count, inradius)).lessons[0].symmetry == side_count


@pytest.mark.parametrize("inradius", [30, 45, 60])
@pytest.mark.parametrize("side_count", [6, 8, 12])
def test_recognize_reports_symmetry_of_nut(side_count, inradius):
    nut = make_nut(side_count, inradius)
    assert make_recognizer(140, nut=nut).recognize(render_scene((nut, Pose(150, 110, 7)))).symmetry == side_count
