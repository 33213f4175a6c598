"""Objects and labels that luminance edges alone cannot detect or distinguish."""

import foveate
import numpy as np
from support.camera_simulation import add_noise, render_smooth_noise
from support.pose_assertions import assert_poses
from support.synthetic_shapes import CAM, HOOK, LEVER, Pose, make_recognizer, render_coverage, render_scene

RED, GREEN, GRAY = np.array([200, 60, 60]), np.array([60, 131, 60]), np.full(3, 102)  # equal in luma
POSE = Pose(150.3, 110.6, 37, 1.2)


def render_color_scene(background, *instances, size=(300, 220)):
    """Return a noisy RGB image of the (shape, pose, color) triples in `instances`."""
    scene = np.zeros((*size[::-1], 3)) + background
    for shape, pose, color in instances:
        scene += render_coverage(shape, pose, *size)[..., None] * (color - scene)
    return add_noise(scene, 2)


def test_find_detects_isoluminant_object_beside_high_contrast_object():
    lever_pose, background = Pose(50, 60, -20), GREEN + 3 * render_smooth_noise(seed=1)[..., None]
    scene = render_color_scene(background, (HOOK, POSE, RED), (LEVER, lever_pose, np.full(3, 240)))
    matches = make_recognizer(hook=HOOK, lever=LEVER).find(scene)
    assert matches.counts() == {"hook": 1, "lever": 1}
    assert_poses(matches, POSE, lever_pose)


def test_find_matches_isoluminant_lesson_on_any_background():
    recognizer = foveate.Recognizer()
    lesson_image = render_color_scene(GRAY, (HOOK, Pose(39.5, 39.5), RED), size=(80, 80))
    recognizer.teach("hook", lesson_image, origin=(39.5, 39.5))
    for background in (GREEN, np.full(3, 250), np.zeros(3)):
        assert_poses(recognizer.find(render_color_scene(background, (HOOK, POSE, RED))), POSE)


def test_find_rejects_inverted_luminance_despite_chroma_edges(hook_recognizer):
    assert not hook_recognizer.find(render_color_scene(np.array([200, 240, 200]), (HOOK, POSE, RED / 2)))


def test_recognize_distinguishes_equal_shapes_by_color():
    def render_hook(pose, color, size=(300, 220)):
        return np.dstack([render_scene((HOOK, pose), size=size, foreground=intensity) for intensity in color])

    recognizer, colors_by_label = foveate.Recognizer(), {"red": (250, 130, 110), "green": (110, 200, 120)}
    for label, color in colors_by_label.items():
        recognizer.teach(label, render_hook(Pose(40, 40), color, (80, 80)))
    for label, color in colors_by_label.items():
        assert recognizer.recognize(render_hook(Pose(158.7, 114.2, -62, 1.2), color)).label == label


def test_recognize_distinguishes_12_hues_of_one_shape_on_nonuniform_background():
    channel_phases = 2 * np.pi * (np.arange(12)[:, None] / 12 + np.arange(3) / 3)
    colors_by_label = dict(zip("abcdefghijkl", 170 + 80 * np.cos(channel_phases), strict=True))
    recognizer = foveate.Recognizer()
    for label, color in colors_by_label.items():
        recognizer.teach(label, render_color_scene(20, (CAM, Pose(39.5, 39.5), color), size=(80, 80)))
    background = 40 + 20 * render_smooth_noise(seed=2)[..., None]
    for label, color in colors_by_label.items():
        assert recognizer.recognize(render_color_scene(background, (CAM, POSE, 0.8 * color))).label == label
