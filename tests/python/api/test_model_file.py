"""`Recognizer.save`, `Recognizer.load` and pickling."""

import os
import pickle
import struct
from pathlib import Path

import foveate
import numpy as np
import pytest
from support.file_fixtures import make_model_file, pack_bytes, pack_image, pack_records
from support.platform_marks import requires_posix
from support.pose_assertions import assert_pose
from support.synthetic_shapes import HOOK, LEVER, Pose, make_lesson, make_rectangle, render_scene, subtract_shapes

VERSION_1_PATH = Path(__file__).parent / "data" / "version1.fov"
HOOK_LIMITS = {"scale": (0.5, 3.0), "angle": (-100.0, 100.0), "min_score": 0.5, "polarity": "either", "mirror": True}
PLANE_ARGUMENTS = ([[0.5, 0, 3], [0, 0.5, -4], [0, 0, 1]], (150, 100), 2.0)
SHIM_POLYGONS = [[(0, 0), (12, 0), (12, 8), (0, 8)], [(2, 2), (5, 2), (5, 4), (2, 4)]]
SHIM = subtract_shapes(make_rectangle(0, 48, 0, 32), make_rectangle(8, 20, 8, 16))  # at 4 pixels per unit
POSES_BY_LABEL = {"Haken 钩": Pose(60, 100, 30, 1.2), "lever": Pose(160, 60, -140, 1), "shim": Pose(220, 170, 75, 1)}
SCENE = render_scene(*zip([HOOK, LEVER, SHIM], POSES_BY_LABEL.values(), strict=True))


def make_recognizer_with_all_fields():
    """Return a recognizer that sets every field of the format. data/version1.fov was saved from the same lessons."""
    recognizer, hook, lever = foveate.Recognizer(), make_lesson(HOOK, 64), make_lesson(LEVER, 72)
    recognizer.teach("Haken 钩", **hook, mask=np.tri(64, k=50, dtype=bool), **HOOK_LIMITS)
    recognizer.teach("lever", np.dstack([lever["image"]] * 3), roi=(2, 15, 68, 40), origin=lever["origin"])
    recognizer.teach("lever", hook["image"].T.astype(np.float32) / 255, scale=(2.0, 2.5))
    recognizer.teach("lever", lever["image"].astype(np.uint16) << 8, origin=lever["origin"], scale=(0.5, 1.5))
    recognizer.teach_outline("shim", SHIM_POLYGONS, 4.0, origin=(0, 0))
    recognizer.plane = foveate.Plane(*PLANE_ARGUMENTS)
    return recognizer


def summarize_lessons(recognizer):
    return [(lesson.label, lesson.view, lesson.width, lesson.height, lesson.limits) for lesson in recognizer.lessons]


@pytest.fixture
def model_path(tmp_path, demo_recognizer):
    """The path, with non-ASCII characters, of the saved `demo_recognizer`."""
    path = tmp_path / "pièces 部品.fov"
    demo_recognizer.save(path)
    return path


@pytest.mark.parametrize("is_pickled", [False, True])
def test_round_trip_preserves_lessons_plane_and_matches(tmp_path, is_pickled):
    original = make_recognizer_with_all_fields()
    original.save(tmp_path / "a.fov")
    restored = pickle.loads(pickle.dumps(original)) if is_pickled else foveate.Recognizer.load(tmp_path / "a.fov")
    assert (summarize_lessons(restored), restored.plane) == (summarize_lessons(original), original.plane)
    for keywords in ({}, {"polarity": "ignore"}):
        assert restored.find(SCENE, **keywords) == original.find(SCENE, **keywords) != []
    for recognizer in (restored, original):
        recognizer.forget("lever")
        recognizer.teach("arm", **make_lesson(LEVER))
    assert restored.find(SCENE) == original.find(SCENE)


