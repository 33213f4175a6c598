"""What `Recognizer.compare` inspects, and what it accepts there."""

import pickle

import foveate
import numpy as np
import pytest
from support.camera_simulation import add_noise, render_smooth_noise
from support.synthetic_shapes import CAM, Pose, make_rectangle, render_coverage, render_scene, unite_shapes

POSE = Pose(80, 110, 0, 2)
RED, GREEN, GRAY = (220, 90, 90), (70, 166, 90), (40, 40, 40)  # the first two have the same luma


def compare_image(lesson, image, teach_keywords=frozendict(), **keywords):
    recognizer = foveate.Recognizer(threads=1)
    recognizer.teach("part", lesson, **teach_keywords)
    return recognizer.compare(image, recognizer.recognize(lesson), **keywords)


def add_blot(image, x, y, side=10, intensity=140):
    image = image.copy()
    image[y : y + side, x : x + side] = intensity
    return image


def render_colored_cam(foreground, background=GRAY):
    coverage = render_coverage(CAM, POSE, 300, 220)[..., None]
    return add_noise(background + coverage * np.subtract(foreground, background), 2, seed=sum(foreground))


@pytest.mark.parametrize(
    ("teach_keywords", "keywords", "expected_count"),
    [
        ({}, {}, 0),
        ({"roi": (0, 0, 300, 220)}, {}, 1),
        ({"roi": (10, 20, 280, 190)}, {}, 1),
        ({"mask": np.ones((220, 300))}, {}, 1),
        ({"mask": np.indices((220, 300))[1] < 200}, {}, 0),
        ({}, {"region": (200, 0, 100, 220)}, 1),
        ({}, {"region": np.indices((220, 300))[1] > 200}, 1),
        ({"roi": (0, 0, 300, 220)}, {"region": np.indices((220, 300))[0] > 100}, 0),
    ],
)
def test_compare_inspects_all_of_explicit_roi_mask_or_region(teach_keywords, keywords, expected_count):
    lesson = render_scene((CAM, POSE))
    comparison = compare_image(lesson, add_noise(add_blot(lesson, 250, 40)), teach_keywords, **keywords)
    assert [defect.center for defect in comparison.defects] == [pytest.approx((254.5, 44.5), abs=0.5)] * expected_count
    assert comparison.compared[44, 254] == comparison.extra[44, 254] == bool(expected_count)


def test_explicit_roi_survives_saving():
    recognizer, lesson = foveate.Recognizer(threads=1), render_scene((CAM, POSE))
    recognizer.teach("part", lesson, roi=(0, 0, 300, 220))
    loaded = pickle.loads(pickle.dumps(recognizer))
    assert len(loaded.compare(add_blot(lesson, 250, 40), loaded.recognize(lesson)).defects) == 1


def test_compare_inspects_whole_lesson_if_its_pattern_reaches_border():
    lesson = render_scene((unite_shapes(CAM, make_rectangle(-60, 0, -3, 3)), POSE))
    comparison = compare_image(lesson, add_blot(lesson, 200, 100, side=80))
    assert comparison.compared.all()
    assert [defect.area for defect in comparison.defects] == [pytest.approx(80**2, rel=0.05)]


def test_region_within_uniform_surface_uses_contrast_of_whole_object():
    lesson, region = render_scene((CAM, POSE)), (85, 95, 20, 20)
    assert compare_image(lesson, add_noise(lesson), region=region).defects == []
    (defect,) = compare_image(lesson, add_noise(add_blot(lesson, 90, 100, 5, 40)), region=region).defects
    assert defect.kind == "missing"


def test_min_area_drops_smaller_defects():
    lesson = render_scene((CAM, POSE))
    image = add_blot(add_blot(lesson, 90, 95, 4, 40), 90, 120, 9, 40)
    assert [len(compare_image(lesson, image, min_area=area).defects) for area in (0, 40, 200)] == [2, 1, 0]


def test_default_tolerance_follows_rough_edges_and_explicit_tolerance_does_not():
    rows, columns = np.indices((220, 300))
    roughness = 1.3 * render_smooth_noise(0, sigma=3)
    distance = 2 * CAM(((columns - POSE.x) + 1j * (rows - POSE.y)) / 2)
    lesson, image = (40 + 165 * np.clip(0.5 - distance - offset, 0, 1) for offset in (0, roughness))
    assert compare_image(lesson, image).defects == []
    assert len(compare_image(lesson, image, tolerance=0.3).defects) > 3
    assert len(compare_image(lesson, add_blot(image, 90, 95, 3, 40)).defects) == 1


