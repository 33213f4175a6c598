"""The Python interface of `Recognizer`. Detection and pose accuracy are tested in ../accuracy."""

import copy
import signal
import sys
import threading
import unicodedata
from pathlib import Path

import foveate
import numpy as np
import pytest
from foveate.demo_parts import portrait
from PIL import Image
from support.platform_marks import requires_posix
from support.subprocesses import get_python_output

BLANK_IMAGE = np.zeros((50, 50), np.uint8)


def test_find_returns_every_pose_in_descending_score_order(demo_recognizer, demo_scene, demo_poses):
    matches = demo_recognizer.find(demo_scene)
    scores = [match.score for match in matches]
    assert scores == sorted(scores, reverse=True)
    for match, expected in zip(sorted(matches, key=lambda match: match.y), demo_poses, strict=True):
        assert match.label == expected.label
        assert (match.x, match.y, match.angle) == pytest.approx((expected.x, expected.y, expected.angle), abs=0.6)
        assert match.scale == pytest.approx(expected.radius / 64, rel=0.02)


def test_recognize_returns_one_match_or_none(demo_recognizer):
    assert demo_recognizer.recognize(portrait("bracket", angle=40)).label == "bracket"
    assert demo_recognizer.recognize(BLANK_IMAGE) is None
    assert demo_recognizer.find(BLANK_IMAGE) == []


def test_find_returns_equal_matches_for_path_pillow_image_and_array(demo_recognizer, demo_scene, sample_directory):
    expected = demo_recognizer.find(demo_scene)
    for image in ("tray.png", Path("tray.png"), Image.fromarray(demo_scene)):
        assert demo_recognizer.find(image) == expected


@pytest.mark.parametrize(
    ("keywords", "expected_angles"),
    [
        ({"scale": (1.15, 1.4)}, [-100]),
        ({"angle": np.array([160, 200])}, [170]),
        ({"labels": "bracket"}, [-100]),
        ({"labels": {"door key"}}, [30, 170]),
        ({"roi": (10.2, 20, 165, 150)}, [30]),
    ],
)
def test_search_methods_apply_keywords(demo_recognizer, demo_scene, keywords, expected_angles):
    batch_results = demo_recognizer.find_many([demo_scene, demo_scene], **keywords)
    for matches in (demo_recognizer.find(demo_scene, **keywords), *batch_results):
        assert sorted(match.angle for match in matches) == pytest.approx(expected_angles, abs=1)
    best_match = demo_recognizer.recognize(demo_scene, **keywords)
    assert min(abs(best_match.angle - angle) for angle in expected_angles) < 1


def test_find_applies_max_matches_polarity_and_mirror(demo_recognizer, demo_scene):
    assert len(demo_recognizer.find(demo_scene, max_matches=np.int64(2))) == 2
    assert len(demo_recognizer.find(255 - demo_scene)) == 0
    assert len(demo_recognizer.find(255 - demo_scene, polarity="either")) == 3
    assert [match.mirrored for match in demo_recognizer.find(demo_scene[:, ::-1], mirror=True)] == [True] * 3


@pytest.mark.parametrize(
    ("keyword", "value", "error_type"),
    [
        ("scale", "12", TypeError),
        ("scale", (1, 2, 3), ValueError),
        ("scale", (0.001, 1), ValueError),
        ("angle", (0, float("nan")), ValueError),
        ("min_score", "high", TypeError),
        ("min_score", 70, ValueError),
        ("polarity", "both", ValueError),
        ("mirror", "no", TypeError),
        ("labels", [1], TypeError),
        ("labels", ["nut"], ValueError),
        ("roi", (0, 0, 1e12, 5), ValueError),
        ("roi", (900, 0, 5, 5), ValueError),
        ("max_matches", -1, ValueError),
        ("max_matches", 1.5, TypeError),
        ("timeout", "soon", TypeError),
    ],
)
def test_find_error_names_keyword_with_invalid_value(demo_recognizer, demo_scene, keyword, value, error_type):
    with pytest.raises(error_type, match=keyword):
        demo_recognizer.find(demo_scene, **{keyword: value})


@pytest.fixture
def second_bracket_view(demo_recognizer):
    """Adds a view to the label 'bracket' of `demo_recognizer`. The value is the result of `teach`."""
    return demo_recognizer.teach("bracket", portrait("gear", 100), origin=(1, 2), scale=(0.5, 2), polarity="either")


def test_teach_adds_view_to_existing_label(demo_recognizer, second_bracket_view):
    assert second_bracket_view == 1
    lesson = demo_recognizer.lessons[-1]
    assert (lesson.label, lesson.view, lesson.width, lesson.origin) == ("bracket", 1, 100, (1, 2))
    assert lesson.limits == {"scale": (0.5, 2), "polarity": "either"}
    assert demo_recognizer.labels == ["door key", "bracket"]
    assert "'door key', 'bracket'" in repr(demo_recognizer)


