"""`ClassicRecognizer.save`, `ClassicRecognizer.load`, pickling and `from_directory`."""

import copy
import pickle
import struct
from pathlib import Path

import foveate
import numpy as np
import pytest
from foveate import ClassicRecognizer, LogPolarMap
from PIL import Image
from support.classic_reference import has_pose, render_part
from support.file_fixtures import make_model_file, pack_bytes, pack_image

VERSION_1_PATH = Path(__file__).parent / "data" / "classic_version1.fov"
CLASSIC_MAGIC_NUMBER = b"\x89FOVC\r\n\x1a"
QUERY = render_part("spanner", 70, 1.2, side=96)


def render_byte_image(label):
    return render_part(label, side=56).astype(np.uint8)


def make_recognizer_with_all_fields():
    """Return a recognizer that sets every field of the format. The frozen file was saved from the same lessons."""
    recognizer = ClassicRecognizer(map=LogPolarMap(32, 36, 1.16, 60), ridge=1e-4, vote="neighbours", picture_phase=2)
    recognizer.teach("Schlüssel 钥", np.dstack([render_byte_image("door key")] * 3))
    recognizer.teach("spanner", render_byte_image("spanner").astype(np.uint16) << 8, None)
    recognizer.teach("bracket", render_part("bracket", side=56) / 255, (27, 28.5))
    return recognizer.damaged(0.1, seed=3).damaged(0.05, seed=2**63)


def pack_classic_file(lessons, *, map_fields=b"\0", vote=0, damage_steps=(), version=1):
    fields = [map_fields, struct.pack("<diiQ", 0, vote, 1, len(damage_steps)), *damage_steps]
    payload = b"".join([*fields, struct.pack("<Q", len(lessons)), *lessons])
    return make_model_file(payload, version, CLASSIC_MAGIC_NUMBER)


def pack_lesson(pixels, center_fields=b"\1\0"):
    return pack_bytes(b"spanner") + pack_image(pixels) + center_fields


@pytest.mark.parametrize("method", ["file", "pickle", "deepcopy"])
def test_round_trip_preserves_every_recall(tmp_path, method):
    original = make_recognizer_with_all_fields()
    if method == "file":
        original.save(tmp_path / "pièces 部品.fov")
        restored = ClassicRecognizer.load(tmp_path / "pièces 部品.fov")
    else:
        restored = pickle.loads(pickle.dumps(original)) if method == "pickle" else copy.deepcopy(original)
    assert restored.lessons == original.lessons
    for center in ("auto", None, (47, 48)):
        actual, expected = restored.recall(QUERY, center), original.recall(QUERY, center)
        assert repr(actual) == repr(expected)
        assert np.array_equal(actual.reconstruction, expected.reconstruction)
    restored.teach("gear", render_part("gear"))
    assert len(restored.lessons) == len(original.lessons) + 1


def test_round_trip_of_empty_recognizer_leaves_map_to_first_lesson():
    recognizers = ClassicRecognizer(), pickle.loads(pickle.dumps(ClassicRecognizer()))
    for recognizer in recognizers:
        recognizer.teach("gear", render_part("gear", scale=5, side=400))
    assert pickle.dumps(recognizers[0]) == pickle.dumps(recognizers[1])


def test_load_reads_format_version_1():
    """Never regenerate data/classic_version1.fov: every release must read this exact file."""
    recognizer = ClassicRecognizer.load(VERSION_1_PATH)
    assert recognizer.lessons == ["Schlüssel 钥", "spanner", "bracket"]
    recall, expected = recognizer.recall(QUERY), make_recognizer_with_all_fields().recall(QUERY)
    assert recall.label == "spanner"
    assert recall.weights == pytest.approx(expected.weights, abs=0.02)
    assert (recall.lesson_image.dtype, recall.lesson_image.shape) == (np.uint16, (56, 56))


def test_load_reads_file_built_from_documented_format(tmp_path):
    (tmp_path / "a.fov").write_bytes(pack_classic_file([pack_lesson(render_byte_image("spanner"))]))
    recall = ClassicRecognizer.load(tmp_path / "a.fov").recall(QUERY)
    assert recall.label == "spanner"
    assert has_pose(recall, 70, 1.2)


def test_each_loader_names_other_kind_of_model_file(tmp_path, demo_recognizer):
    demo_recognizer.save(tmp_path / "parts.fov")
    with pytest.raises(ValueError, match=r"parts.fov: it stores a Recognizer, .* with Recognizer.load"):
        ClassicRecognizer.load(tmp_path / "parts.fov")
    with pytest.raises(ValueError, match=r"it stores a ClassicRecognizer, .* with ClassicRecognizer.load"):
        foveate.Recognizer.load(VERSION_1_PATH)


VALID_LESSON = pack_lesson(np.eye(4, dtype=np.uint8))
INVALID_FILES = {
    "it is empty": b"",
    "not a model file.*ClassicRecognizer.save": b"\x89PNG\r\n\x1a\n",
    "truncated": pack_classic_file([VALID_LESSON])[:-1],
    "checksum": pack_classic_file([VALID_LESSON]).replace(b"spanner", b"spinner"),
    "newer foveate": pack_classic_file([], version=2),
    "vote is 2": pack_classic_file([], vote=2),
    "share is 1.5": pack_classic_file([], damage_steps=[struct.pack("<dQ", 1.5, 0)]),
    "damaged 1000 times": pack_classic_file([], damage_steps=[struct.pack("<dQ", 0.1, 0)] * 1001),
    "rings is 0": pack_classic_file([], map_fields=struct.pack("<?iidd", True, 0, 64, 1.08, 100)),
    "5 lessons exceed the limit of 4": pack_classic_file(
        [VALID_LESSON] * 5, map_fields=struct.pack("<?iidd", True, 4096, 4096, 1.001, 100)
    ),
    "both automatic and explicit": pack_classic_file([VALID_LESSON[:-1] + struct.pack("<?2d", True, 1, 1)]),
    "lesson 'spanner' failed: image is flat": pack_classic_file([pack_lesson(np.ones((4, 4), np.uint8))]),
}


@pytest.mark.parametrize("pattern", INVALID_FILES)
def test_load_error_names_invalid_file_and_cause(tmp_path, pattern):
    (tmp_path / "a.fov").write_bytes(INVALID_FILES[pattern])
    with pytest.raises(ValueError, match=f"a.fov.*{pattern}"):
        ClassicRecognizer.load(tmp_path / "a.fov")


def test_load_and_save_errors_name_invalid_path(tmp_path):
    for method in (ClassicRecognizer.load, ClassicRecognizer().save):
        with pytest.raises(FileNotFoundError, match="missing"):
            method(tmp_path / "missing" / "a.fov")
        with pytest.raises(TypeError, match="path"):
            method(None)
    assert list(tmp_path.iterdir()) == []


def test_from_directory_teaches_views_and_names_file_that_cannot_be_taught(tmp_path):
    (tmp_path / "key").mkdir()
    for stem, label in (("key/a", "door key"), ("key/b", "locker key"), ("spanner", "spanner")):
        Image.fromarray(render_byte_image(label)).save(tmp_path / f"{stem}.png")
    recall = ClassicRecognizer.from_directory(tmp_path, ridge=1e-4).recall(render_part("locker key", 40))
    assert (recall.label, recall.view, recall.lessons) == ("key", 1, ("key", "key", "spanner"))
    Image.new("L", (20, 20)).save(tmp_path / "uniform.png")
    with pytest.raises(ValueError, match=r"uniform\.png: image is flat"):
        ClassicRecognizer.from_directory(tmp_path)