def test_tolerance_does_not_hide_gap_in_thin_line():
    lesson = render_scene((CAM, POSE))
    lesson[100:102, 85:115] = 40
    (defect,) = compare_image(lesson, add_blot(lesson, 95, 96, 10, 205), tolerance=2.5).defects
    assert defect.center == pytest.approx((99.5, 100.5), abs=1)


@pytest.mark.parametrize("noise_stddev", [0, 5])
def test_image_without_object_is_missing_everywhere(noise_stddev):
    lesson = render_scene((CAM, POSE))
    comparison = compare_image(lesson, add_noise(np.full_like(lesson, 40), noise_stddev))
    assert comparison.missing.sum() == pytest.approx((lesson > 122).sum(), rel=0.05)


@pytest.mark.parametrize("foreground", [GREEN, (129, 129, 129), (220, 200, 60), (90, 90, 220)])
@pytest.mark.parametrize("is_alpha_masked", [False, True])
def test_object_of_another_color_is_a_defect(foreground, is_alpha_masked):
    lesson = render_colored_cam(RED)
    if is_alpha_masked:
        alpha = (255 * render_coverage(CAM, POSE, 300, 220)).astype(np.uint8)
        lesson = np.dstack([np.broadcast_to(np.uint8(RED), lesson.shape), alpha])
    (defect,) = compare_image(lesson, render_colored_cam(foreground)).defects
    assert (defect.kind, defect.area) == ("extra", pytest.approx(render_coverage(CAM, POSE, 300, 220).sum(), rel=0.15))


@pytest.mark.parametrize(
    "image",
    [
        0.5 * render_colored_cam(RED),
        0.35 * render_colored_cam(RED) + 60,
        255 * (render_colored_cam(RED) / 255) ** 0.5,
        render_colored_cam(RED) * (1.1, 1, 0.85),
        render_colored_cam(RED, background=(20, 60, 160)),
        255 - render_colored_cam(RED),
    ],
    ids=["exposure", "black level", "gamma", "white balance", "background", "negative"],
)
def test_same_color_under_other_conditions_is_no_defect(image):
    assert compare_image(render_colored_cam(RED), image).defects == []


def test_variation_accepts_colors_of_samples():
    recognizer, orange = foveate.Recognizer(threads=1), render_colored_cam((220, 180, 60))
    recognizer.teach("part", render_colored_cam(RED))
    match = recognizer.recognize(render_colored_cam(RED))
    assert recognizer.compare(orange, match).defects
    recognizer.teach_variation("part", [orange], min_score=0)
    assert not recognizer.compare(orange, match).defects


def test_comparison_reports_and_draws_what_was_not_inspected():
    def count_hatched_pixels(comparison):
        return (np.asarray(comparison.draw()) == (0xE0, 0xB0, 0)).all(axis=2).sum()

    lesson, roi = render_scene((CAM, POSE)), {"roi": (0, 0, 300, 220)}
    whole, cropped = (compare_image(lesson, image, roi) for image in (lesson, lesson[:, :225]))
    assert (whole.coverage, cropped.coverage) == (1, pytest.approx(0.75, abs=0.01))
    assert "% inspected" in repr(cropped)
    assert (
        count_hatched_pixels(whole)
        == 0
        < count_hatched_pixels(cropped)
        < count_hatched_pixels(compare_image(lesson, lesson))
    )


def test_comparison_arrays_outlive_image_and_lesson():
    recognizer, lesson = foveate.Recognizer(threads=1), render_scene((CAM, POSE))
    recognizer.teach("part", lesson)
    image = lesson.astype(np.float32)
    comparison = recognizer.compare(image, recognizer.recognize(image))
    image[:] = 0
    recognizer.forget("part")
    comparison = pickle.loads(pickle.dumps(comparison))
    assert np.array_equal(comparison.taught, lesson)
    assert np.abs(comparison.aligned - lesson).mean() < 0.1


@pytest.mark.parametrize(
    ("keywords", "pattern"),
    [
        ({"region": (250, 0, 100, 100)}, "outside the taught region"),
        ({"region": (10, 10, 0, 5)}, "is empty"),
        ({"region": np.zeros((220, 300))}, "zero everywhere"),
        ({"region": np.ones((220, 200))}, "must be the same size"),
        ({"min_area": -1}, "min_area is -1"),
    ],
)
def test_compare_rejects_invalid_region_and_min_area(keywords, pattern):
    lesson = render_scene((CAM, POSE))
    with pytest.raises(ValueError, match=pattern):
        compare_image(lesson, lesson, **keywords)
