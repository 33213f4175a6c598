"""The commands `foveate demo`, `find` and `explain`."""

import csv
import inspect
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import foveate
import numpy as np
import pytest
from foveate.cli.commands.find import run_find
from foveate.demo_parts import TRAY, portrait, scatter
from PIL import Image
from support.camera_simulation import (
    CALIBRATION_POINTS,
    IMAGE_SIZE,
    add_noise,
    make_tilt_homography,
    transform_points,
    warp_to_camera,
)
from support.platform_marks import requires_posix
from support.synthetic_shapes import HOOK, Pose, make_disk, render_scene


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_demo_prints_pose_of_every_part_and_writes_drawing(run_cli, seed):
    result = run_cli("demo", "--seed", seed)
    assert result.exit_code == 0
    rows = [line.strip().rsplit(maxsplit=7) for line in result.stdout.splitlines() if line.startswith("  ")][1:]
    actual = sorted((label, float(angle), float(scale)) for label, _, _, angle, scale, *_ in rows)
    expected = sorted((pose.label, pose.angle, pose.radius / 64) for pose in scatter(seed))
    for (label, *pose), (expected_label, *expected_pose) in zip(actual, expected, strict=True):
        assert label == expected_label
        assert pose == pytest.approx(expected_pose, rel=0.02, abs=1)
    assert foveate.read_image("foveate-demo.png").shape == (680, 960)


def test_find_json_equals_python_matches(run_cli):
    (record,) = run_cli("find", "parts", "tray.png", "--format", "json").parse_json_lines()
    matches = foveate.Recognizer.from_folder("parts").find("tray.png")
    assert matches
    expected_matches = json.loads(json.dumps([match.to_dict() for match in matches]))
    assert record == {"image": "tray.png", "page": 0, "width": 400, "height": 300, "matches": expected_matches}


def test_find_has_flag_for_every_python_keyword():
    keywords = {*inspect.signature(foveate.Recognizer.find).parameters} - {"self", "image"}
    keywords |= {*inspect.signature(foveate.Recognizer.teach).parameters} - {"self", "image", "label", "view_name"}
    assert keywords <= {*inspect.signature(run_find).parameters}


@pytest.mark.parametrize("command", ["demo", "teach", "info", "find", "explain"])
def test_help_shows_no_python_type(run_cli, command):
    help_text = run_cli(command, "--help").stdout
    assert help_text.startswith(f"Usage: foveate {command}")
    assert re.findall(r"\b(?:list|tuple)\[|\bPath\b|<(?:str|int|float|path)\b", help_text) == []


@pytest.mark.parametrize(
    ("flags", "expected_count"),
    [
        ("--scale 1.15 1.4", 1),
        ("--angle -110 40", 2),
        ("--labels bracket", 1),
        ("--roi 10 20 165 150", 1),
        ("--max-matches 2", 2),
        ("--min-score 0.8 --polarity either --mirror --timeout 600 --threads 1", 3),
    ],
)
def test_find_applies_search_flags(run_cli, flags, expected_count):
    (record,) = run_cli("find", "parts", "tray.png", "--format", "json", *flags.split()).parse_json_lines()
    assert len(record["matches"]) == expected_count


def test_find_accepts_single_image_as_model(run_cli):
    flags = ["--teach-roi", 180, 10, 190, 190, "--origin", 250, 100, "--teach-label", "angle"]
    (record,) = run_cli("find", "tray.png", "tray.png", "--format", "json", *flags).parse_json_lines()
    (match,) = record["matches"]
    assert match["label"] == "angle"
    assert (match["x"], match["y"]) == pytest.approx((250, 100), abs=0.2)


def test_find_continues_after_unreadable_file_and_searches_every_page(run_cli, demo_scene):
    Path("more/nested").mkdir(parents=True)
    Path("more/corrupt.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    Path("more/corrupt.tif").write_bytes(b"")
    Path("more/notes.txt").write_text("not an image")
    pages = [Image.fromarray(image) for image in (demo_scene, np.zeros_like(demo_scene), portrait("bracket"))]
    pages[0].save("more/nested/stack.TIF", save_all=True, append_images=pages[1:])
    flags = ["--format", "json", "--draw", "out", "--threads", 2]
    result = run_cli("find", "parts", "more", "missing.png", "tray.png", *flags)
    match_counts = [(record["page"], len(record["matches"])) for record in result.parse_json_lines()]
    assert match_counts == [(0, 3), (1, 0), (2, 1), (0, 3)]
    assert result.exit_code == 1
    assert len(result.stderr.splitlines()) == 3
    assert all(filename in result.stderr for filename in ("corrupt.png", "corrupt.tif", "missing.png"))
    drawing_paths = sorted(path.as_posix() for path in Path("out").rglob("*.png"))
    assert drawing_paths == [*(f"out/more/nested/stack.page{page}.png" for page in range(3)), "out/tray.png"]


def test_find_exits_with_zero_without_matches(run_cli):
    Image.new("L", (50, 50)).save("blank.png")
    result = run_cli("find", "parts", "blank.png")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "blank.png: no matches\n", "")


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        ("missing tray.png", "missing"),
        ("parts tray.png tray.png --scale 0.001 1", "scale"),
        ("parts tray.png --origin 1 2", "a single image"),
        ("parts tray.png parts --format yolo-obb", "--output"),
        ("parts tray.png -o tray.png", "yolo-obb"),
        ("parts tray.png --dataset out", "coco"),
        ("parts tray.png --include-empty", "csv"),
        ("parts tray.png --format yolo -o labels --dataset out", "omit --output"),
    ],
)
def test_find_prints_one_error_line_for_invalid_arguments(run_cli, arguments, expected_error):
    result = run_cli("find", *arguments.split())
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert expected_error in result.stderr