def test_load_reads_format_version_1():
    """Never regenerate data/version1.fov: every release must read this exact file."""
    recognizer = foveate.Recognizer.load(VERSION_1_PATH)
    lever_limits = {"scale": (0.5, 1.5)}
    assert summarize_lessons(recognizer)[:4] == [
        ("Haken 钩", 0, 64, 64, HOOK_LIMITS),
        ("lever", 0, 72, 72, lever_limits),
        ("lever", 1, 64, 64, lever_limits),
        ("lever", 2, 72, 72, lever_limits),
    ]
    assert recognizer.plane == foveate.Plane(*PLANE_ARGUMENTS)
    matches = recognizer.find(SCENE)
    assert matches.counts() == dict.fromkeys(POSES_BY_LABEL, 1)
    for match in matches:
        assert_pose(match, POSES_BY_LABEL[match.label])


def test_load_reads_documented_format_version_1(tmp_path):
    pixels = make_lesson(HOOK)["image"].tobytes()
    fields = [
        struct.pack("<?Q", False, 1),  # no plane, one lesson
        struct.pack("<Q", 4) + b"hook",  # label
        struct.pack("<B3iQ", 0, 80, 80, 1, len(pixels)) + pixels,  # uint8 image
        struct.pack("<?4i?2d?", False, 0, 0, 80, 80, True, 39.5, 39.5, False),  # no mask, roi, origin, not an outline
        struct.pack("<?2d???B?", True, 1, 2, False, False, True, 1, False),  # limits: only scale and polarity
        struct.pack("<Q", 0),  # no cache
    ]
    (tmp_path / "hook.fov").write_bytes(make_model_file(b"".join(fields)))
    recognizer = foveate.Recognizer.load(tmp_path / "hook.fov")
    assert summarize_lessons(recognizer) == [("hook", 0, 80, 80, {"scale": (1, 2), "polarity": "either"})]
    assert_pose(recognizer.recognize(SCENE), POSES_BY_LABEL["Haken 钩"])


def make_version2_file(recognizer_records=(), lesson_records=(), label_records=()):
    """Return a file with one lesson, the region (100, 50, 80, 80) of an image of 400 x 300 pixels."""
    fields = [
        pack_records(**dict(recognizer_records)),
        struct.pack("<Q", 1) + pack_bytes(b"hook"),
        struct.pack("<10i", 400, 300, *[100, 50, 80, 80] * 2) + pack_image(make_lesson(HOOK)["image"]),
        pack_records(origin=struct.pack("<2d", 139.5, 89.5), **dict(lesson_records)),
        pack_records(scale=struct.pack("<2d", 1, 2), **dict(label_records)),
        pack_bytes(b""),  # no cache
    ]
    return make_model_file(b"".join(fields), version=2)


def test_load_reads_documented_format_version_2(tmp_path):
    (tmp_path / "hook.fov").write_bytes(make_version2_file())
    recognizer = foveate.Recognizer.load(tmp_path / "hook.fov")
    assert summarize_lessons(recognizer) == [("hook", 0, 400, 300, {"scale": (1, 2)})]
    assert_pose(recognizer.recognize(SCENE), POSES_BY_LABEL["Haken 钩"])


@pytest.mark.parametrize("record_list", ["recognizer_records", "lesson_records", "label_records"])
def test_load_rejects_unknown_record_as_from_newer_release(tmp_path, record_list):
    (tmp_path / "hook.fov").write_bytes(make_version2_file(**{record_list: {"future": b"123"}}))
    with pytest.raises(ValueError, match="fov: it has the record 'future', from a newer foveate"):
        foveate.Recognizer.load(tmp_path / "hook.fov")


def test_load_rejects_record_of_wrong_size(tmp_path):
    (tmp_path / "hook.fov").write_bytes(make_version2_file(label_records={"mirror": b"\1\0"}))
    with pytest.raises(ValueError, match="'mirror' has 1 bytes, but declares 2"):
        foveate.Recognizer.load(tmp_path / "hook.fov")


def test_round_trip_preserves_empty_recognizer(tmp_path):
    foveate.Recognizer().save(tmp_path / "empty.fov")
    assert foveate.Recognizer.load(tmp_path / "empty.fov").labels == []


def test_thread_count_is_stored_in_pickle_but_not_in_model_file(model_path):
    assert foveate.Recognizer.load(model_path).threads == foveate.Recognizer().threads
    assert pickle.loads(pickle.dumps(foveate.Recognizer.load(model_path, threads=5))).threads == 5


