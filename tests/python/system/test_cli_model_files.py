"""The commands `foveate teach`, `foveate edit` and `foveate info`."""

import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import foveate
import numpy as np
from foveate.cli.model_updates import update_model_file
from foveate.demo_parts import portrait
from PIL import Image

OUTLINE_COLOR, ORIGIN_COLOR, SYMMETRY_COLOR = (0, 229, 255), (255, 255, 255), (255, 212, 0)


def test_find_prints_equal_output_for_model_file_and_its_lesson_directory(run_cli):
    assert run_cli("teach", "parts", "-o", "models/parts.fov").exit_code == 0
    shutil.copy("models/parts.fov", "no-suffix")
    expected = run_cli("find", "parts", "tray.png").stdout
    assert run_cli("find", "models/parts.fov", "tray.png").stdout == expected
    assert run_cli("find", "no-suffix", "tray.png").stdout == expected


def test_teach_updates_existing_model_without_duplicating_lessons(run_cli):
    def teach_and_list_views(*arguments):
        assert run_cli("teach", *arguments, "-o", "parts.fov").exit_code == 0
        lessons = run_cli("info", "parts.fov", "--format", "json").parse_json_lines()
        return [(lesson["label"], lesson["view"]) for lesson in lessons]

    Image.fromarray(portrait("gear")).save("gear.png")
    assert teach_and_list_views("parts") == teach_and_list_views("parts") == [("bracket", 0), ("door key", 0)]
    assert teach_and_list_views("gear.png", "--label", "bracket") == [("bracket", 0), ("door key", 0), ("bracket", 1)]
    assert teach_and_list_views("gear.png", "--forget", "bracket") == [("door key", 0), ("gear", 0)]
    assert teach_and_list_views("--forget", "gear") == [("door key", 0)]
    assert teach_and_list_views("gear.png", "--overwrite") == [("gear", 0)]


def test_teach_saves_limits_that_info_prints_and_find_applies(run_cli):
    flags = ["--scale", 0.9, 1.1, "--angle", 0, 90, "--min-score", 0.7, "--polarity", "either", "--mirror"]
    run_cli("teach", "parts/door key.png", "--origin", 10, 20, "--roi", 5, 40, 150, 80, *flags, "-o", "key.fov")
    (lesson,) = run_cli("info", "key.fov", "--format", "json").parse_json_lines()
    expected_limits = {"scale": [0.9, 1.1], "angle": [0, 90], "min_score": 0.7, "polarity": "either", "mirror": True}
    assert (lesson["origin"], lesson["limits"]) == ([10, 20], expected_limits)
    assert "scale=(0.9, 1.1)" in run_cli("info", "key.fov").stdout
    (record,) = run_cli("find", "key.fov", "tray.png", "--format", "json").parse_json_lines()
    assert [round(match["angle"]) for match in record["matches"]] == [30]


def test_failed_teach_leaves_output_file_unchanged(run_cli):
    run_cli("teach", "parts", "-o", "parts.fov")
    Path("partial.fov").write_bytes(Path("parts.fov").read_bytes()[:-5])
    original_contents = {path: path.read_bytes() for path in map(Path, ("parts.fov", "partial.fov", "tray.png"))}
    Image.new("L", (50, 50)).save("blank.png")
    for arguments, expected_errors in [
        (["parts", "-o", "tray.png"], ["--overwrite"]),
        (["parts", "-o", "partial.fov"], ["truncated"]),
        (["blank.png", "parts", "missing.png", "--overwrite", "-o", "parts.fov"], ["blank.png", "missing.png"]),
        (["--forget", "bracket", "--forget", "typo", "-o", "parts.fov"], ["typo"]),
    ]:
        result = run_cli("teach", *arguments)
        assert result.exit_code == 2
        assert all(error in result.stderr for error in expected_errors), result.stderr
    assert {path: path.read_bytes() for path in original_contents} == original_contents


def count_pixels(path, color):
    return (foveate.read_image(path, color=True) == color).all(axis=2).sum()


def test_info_draws_outline_origin_and_symmetry(run_cli):
    Image.fromarray(np.pad(np.full((40, 40), 200, np.uint8), 20)).save("parts/square.png")
    run_cli("teach", "parts", "-o", "parts.fov")
    assert "4-fold" in run_cli("info", "parts.fov", "--labels", "square", "--draw", "square.png").stdout
    assert run_cli("info", "parts.fov", "--labels", "bracket", "--draw", "out").exit_code == 0
    for path in ("square.png", "out/lessons.png"):
        assert count_pixels(path, OUTLINE_COLOR) > 300
        assert count_pixels(path, ORIGIN_COLOR) > 30
    assert count_pixels("square.png", SYMMETRY_COLOR) > 200
    assert count_pixels("out/lessons.png", SYMMETRY_COLOR) == 0
    assert run_cli("info", "parts.fov", "--draw", "tray.png").exit_code == 2


