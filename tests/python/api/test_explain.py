"""`Recognizer.explain`: the rejection reason of each near miss, and the keywords with which `find` accepts it."""

import numpy as np
import pytest
from support.camera_simulation import (
    IMAGE_SIZE,
    add_noise,
    make_plane,
    make_tilt_homography,
    render_clutter,
    transform_points,
    warp_to_camera,
)
from support.synthetic_shapes import (
    CAM,
    LEVER,
    Pose,
    make_lesson,
    make_recognizer,
    make_rectangle,
    mirror_shape,
    render_scene,
    subtract_shapes,
)

LEVER_POSE = Pose(380, 270, 10, 1.2)
CAM_POSE = Pose(150, 150, 30, 1.5)
TRUNCATED_CAM = subtract_shapes(CAM, make_rectangle(12, 40, -40, 40))


@pytest.fixture(scope="module")
def recognizer():
    return make_recognizer(cam=CAM, lever=LEVER)


def render_scene_with_lever(shape, pose, foreground=230):
    """Return a noisy, cluttered image of LEVER at LEVER_POSE and `shape` at `pose` with intensity `foreground`."""
    background = render_scene((LEVER, LEVER_POSE), size=IMAGE_SIZE, background=render_clutter() + 60, foreground=230)
    scene = render_scene((shape, pose), size=IMAGE_SIZE, background=background.astype(float), foreground=foreground)
    return add_noise(scene)


@pytest.mark.parametrize(
    ("shape", "pose", "foreground", "keywords", "expected_reason", "expected_keyword"),
    [
        (CAM, CAM_POSE._replace(scale=2.9), 230, {}, "scale 2.9 is outside 0.4 to 2.5", "scale"),
        (CAM, CAM_POSE._replace(scale=0.8), 230, {"scale": (1, 1.5)}, "scale 0.8 is outside 1 to 1.5", "scale"),
        (CAM, CAM_POSE._replace(angle=70), 230, {"angle": (-20, 20)}, "angle 70 is outside -20 to 20", "angle"),
        (mirror_shape(CAM), CAM_POSE, 230, {}, "mirrored", "mirror"),
        (CAM, CAM_POSE, 0, {}, "negative", "polarity"),
        (TRUNCATED_CAM, CAM_POSE, 230, {"min_score": 0.99}, "edges are missing", "min_score"),
        (CAM, CAM_POSE, 230, {"labels": "lever"}, "label is not among", "labels"),
        (CAM, CAM_POSE, 230, {"roi": (260, 0, 220, 360)}, "outside the roi", "roi"),
    ],
)
def test_explain_reports_rejection_reason_and_keyword_that_makes_find_accept(
    recognizer, shape, pose, foreground, keywords, expected_reason, expected_keyword
):
    scene = render_scene_with_lever(shape, pose, foreground)
    explanation = recognizer.explain(scene, **keywords)
    assert explanation.matches == recognizer.find(scene, **keywords)
    assert explanation.matches.counts() == {"lever": 1}
    near_miss = explanation.near_misses[0]
    assert near_miss.match.label == "cam"
    assert (near_miss.match.x, near_miss.match.y) == pytest.approx(pose[:2], abs=1)
    assert expected_reason in near_miss.reason
    assert list(near_miss.keywords) == [expected_keyword]
    assert f"Try {expected_keyword}=" in str(explanation)
    assert recognizer.find(scene, **keywords | near_miss.keywords).counts() == {"lever": 1, "cam": 1}


def test_explain_reports_rejection_by_label_limit_and_by_max_matches():
    recognizer, scene = make_recognizer(lever=LEVER), render_scene_with_lever(CAM, CAM_POSE)
    recognizer.teach("cam", **make_lesson(CAM), scale=(0.9, 1.1))
    assert recognizer.explain(scene).near_misses[0].reason == "scale 1.5 is outside 0.9 to 1.1"
    assert recognizer.explain(scene, scale=(1, 2), max_matches=1).near_misses[0].keywords == {"max_matches": None}


def test_explain_names_label_that_suppressed_similar_lesson():
    recognizer = make_recognizer(cam=CAM)
    recognizer.teach("large cam", **make_lesson(CAM, 100, 1.25))
    (near_miss,) = recognizer.explain(add_noise(render_scene((CAM, Pose(150, 110, 30, 1.05))))).near_misses
    assert near_miss.match.label == "large cam"
    assert near_miss.reason.startswith("'cam' explains the same")
    assert not near_miss.keywords


def test_explain_without_thorough_lists_only_candidates_of_find(recognizer):
    scene = render_scene_with_lever(CAM, CAM_POSE._replace(scale=2.9))
    explanation = recognizer.explain(scene, thorough=False)
    assert [candidate.match for candidate in explanation.candidates if candidate.accepted] == recognizer.find(scene)
    for candidate in explanation.candidates:
        assert not candidate.wider
        assert candidate.accepted != bool(candidate.reason)
    best_candidate = explanation.candidates[0]
    assert best_candidate.evidence["missing"] < 0.05
    assert 200 < best_candidate.explained < 350
    assert explanation.fixations == []


@pytest.mark.parametrize("thorough", [False, True])
def test_explain_statistics_count_items_of_each_step_before_max_matches(recognizer, thorough):
    scene = render_scene_with_lever(CAM, CAM_POSE)
    explanation = recognizer.explain(scene, thorough=thorough, max_matches=1)
    statistics = explanation.statistics
    assert len(explanation.matches) == 1
    assert statistics.select.output_count == 2
    assert statistics.propose.output_count >= statistics.refine.input_count > statistics.refine.output_count
    assert statistics.refine.output_count >= statistics.score.input_count >= statistics.score.output_count
    assert statistics.score.output_count == statistics.select.input_count
    assert statistics.reidentify[:2] == (0, 0)
    assert statistics.propose.seconds > 0
    assert str(statistics).splitlines()[-1].split()[:3] == ["select", str(statistics.select.input_count), "2"]


@pytest.mark.parametrize("is_tilted", [False, True])
def test_explain_with_roi_reports_fixations_in_full_image_coordinates_and_recall_weights(recognizer, is_tilted):
    homography = make_tilt_homography(35) if is_tilted else np.eye(3)
    scene = warp_to_camera(render_scene((LEVER, LEVER_POSE), size=IMAGE_SIZE), homography)
    plane = make_plane(homography) if is_tilted else None
    explanation = recognizer.explain(scene, roi=(250, 150, 230, 210), plane=plane)
    ((lever_x, lever_y),) = transform_points(homography, LEVER_POSE[:2])
    assert max(np.hypot(fixation.x - lever_x, fixation.y - lever_y) for fixation in explanation.fixations) < 110
    label, _view, weight = explanation.recall_weights[0]
    assert label == "lever"
    assert weight > 0.7
    assert explanation.focus.glance.shape == (18, 32)
    assert explanation.focus.spectrum.shape == (18, 8)
    assert len(explanation.matches) == 1
    assert explanation.near_misses == []


@pytest.mark.parametrize(
    "scene",
    [np.zeros((3, 3)), np.zeros((40, 900)), render_scene((CAM, Pose(150, 110, 0, 2.9)))],
    ids=["tiny", "narrow", "near miss"],
)
def test_figure_renders_for_any_image_size_and_label_with_invalid_mathtext(scene):
    explanation = make_recognizer(**{r"$\frac$ cam": CAM}).explain(scene)
    assert explanation._repr_png_().startswith(b"\x89PNG")
    texts = [text.get_text() for axes in explanation.figure().axes for text in axes.texts]
    assert any("scale 2.9 is outside" in text for text in texts) == bool(scene.any())
