"""Images that contain no taught object produce no match."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from support.camera_simulation import render_checkerboard
from support.synthetic_shapes import (
    BACKGROUND_INTENSITY,
    FOREGROUND_INTENSITY,
    HOOK,
    LEVER,
    Pose,
    make_disk,
    make_polyline,
    make_recognizer,
    make_rectangle,
    render_scene,
    unite_shapes,
)

POSE = Pose(141.3, 103.8, 27, 1.15)
HOOK_SCENE = render_scene((HOOK, POSE))
IMAGES_WITHOUT_HOOK = {
    "black": np.zeros((220, 300), np.uint8),
    "white": np.full((220, 300), 255, np.uint8),
    "one pixel": np.ones((1, 1)),
    "one row": np.arange(900)[None] % 7,
    "linear ramp": np.indices((220, 300)).sum(0),
    "white noise": np.random.default_rng(1).integers(0, 256, (220, 300), np.uint8),
    "low-pass noise": gaussian_filter(np.random.default_rng(1).normal(size=(440, 600)), 4),
    "checkerboard": render_checkerboard(300, 220, 11),
    "mirrored hook": HOOK_SCENE[::-1],
    "inverted hook": ~HOOK_SCENE,
    "unknown object": render_scene((LEVER, POSE)),
}


@pytest.mark.parametrize("image_name", IMAGES_WITHOUT_HOOK)
def test_find_and_recognize_return_no_match_without_taught_object(hook_recognizer, image_name):
    assert not hook_recognizer.find(IMAGES_WITHOUT_HOOK[image_name])
    assert hook_recognizer.recognize(IMAGES_WITHOUT_HOOK[image_name]) is None


@pytest.mark.parametrize("angle", [0, 25])
def test_find_does_not_match_bar_in_stripes_of_same_width(angle):
    rows, columns = np.indices((260, 500))
    stripe_offset = (rows * np.cos(np.radians(angle)) + columns * np.sin(np.radians(angle))) % 50 - 25
    stripe_coverage = np.clip(4.5 - np.abs(stripe_offset), 0, 1)
    stripes = BACKGROUND_INTENSITY + (FOREGROUND_INTENSITY - BACKGROUND_INTENSITY) * stripe_coverage
    assert not make_recognizer(140, bar=make_rectangle(-55, 55, -4, 4)).find(stripes)


@pytest.mark.parametrize("square_size", [5, 6, 8])
def test_find_does_not_match_dot_pattern_at_border_of_checkerboard(square_size):
    dot_centers = [complex(17 * column - 20, 17 * row - 20) for row in range(4) for column in range(3 - row, 4)]
    dots = [make_disk(6, center) for center in dot_centers]
    recognizer = make_recognizer(110, pad=unite_shapes(*dots, make_polyline(8, -34 + 6j, 4 - 32j, -16 - 32j)))
    checkerboard = 255 * render_checkerboard(30 * square_size, 30 * square_size, square_size)
    assert len(recognizer.find(checkerboard.astype(np.uint8))) == 0
