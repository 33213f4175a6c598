"""A file of format version 1 keeps the origins and angles that release 0.1 reported."""

import pickle
import struct

import foveate
import numpy as np
import pytest
from support.file_fixtures import make_model_file, pack_bytes, pack_image


def render_l_shape(size=96, zoom=1):
    """Return the coverage of an L shape with a hole. It uses no shared helper, because the pixels must never change."""
    rows, columns = np.indices((size, size)) / zoom
    distances = np.minimum(
        np.maximum(abs(columns - 32.3) - 10, abs(rows - 47.6) - 27),
        np.maximum(abs(columns - 48.2) - 25, abs(rows - 66.1) - 8),
    )
    return np.clip(0.5 - zoom * np.maximum(distances, 5 - np.hypot(columns - 32, rows - 35)), 0, 1)


def add_noise(image, sigma):
    return image + np.random.RandomState(0).normal(0, sigma, image.shape)


def add_speck(image):
    return np.where(np.hypot(*(np.indices(image.shape) - np.reshape((12, 84), (2, 1, 1)))) < 2, 255, image)


GRAY = 40 + 150 * render_l_shape()
LESSONS = {
    "gray": {"image": GRAY},
    "speck": {"image": add_speck(GRAY)},
    "noisy_ramp": {"image": add_noise(GRAY + np.arange(96) * (1 - render_l_shape()), 4)},
    "roi": {"image": GRAY, "roi": (10, 30, 80, 60)},
    "mask": {"image": add_speck(GRAY), "mask": np.tri(96, k=5)},
    "alpha": {"image": np.dstack([add_noise(GRAY, 3), 255 * render_l_shape()])},
    "chroma": {"image": (120, 100, 90) + render_l_shape()[..., None] * (-80, 35, 30)},
    "large_object": {"image": add_noise(40 + 150 * render_l_shape(700, 7), 2)},
    "large_image": {"image": add_noise(40 + 150 * render_l_shape(700), 2)},
}
# `Lesson.origin` in release 0.1. Never update these values.
RELEASE_ORIGINS = {
    "gray": (40.5801, 50.5991),
    "speck": (42.5924, 48.7784),
    "noisy_ramp": (36.2845, 48.6023),
    "roi": (42.416, 56.5363),
    "mask": (37.8366, 54.4691),
    "alpha": (40.7136, 51.4412),
    "chroma": (40.5824, 50.6014),
    "large_object": (285.6135, 354.592),
    "large_image": (40.5737, 50.5745),
}


def make_version1_file(image, mask=None, roi=None):
    """Return a file with one lesson that has no origin."""
    fields = [
        struct.pack("<?Q", False, 1),  # no plane, one lesson
        pack_bytes(b"part") + pack_image(image.round().astype(np.uint8)),
        b"\0" if mask is None else b"\1" + pack_image(mask.astype(np.uint8)),
        struct.pack("<4i", *(roi or (0, 0, image.shape[1], image.shape[0]))),
        bytes(7),  # no origin, drawing or limits
        pack_bytes(b""),  # no cache
    ]
    return make_model_file(b"".join(fields), version=1)


def load_version1_lesson(directory, name):
    (directory / "old.fov").write_bytes(make_version1_file(**LESSONS[name]))
    return foveate.Recognizer.load(directory / "old.fov")


@pytest.mark.parametrize("name", LESSONS)
def test_lesson_without_origin_gets_default_origin_of_release(tmp_path, name):
    migrated = load_version1_lesson(tmp_path, name)
    for recognizer in (migrated, pickle.loads(pickle.dumps(migrated))):
        (lesson,) = recognizer.lessons
        assert lesson.origin == pytest.approx(RELEASE_ORIGINS[name], abs=1e-3)
        assert lesson.reference_angle == 0


def test_lesson_keeps_its_pixels_outside_roi(tmp_path):
    recognizer = pickle.loads(pickle.dumps(load_version1_lesson(tmp_path, "roi")))
    match = recognizer.recognize(GRAY, min_score=0)
    assert (match.x, match.y, match.angle) == pytest.approx((*RELEASE_ORIGINS["roi"], 0), abs=0.1)
    assert np.array_equal(recognizer.reconstruct(match), GRAY.round())