@pytest.mark.parametrize("label", ["=1+1", "-2", "@a", " +a", "[red]:key:\x1b[2J", 'a,"b"\n=c', "鍵"])
def test_find_escapes_label_in_table_json_and_csv(run_cli, label):
    arguments = ["find", "parts/bracket.png", "tray.png", f"--teach-label={label}"]
    escaped_label = label.replace("\x1b", r"\x1b").replace("\n", r"\n")
    assert escaped_label in run_cli(*arguments).stdout
    assert run_cli(*arguments, "--format", "json").parse_json_lines()[0]["matches"][0]["label"] == label
    (row,) = csv.DictReader(io.StringIO(run_cli(*arguments, "--format", "csv").stdout))
    formula_guard = "'" if label.strip()[0] in "=+-@" else ""
    assert row["label"] == formula_guard + escaped_label
    assert float(row["angle"]) == pytest.approx(-100, abs=1)


def test_find_draw_overwrites_only_previous_drawings(run_cli, demo_scene):
    assert [run_cli("find", "parts", "tray.png", "--draw", "out").exit_code for _ in range(2)] == [0, 0]
    shutil.copy("tray.png", "out/tray.png")
    result = run_cli("find", "parts", "tray.png", "--draw", "out")
    assert result.exit_code == 1
    assert "--overwrite" in result.stderr
    assert "3 matches" in result.stdout
    assert np.array_equal(foveate.read_image("out/tray.png", color=True), demo_scene)


def test_find_draw_does_not_overwrite_images_saved_by_demo(run_cli):
    run_cli("demo", "--save", "demo")
    original_content = Path("demo/tray.png").read_bytes()
    assert run_cli("find", "demo/parts", "demo/tray.png", "--draw", "demo").exit_code == 1
    assert Path("demo/tray.png").read_bytes() == original_content
    assert run_cli("demo", "--save", "demo").exit_code == 0


def test_find_draw_writes_one_file_per_input_with_equal_stem_and_skips_output_directory(run_cli, demo_scene):
    for filename in ("set/a/x.png", "set/b/x.png", "set/b/x.jpg"):
        Path(filename).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(demo_scene).save(filename)
    for _ in range(2):
        assert len(run_cli("find", "parts", "set", "--format", "json", "--draw", "set/out").parse_json_lines()) == 3
    assert len(list(Path("set/out").rglob("*.png"))) == 3


def test_find_coco_annotations_have_tight_bounding_boxes(run_cli):
    image = portrait("door key", angle=40)
    Image.fromarray(image).save("key.png")
    dataset = json.loads(run_cli("find", "parts", "tray.png", "key.png", "--format", "coco").stdout)
    assert dataset["images"][1] == {"id": 2, "file_name": "key.png", "width": 160, "height": 160}
    assert [annotation["id"] for annotation in dataset["annotations"]] == [1, 2, 3, 4]
    annotation = dataset["annotations"][-1]
    assert annotation["image_id"] == 2
    assert {"id": annotation["category_id"], "name": "door key"} in dataset["categories"]
    y, x = np.nonzero((image != TRAY).any(axis=2))
    assert annotation["bbox"] == pytest.approx([x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1], abs=3.5)
    assert annotation["area"] == pytest.approx(len(x), rel=0.1)


