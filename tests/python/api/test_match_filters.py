"""`Match.correlation`, and the limits `min_correlation`, `min_coverage` and `max_clutter`."""

import foveate
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from support.synthetic_shapes import HOOK, Pose, make_lesson, render_coverage, render_scene

CORNERS = [(0, 0), (299, 0), (299, 219), (0, 219)]
SEARCH_KEYWORDS = [{}, {"fit": "affine"}, {"plane": foveate.Plane.from_points(CORNERS, CORNERS, image_size=(300, 220))}]


def render_damaged_scene():
    """Return two hooks: at x=80 one with a missing corner and a stain, and at x=220 an intact one."""
    image = render_scene((HOOK, Pose(80, 100)), (HOOK, Pose(220, 100)))
    image[78:93, 97:106] = image[0, 0]
    image[88:112, 60:63] = image[0, 0]
    return image


@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
@pytest.mark.parametrize("channel_count", [1, 3])
def test_correlation_equals_that_of_all_pixels(channel_count, dtype):
    rng = np.random.default_rng(0)
    texture = gaussian_filter(rng.normal(0, 200, (150, 150, channel_count)), (2.5, 2.5, 0)) + 128
    image = (texture + rng.normal(0, 12, texture.shape)).clip(0, 255).astype(dtype)
    recognizer = foveate.Recognizer()
    recognizer.teach("crop", texture, roi=(40, 50, 70, 60))
    first, second = (pixels[50:110, 40:110] - pixels[50:110, 40:110].mean((0, 1)) for pixels in (texture, image))
    expected = (first * second).sum() / np.sqrt((first**2).sum() * (second**2).sum())
    assert 0.8 < expected < 0.95
    assert recognizer.recognize(image, scale=1, angle=0).correlation == pytest.approx(expected, abs=0.04)


def test_correlation_of_negative_is_negative(hook_recognizer):
    match = hook_recognizer.recognize(255 - render_scene((HOOK, Pose(80, 100, 30, 1.3))), polarity="either")
    assert match.correlation < -0.97


def test_correlation_of_uniform_sprite_is_that_of_its_silhouette():
    alpha = 255 * render_coverage(HOOK, Pose(39.5, 39.5), 80, 80)
    recognizer = foveate.Recognizer()
    recognizer.teach("hook", np.dstack([np.full_like(alpha, 200), alpha]))
    assert recognizer.recognize(render_scene((HOOK, Pose(80, 100, 30)))).correlation > 0.97


@pytest.mark.parametrize("keywords", SEARCH_KEYWORDS, ids=lambda keywords: "".join(keywords))
@pytest.mark.parametrize("limit", [{"min_coverage": 0.97}, {"max_clutter": 0.03}, {"min_correlation": 0.96}], ids=str)
def test_limit_removes_damaged_object_and_explain_admits_it(hook_recognizer, limit, keywords):
    image, keywords = render_damaged_scene(), keywords | {"min_score": 0.2}
    assert len(hook_recognizer.find(image, **keywords)) == 2
    assert [round(match.x) for match in hook_recognizer.find(image, **keywords, **limit)] == [220]
    explanation = hook_recognizer.explain(image, **keywords, **limit)
    (name,) = limit
    rejected = next(candidate for candidate in explanation.candidates if abs(candidate.match.x - 80) < 3)
    assert name.split("_")[1] in rejected.reason
    assert len(hook_recognizer.find(image, **keywords, **rejected.keywords)) == 2


def test_filter_applies_before_max_matches_and_in_recognize():
    """The hook at x=80 has the higher score, and a bright patch near it lowers its correlation."""
    image = render_scene((HOOK, Pose(80, 100)), (HOOK, Pose(220, 100)))
    image[78:93, 239:246] = image[0, 0]
    image[130:140, 40:120] = 255
    recognizer = foveate.Recognizer()
    recognizer.teach("hook", **make_lesson(HOOK))
    assert round(recognizer.find(image, max_matches=1)[0].x) == 80
    assert round(recognizer.find(image, max_matches=1, min_correlation=0.85)[0].x) == 220
    assert round(recognizer.recognize(image, min_correlation=0.85).x) == 220
