"""Objects that contain every taught edge: which deviations are tolerated and which make an unknown object."""

import numpy as np
import pytest
from support.pose_assertions import assert_pose
from support.synthetic_shapes import (
    CAM,
    HOOK,
    LEVER,
    Pose,
    make_recognizer,
    make_rectangle,
    render_scene,
    subtract_shapes,
    unite_shapes,
)

POSES = [Pose(150.3, 110.6, angle, scale) for angle, scale in ((12, 1), (-70, 1.3), (140, 1.6), (-155, 0.9))]


@pytest.mark.parametrize("dilation", [-0.4, 0.4])
@pytest.mark.parametrize("shape", [HOOK, CAM, LEVER], ids=["hook", "cam", "lever"])
def test_recognize_accepts_slightly_dilated_or_eroded_object(shape, dilation):
    recognizer = make_recognizer(part=shape)
    for pose in POSES:
        match = recognizer.recognize(render_scene((lambda z: shape(z) - dilation, pose)))
        assert_pose(match, pose, position_tolerance=0.6, angle_tolerance=1)


def test_recognize_rejects_extra_structure_only_if_it_has_foreground_intensity():
    frame = subtract_shapes(make_rectangle(-28, 28, -20, 20), make_rectangle(-22, 22, -14, 14))
    bars = unite_shapes(*(make_rectangle(x, x + 5, -9, 9) for x in (-15, -3, 9)))
    recognizer = make_recognizer(frame=frame)
    for pose in POSES:
        assert recognizer.recognize(render_scene((frame, pose), (bars, pose))) is None
        background_with_bars = np.float32(render_scene((bars, pose), foreground=110))
        assert_pose(recognizer.recognize(render_scene((frame, pose), background=background_with_bars)), pose)
