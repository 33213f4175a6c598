"""`foveate.draw`."""

import dataclasses
from pathlib import Path

import foveate
import matplotlib
import numpy as np
import pytest
from foveate.demo_parts import portrait

FONT_PATH = Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf"


def compute_overlay_difference(image, matches, **keywords):
    """Return each pixel's largest channel difference between the drawings with and without `matches`."""
    without_matches = np.asarray(foveate.draw(image, [], **keywords)).astype(int)
    return np.abs(np.asarray(foveate.draw(image, matches, **keywords)) - without_matches).max(axis=2)


def test_draw_returns_unchanged_image_without_matches(demo_scene):
    assert np.array_equal(foveate.draw(demo_scene, None), demo_scene)


@pytest.mark.parametrize("background", [2, 128, 255, (0, 229, 255)])
def test_draw_marks_edges_corners_and_origin_visibly_on_any_background(demo_recognizer, demo_scene, background):
    matches = demo_recognizer.find(demo_scene, labels="bracket")
    difference = compute_overlay_difference(np.full_like(demo_scene, background), matches)
    match = matches[0]
    for x, y in np.vstack([match.edge_points, match.corners, (match.x, match.y)]).round().astype(int):
        assert difference[y - 2 : y + 3, x - 2 : x + 3].max() > 50
    assert not difference[:, :150].any()


def test_draw_does_not_cover_dense_matches_with_labels(demo_recognizer):
    match = demo_recognizer.recognize(portrait("bracket", 80))
    small_corners = match.corners / 4
    dense_matches = [
        dataclasses.replace(
            match, x=10 + x, y=10 + y, corners=np.add(small_corners, (x, y)), label="a rather long name"
        )
        for x in range(0, 400, 25)
        for y in range(0, 400, 25)
    ]
    assert (compute_overlay_difference(np.full((400, 400), 9, np.uint8), dense_matches) > 200).mean() < 0.15


def test_draw_enlarges_small_image_unless_zoom_is_set(demo_recognizer):
    small_image = portrait("bracket", 80)
    match = demo_recognizer.recognize(small_image)
    assert foveate.draw(small_image, match).size == (400, 400)
    assert foveate.draw(small_image, match, zoom=1).size == (80, 80)


def test_draw_scales_labels_with_image_size(demo_recognizer, demo_scene):
    match = demo_recognizer.find(demo_scene)[0]
    small_image_area, large_image_area = (
        np.count_nonzero(compute_overlay_difference(np.full((side, side), 9, np.uint8), match)) for side in (400, 3000)
    )
    assert large_image_area > 2 * small_image_area


@pytest.mark.parametrize(
    "convert_image",
    [lambda image: image.astype("u2") * 16, lambda image: image / 255 - 7, lambda image: image > 100],
    ids=["uint16", "float64", "bool"],
)
def test_draw_stretches_other_dtypes_to_8_bit_range(demo_scene, convert_image):
    drawing = np.asarray(foveate.draw(convert_image(demo_scene[..., 1]), None))
    assert (drawing.min(), drawing.max()) == (0, 255)
    assert np.corrcoef(drawing[..., 0].flat, demo_scene[..., 1].flat)[0, 1] > 0.95


def test_draw_ignores_hot_pixel_when_stretching(demo_scene):
    image = demo_scene[..., 1].astype(np.uint16)
    image[5, 5] = 65535
    assert (np.asarray(foveate.draw(image, None))[demo_scene[..., 1] > 170] > 200).all()


def test_draw_renders_distinct_glyphs_for_non_latin_labels(demo_recognizer, demo_scene):
    match = demo_recognizer.find(demo_scene)[0]
    cyrillic_overlay, greek_overlay = (
        compute_overlay_difference(demo_scene, dataclasses.replace(match, label=label), font=FONT_PATH)
        for label in ("ключ", "λόγο")
    )
    assert not np.array_equal(cyrillic_overlay, greek_overlay)


def test_draw_accepts_match_outside_image_with_long_multiline_label(demo_recognizer, demo_scene):
    match = dataclasses.replace(demo_recognizer.find(demo_scene, labels="bracket")[0], label="two\nlines " * 99)
    assert compute_overlay_difference(demo_scene[:200, :100], match).any()


def test_draw_error_names_invalid_argument(demo_scene):
    with pytest.raises(TypeError, match="matches"):
        foveate.draw(demo_scene, ["key"])
    with pytest.raises(ValueError, match="image has shape"):
        foveate.draw(np.zeros(9), None)
    with pytest.raises(ValueError, match=r"font missing\.ttf"):
        foveate.draw(demo_scene, None, font="missing.ttf")
    with pytest.raises(ValueError, match="zoom"):
        foveate.draw(demo_scene, None, zoom=10_000)