def list_lessons(run_cli):
    return run_cli("info", "parts.fov", "--format", "json").parse_json_lines()


def test_corrected_file_replaces_its_view(run_cli):
    for name in ("spanner", "gear"):
        Image.fromarray(portrait(name)).save("gear.png")
        result = run_cli("teach", "gear.png", "-o", "parts.fov")
    assert "replaced 1" in result.stderr
    assert foveate.Recognizer.load("parts.fov").find(portrait("spanner")) == []
    assert [lesson["view_name"] for lesson in list_lessons(run_cli)] == ["gear.png"]


def test_other_directory_or_roi_is_another_view(run_cli):
    Path("side").mkdir()
    Image.fromarray(portrait("spanner")).save("side/bracket.png")
    for arguments in (["parts/bracket.png"], ["side/bracket.png"], ["side/bracket.png", "--roi", 0, 0, 90, 160]):
        run_cli("teach", *arguments, "-o", "parts.fov")
    assert [lesson["view"] for lesson in list_lessons(run_cli)] == [0, 1, 2]


def test_changed_file_with_label_is_added_with_warning(run_cli):
    for name, has_warning in [("spanner", False), ("spanner", False), ("gear", True)]:
        Image.fromarray(portrait(name)).save("capture.png")
        assert ("warning" in run_cli("teach", "capture.png", "--label", "a", "-o", "parts.fov").stderr) == has_warning
    assert len(list_lessons(run_cli)) == 2


def test_teaching_unchanged_file_again_applies_new_flags_and_keeps_other_settings(run_cli):
    run_cli("teach", "parts/bracket.png", "--origin", 10, 20, "--height", 2, "-o", "parts.fov")
    run_cli("teach", "parts/bracket.png", "--reference-angle", 45, "--scale", 1, "--angle=-30", "-o", "parts.fov")
    (lesson,) = list_lessons(run_cli)
    assert (lesson["origin"], lesson["reference_angle"], lesson["object_height"]) == ([10, 20], 45, 2)
    assert lesson["limits"] == {"scale": [1, 1], "angle": [-30, -30]}


def test_concurrent_updates_keep_both_changes(run_cli):
    run_cli("teach", "parts", "-o", "parts.fov")

    def rename_bracket():
        with update_model_file(Path("parts.fov")) as recognizer:
            recognizer.rename_label("bracket", "corner")

    with ThreadPoolExecutor() as executor, update_model_file(Path("parts.fov")) as recognizer:
        other_update = executor.submit(rename_bracket)
        assert not wait([other_update], timeout=0.5).done
        recognizer.forget("door key")
    other_update.result()
    assert foveate.Recognizer.load("parts.fov").labels == ["corner"]


def test_edit_changes_limits_views_and_name(run_cli):
    run_cli("teach", "parts", "--label", "a", "--scale", 0.5, 2, "--mirror", "-o", "parts.fov")
    flags = ["--clear", "scale", "--min-score", 0.8, "--view", 1, "--origin", 5, 6, "--forget-view", 0]
    assert run_cli("edit", "parts.fov", "a", *flags, "--rename", "b").exit_code == 0
    (lesson,) = list_lessons(run_cli)
    assert (lesson["label"], lesson["origin"], lesson["limits"]) == ("b", [5, 6], {"min_score": 0.8, "mirror": True})


def test_failed_edit_leaves_model_unchanged(run_cli):
    run_cli("teach", "parts", "--label", "a", "-o", "parts.fov")
    original_content = Path("parts.fov").read_bytes()
    for arguments, expected_error in [
        (["parts.fov", "a"], "nothing to change"),
        (["parts.fov", "--scale", 1], "no label"),
        (["parts.fov", "typo", "--scale", 1], "typo"),
        (["parts.fov", "a", "--scale", 1, "--origin", 1, 2], "--view"),
        (["parts.fov", "a", "--scale", 1, "--view", 1], "all views"),
        (["parts.fov", "a", "--clear", "size"], "--clear"),
        (["missing.fov", "a", "--scale", 1], "not a model file"),
    ]:
        result = run_cli("edit", *arguments)
        assert (result.exit_code, expected_error in result.stderr) == (2, True), result.stderr
    assert Path("parts.fov").read_bytes() == original_content