def test_forget_removes_all_views_of_label_and_does_not_affect_copy(demo_recognizer, demo_scene, second_bracket_view):
    recognizer_copy = copy.copy(demo_recognizer)
    demo_recognizer.forget("bracket")
    assert demo_recognizer.labels == ["door key"]
    assert demo_recognizer.find(demo_scene).counts() == {"door key": 2}
    assert len(recognizer_copy.find(demo_scene)) == 3
    with pytest.raises(ValueError, match="bracket"):
        demo_recognizer.forget("bracket")


@pytest.mark.parametrize(
    ("label", "image", "error_type"),
    [(7, portrait("gear"), TypeError), ("\udcff", BLANK_IMAGE, ValueError), ("a", BLANK_IMAGE, ValueError)],
    ids=["integer label", "surrogate in label", "blank image"],
)
def test_failed_teach_leaves_labels_unchanged(demo_recognizer, label, image, error_type):
    with pytest.raises(error_type):
        demo_recognizer.teach(label, image)
    assert demo_recognizer.labels == ["door key", "bracket"]


def test_teach_warns_of_duplicate_lesson_with_filename_of_caller(demo_recognizer):
    with pytest.warns(foveate.LookAlikeWarning, match="'spare' is indistinguishable from 'door key'") as records:
        demo_recognizer.teach("spare", portrait("door key"))
    assert records[0].filename == __file__


def test_from_folder_maps_files_to_labels_and_subdirectories_to_views(sample_directory):
    view_directory = sample_directory / "parts" / unicodedata.normalize("NFD", "Blätter")
    view_directory.mkdir()
    for label in ("oak leaf", "maple leaf"):
        Image.fromarray(portrait(label)).save(view_directory / f"{label}.BMP")
    (sample_directory / "parts" / "notes.txt").write_text("not an image")
    recognizer = foveate.Recognizer.from_folder("parts", threads=1, mirror=True)
    labels_and_views = sorted((lesson.label, lesson.view) for lesson in recognizer.lessons)
    assert labels_and_views == [("Blätter", 0), ("Blätter", 1), ("bracket", 0), ("door key", 0)]
    assert recognizer.threads == 1
    assert all(lesson.limits == {"mirror": True} for lesson in recognizer.lessons)


def test_from_folder_error_states_why_directory_is_invalid(sample_directory):
    (sample_directory / "empty").mkdir()
    Image.fromarray(BLANK_IMAGE).save("parts/blank.png")
    for path, pattern in (("empty", "no image files"), ("tray.png", "is a file"), ("parts", r"teach .*blank\.png")):
        with pytest.raises(ValueError, match=pattern):
            foveate.Recognizer.from_folder(path)
    with pytest.raises(FileNotFoundError):
        foveate.Recognizer.from_folder("missing")


def test_find_raises_builtin_timeout_error(demo_recognizer, demo_scene):
    with pytest.raises(TimeoutError, match="timeout"):
        demo_recognizer.find(np.tile(demo_scene, (4, 4, 1)), timeout=1e-6)


@requires_posix
def test_find_runs_signal_handlers_during_search(demo_recognizer):
    """Python coalesces pending signals, so a search that does not check for them causes one handler call, not three."""
    noise = np.random.default_rng(0).integers(0, 256, (1000, 1000), np.uint8).repeat(4, 0).repeat(4, 1)
    interrupted_functions = []

    def handle_alarm(signal_number, frame):
        interrupted_functions.append(frame.f_code.co_name)
        if interrupted_functions[-3:] == ["find_matches"] * 3:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise InterruptedError

    previous_handler = signal.signal(signal.SIGALRM, handle_alarm)
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    try:
        with pytest.raises(InterruptedError):
            demo_recognizer.find(noise, scale=(0.1, 10), polarity="ignore", mirror=True)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler)


def test_find_releases_gil(demo_recognizer, demo_scene):
    """With a switch interval of 100 s, the main thread runs during the search only if `find` releases the GIL."""
    image, matches = np.tile(demo_scene, (4, 4, 1)), []
    search_thread = threading.Thread(target=lambda: matches.extend(demo_recognizer.find(image)))
    previous_interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        search_thread.start()
        match_count_before_join = len(matches)
        search_thread.join()
    finally:
        sys.setswitchinterval(previous_interval)
    assert (match_count_before_join, len(matches)) == (0, 48)


def test_import_does_not_load_slow_dependencies():
    slow_modules = {"PIL", "typer", "rich", "matplotlib", "pandas", "ezdxf", "svgelements"}
    code = f"import sys, foveate; print(sorted({slow_modules} & set(sys.modules)))"
    assert get_python_output(code).strip() == "[]"