@pytest.mark.parametrize(
    ("corrupt_content", "pattern"),
    [
        (lambda content: b"", "it is empty"),
        (lambda content: content[:11], "truncated"),
        (lambda content: content[:-1], "truncated"),
        (lambda content: content + b"\n", "damaged"),
        (lambda content: content[:999] + bytes(512) + content[1511:], "checksum"),
        (lambda content: content[:-9] + bytes([content[-9] ^ 1]) + content[-8:], "checksum"),
        (lambda content: content.replace(b"\r\n", b"\n"), "not a model file"),
        (lambda content: pickle.dumps(content), "not a model file"),
        (lambda content: make_model_file(content[20:-4], version=3), "newer foveate.*upgrade"),
        (lambda content: make_model_file(content[20:200], version=2), "more than it holds"),
    ],
)
def test_load_error_names_corrupt_file_and_cause(model_path, corrupt_content, pattern):
    model_path.write_bytes(corrupt_content(model_path.read_bytes()))
    with pytest.raises(ValueError, match=f"{model_path.name}.*{pattern}"):
        foveate.Recognizer.load(model_path)


def test_load_and_save_errors_name_invalid_path(tmp_path, demo_recognizer):
    for method in (foveate.Recognizer.load, demo_recognizer.save):
        with pytest.raises(FileNotFoundError, match="missing"):
            method(tmp_path / "missing" / "a.fov")
        with pytest.raises(OSError, match=tmp_path.name):
            method(tmp_path)
        with pytest.raises(TypeError, match="path"):
            method(None)
    assert list(tmp_path.iterdir()) == []


@requires_posix
def test_save_preserves_symlink_and_permissions_and_leaves_no_temporary_file(model_path, demo_recognizer):
    link_path = model_path.with_name("current.fov")
    link_path.symlink_to(model_path.name)
    model_path.chmod(0o640)
    demo_recognizer.forget("bracket")
    demo_recognizer.save(link_path)
    assert link_path.is_symlink()
    assert model_path.stat().st_mode & 0o777 == 0o640
    assert foveate.Recognizer.load(model_path).labels == ["door key"]
    assert set(model_path.parent.iterdir()) == {model_path, link_path}


@requires_posix
def test_save_rejects_read_only_file(model_path, demo_recognizer):
    model_path.chmod(0o444)
    with pytest.raises(OSError, match=model_path.name):
        demo_recognizer.save(model_path)


@requires_posix
def test_load_and_save_reject_fifo(tmp_path, demo_recognizer):
    fifo_path = tmp_path / "pipe"
    os.mkfifo(fifo_path)
    for method in (demo_recognizer.save, foveate.Recognizer.load):
        with pytest.raises(OSError, match=fifo_path.name):
            method(fifo_path)
    assert fifo_path.is_fifo()


def test_model_has_no_pixels_outside_roi_or_far_from_mask():
    image, is_valid = np.random.default_rng(0).integers(1, 256, (200, 300), np.uint8), np.zeros((200, 300), bool)
    image[50:130, 100:180], is_valid[50:130, 100:180] = make_lesson(HOOK)["image"], True
    recognizer = foveate.Recognizer()
    recognizer.teach("hook", image, is_valid, roi=(60, 40, 150, 100), origin=(139.5, 89.5))
    content = pickle.dumps(recognizer)
    assert [image[90, x : x + 16].tobytes() in content for x in (10, 70, 130)] == [False, False, True]

    recognizer = pickle.loads(content)
    match = recognizer.recognize(SCENE)
    assert_pose(match, POSES_BY_LABEL["Haken 钩"])
    reconstruction = recognizer.reconstruct(match)
    assert reconstruction.shape == recognizer.compare(SCENE, match).aligned.shape == image.shape
    assert np.array_equal(reconstruction[46:134, 96:184], image[46:134, 96:184])
    for border in (np.s_[45, 96:184], np.s_[134, 96:184], np.s_[46:134, 95], np.s_[46:134, 184]):
        assert np.ptp(reconstruction[border]) == 0
    assert not reconstruction[:40].any()