def test_find_yolo_obb_writes_normalized_corners_and_preserves_edited_file(run_cli):
    arguments, annotation_path = ["find", "parts", "tray.png", "--format", "yolo-obb"], Path("labels/tray.txt")
    assert run_cli(*arguments, "-o", "labels").exit_code == 0
    assert annotation_path.read_text() == run_cli(*arguments).stdout
    class_names = Path("labels/classes.txt").read_text().splitlines()
    matches = foveate.Recognizer.from_folder("parts").find("tray.png")
    for row, match in zip(np.loadtxt(annotation_path), matches, strict=True):
        assert class_names[int(row[0])] == match.label
        assert row[1:].reshape(4, 2) * (400, 300) - 0.5 == pytest.approx(match.corners, abs=0.01)

    annotation_path.write_text("edited")
    assert run_cli(*arguments, "-o", "labels").exit_code == 1
    assert annotation_path.read_text() == "edited"
    assert run_cli(*arguments, "-o", "labels", "--overwrite").exit_code == 0
    assert len(np.loadtxt(annotation_path)) == 3


def start_batch_process(image_count, **popen_options):
    """Start `foveate find` on `image_count` copies of tray.png, with its JSON output on a pipe."""
    Path("batch").mkdir()
    for index in range(image_count):
        shutil.copy("tray.png", f"batch/{index}.png")
    command = [sys.executable, "-m", "foveate", "find", "parts", "batch", "--format", "json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, **popen_options)


@requires_posix
def test_find_writes_progress_to_terminal_and_results_to_stdout(sample_directory):
    controller_fd, terminal_fd = os.openpty()
    with start_batch_process(3, stderr=terminal_fd, env=os.environ | {"TERM": "xterm"}) as process:
        stdout = process.stdout.read()
    terminal_output = os.read(controller_fd, 1 << 16)
    os.close(controller_fd)
    os.close(terminal_fd)
    assert b"0/3" in terminal_output
    assert b"label" not in terminal_output
    assert len([json.loads(line) for line in stdout.splitlines()]) == 3


@requires_posix
def test_find_exits_with_130_on_sigint_and_keeps_completed_results(sample_directory):
    reset_sigint_handler = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits SIG_IGN
    # The output for 200 images exceeds the pipe's capacity, so the process cannot finish before the signal.
    with start_batch_process(200, stderr=subprocess.PIPE, preexec_fn=reset_sigint_handler) as process:
        first_record = json.loads(process.stdout.readline())
        process.send_signal(signal.SIGINT)
        remaining_stdout, stderr = process.communicate(timeout=60)
    assert len(first_record["matches"]) == 3
    assert len(remaining_stdout.splitlines()) < 199
    assert process.returncode == 130
    assert b"Traceback" not in stderr


def test_explain_suggests_flag_and_writes_figure_without_overwriting_input(run_cli):
    result = run_cli("explain", "parts", "tray.png", "--scale", "0.9", "1.1", "-o", "figure.png")
    assert result.exit_code == 0
    assert "1 match, 2 near misses" in result.stdout
    assert "scale 1.25 is outside 0.9 to 1.1. Try --scale 0.9 1.4" in result.stdout
    assert foveate.read_image("figure.png").shape[1] == 1400
    assert run_cli("explain", "parts", "tray.png", "-o", "tray.png").exit_code == 2
    assert foveate.read_image("tray.png").shape[1] == 400


def test_find_reports_world_pose_for_model_from_svg_outline_and_calibration_csv(run_cli):
    homography = make_tilt_homography(30)
    rectified_scene = render_scene((HOOK, Pose(150, 120, 30, 2)), (make_disk(20), Pose(330, 220)), size=IMAGE_SIZE)
    Image.fromarray(add_noise(warp_to_camera(rectified_scene, homography))).save("tilted.png")
    # As a spreadsheet exports it in many locales: semicolons, decimal commas and a byte order mark.
    correspondences = np.hstack([transform_points(homography, CALIBRATION_POINTS), CALIBRATION_POINTS / 2])
    rows = [";".join(map(str, row)).replace(".", ",") for row in correspondences]
    Path("plane.csv").write_text("\n".join(["x;y;X;Y", *rows]), "utf-8-sig")
    outline = "-24,-20 24,-20 24,-9 -13,-9 -13,10 -2,10 -2,1 6,1 6,20 -24,20"
    Path("hook.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg"><polygon points="{outline}"/></svg>')

    assert "--pixels-per-unit" in run_cli("teach", "hook.svg", "-o", "hook.fov").stderr
    assert run_cli("teach", "hook.svg", "--plane", "plane.csv", "--origin", "0", "0", "-o", "hook.fov").exit_code == 0
    (record,) = run_cli("find", "hook.fov", "tilted.png", "--format", "json", "--unexplained").parse_json_lines()
    assert record["matches"][0]["world"] == pytest.approx((75, 60, -30), abs=0.3)
    assert record["matches"][0]["scale"] == pytest.approx(1, abs=0.02)
    assert len(record["unexplained"]) == 1
    assert "world_angle" in run_cli("find", "hook.fov", "tilted.png", "--fit", "affine").stdout
    assert "hook.svg, line 1" in run_cli("find", "hook.fov", "tilted.png", "--plane", "hook.svg").stderr
