"""`Recognizer.explain` with `at`."""

import foveate
import numpy as np
import pytest
from support.synthetic_shapes import HOOK, LEVER, Pose, make_lesson, make_rectangle, render_scene, subtract_shapes

HOOK_POSITION, LEVER_POSITION, EMPTY_POSITION = (60, 100), (190, 70), (260, 190)
SCENE = render_scene((HOOK, Pose(*HOOK_POSITION, 40, 1)), (LEVER, Pose(*LEVER_POSITION, 0, 1)))


@pytest.fixture
def recognizer():
    recognizer = foveate.Recognizer(threads=1)
    recognizer.teach("hook", **make_lesson(HOOK))
    recognizer.teach("lever", **make_lesson(LEVER))
    return recognizer


@pytest.mark.parametrize(
    ("keywords", "expected_reason"),
    [
        ({"angle": (-10, 10)}, "angle 40 is outside"),
        ({"scale": (1.3, 1.6)}, "scale 1 is outside"),
        ({"labels": "lever"}, "label"),
        ({"roi": (130, 0, 130, 140)}, "roi"),
    ],
)
def test_near_miss_at_position_names_keyword_that_finds_it(recognizer, keywords, expected_reason):
    explanation = recognizer.explain(SCENE, at=HOOK_POSITION, **keywords)
    assert explanation.matches == recognizer.find(SCENE, **keywords)
    assert all(np.hypot(c.match.x - 60, c.match.y - 100) < 80 for c in explanation.candidates)
    near_miss = explanation.near_misses[0]
    assert (near_miss.match.label, expected_reason in near_miss.reason) == ("hook", True), near_miss
    assert "hook" in recognizer.find(SCENE, **keywords | near_miss.keywords).counts()


def test_other_label_at_position_names_match_that_suppressed_it(recognizer):
    recognizer.teach("drilled lever", **make_lesson(subtract_shapes(LEVER, make_rectangle(-3, 3, -3, 3))))
    explanation = recognizer.explain(SCENE, at=LEVER_POSITION, min_score=0.2)
    assert "lies on a match of 'lever'" in explanation.summary()
    near_miss = explanation.near_misses[0]
    assert near_miss.match.label == "drilled lever"
    assert "'lever' explains the same edges better" in near_miss.reason


def test_summary_describes_position_without_candidates(recognizer):
    is_valid = np.ones(SCENE.shape, bool)
    is_valid[170:] = False
    for keywords, expected in [({}, "no lesson"), ({"roi": (0, 0, 99, 99)}, "roi"), ({"mask": is_valid}, "mask")]:
        explanation = recognizer.explain(SCENE, at=EMPTY_POSITION, **keywords)
        assert (explanation.near_misses, expected in explanation.position_summary) == ([], True)


def test_position_is_in_image_pixels_with_plane(recognizer):
    plane = foveate.Plane([[1, 0, 0], [0, 1, 0], [0, 0, 1]], (150, 100), 0.8)
    explanation = recognizer.explain(SCENE, at=HOOK_POSITION, plane=plane, angle=(-5, 5))
    assert (explanation.near_misses[0].match.x, explanation.near_misses[0].match.y) == pytest.approx((60, 100), abs=0.5)


@pytest.mark.parametrize("position", [(-1, 5), (5, 1e6), (np.nan, 5), (1, 2, 3)])
def test_invalid_position_is_rejected(recognizer, position):
    with pytest.raises(ValueError, match="at "):
        recognizer.explain(SCENE, at=position)


def test_command_explains_position(run_cli):
    (match, *_) = run_cli("find", "parts", "tray.png", "--format", "json").parse_json_lines()[0]["matches"]
    result = run_cli("explain", "parts", "tray.png", "--at", match["x"], match["y"], "--scale", 2, 2.5)
    assert "lies on no match" in result.stdout
    assert "Try --scale" in result.stdout
