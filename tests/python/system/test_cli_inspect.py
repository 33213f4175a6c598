"""`foveate add-checks`, `teach-variation` and `inspect`, and the picking flags of `foveate find`."""

import csv
import json
from pathlib import Path

import foveate
import numpy as np
import pytest
from PIL import Image
from support.gauge_plate import make_plate, make_plate_recognizer
from support.synthetic_shapes import (
    HOOK,
    Pose,
    make_disk,
    make_lesson,
    make_rectangle,
    render_coverage,
    render_scene,
    subtract_shapes,
)

CHECKS = """
[plate."=bore"]
type = "circle"
center = [59.5, 79.5]
diameter = 24
limits = [23.8, inf]

[plate.pitch]
type = "distance"
first = { type = "circle", center = [59.5, 79.5], diameter = 24 }
second = { type = "line", start = [40, 109.5], end = [120, 109.5] }

[plate.surface]
type = "defect"
region = "surface.png"
max_area = 10
"""
LEFT, RIGHT = Pose(75, 70, 10), Pose(220, 140, 50)


def write_scene(name, *instances):
    Image.fromarray(render_scene(*instances)).save(name)


@pytest.fixture
def run_inspect(run_cli):
    make_plate_recognizer().save("model.fov")
    Path("setup").mkdir()
    Path("setup/checks.toml").write_text(CHECKS, encoding="utf-8-sig")
    Image.fromarray(np.pad(np.ones((60, 55), bool), ((50, 50), (76, 29)))).save("setup/surface.png")
    assert run_cli("add-checks", "model.fov", "setup/checks.toml").exit_code == 0
    write_scene("good.png", (make_plate(), LEFT), (make_plate(), RIGHT))
    write_scene("bad.png", (make_plate(), LEFT), (make_plate(bore_diameter=-2), RIGHT))
    write_scene("empty.png")
    return lambda *arguments: run_cli("inspect", "model.fov", *arguments, "--min-score", "0.05", "--scale", "1")


@pytest.mark.parametrize(
    ("arguments", "expected_status"),
    [
        (["good.png"], 0),
        (["good.png", "--expect", "plate=2", "--unexplained"], 0),
        (["empty.png", "--expect", "plate=0"], 0),
        (["good.png", "--expect", "plate=1"], 3),
        (["good.png", "--max-matches", "1", "--unexplained"], 3),
        (["good.png", "bad.png"], 3),
        (["good.png", "empty.png"], 3),
        (["good.png", "absent.png"], 1),
        (["good.png", "--expect", "gear=1"], 2),
        (["good.png", "--expect", "plate"], 2),
    ],
)
def test_exit_status_is_verdict(run_inspect, arguments, expected_status):
    result = run_inspect(*arguments)
    assert result.exit_code == expected_status
    assert ("FAIL" in result.stdout) == (expected_status in (1, 3))


def test_csv_has_row_for_each_check_and_each_image(run_inspect):
    result = run_inspect("bad.png", "empty.png", "absent.png", "--format", "csv")
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert [(row["image"], row["match"], row["check"], row["passed"]) for row in rows] == [
        ("bad.png", "", "count", "True"),
        *(("bad.png", "0", check, "True") for check in ("'=bore", "pitch", "surface")),
        ("bad.png", "1", "'=bore", "False"),
        ("bad.png", "1", "pitch", "False"),
        ("bad.png", "1", "surface", "True"),
        ("empty.png", "", "count", "False"),
        ("absent.png", "", "image", "False"),
    ]
    assert (float(rows[2]["value"]), rows[4]["value"]) == (pytest.approx(30, abs=0.05), "")


def test_json_has_null_for_unmeasurable_value_and_drawing_marks_failures(run_inspect):
    good, bad, _ = run_inspect(
        "good.png", "bad.png", "empty.png", "--format", "json", "--draw", "out"
    ).parse_json_lines()
    assert (good["passed"], bad["passed"]) == (True, False)
    assert [(row["check"], row["value"], row["low"], row["high"]) for row in bad["checks"]][4] == (
        "=bore",
        None,
        23.8,
        None,
    )
    red_counts = [
        (np.asarray(Image.open(f"out/{stem}.png")).astype(int) @ (1, -1, 0) > 100).sum()
        for stem in ("good", "bad", "empty")
    ]
    assert red_counts[0] == 0 < min(red_counts[1:])


def test_model_without_checks_is_rejected(run_cli):
    result = run_cli("inspect", "parts", "tray.png")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "has no checks" in result.stderr
    assert run_cli("inspect", "parts", "tray.png", "--expect", "door key=2").exit_code == 0


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("[plate.a]\ntype = 'oval'", "type is 'oval'"),
        ("[plate.a]\ntype = 'defect'\nmax_aera = 3", "max_aera"),
        ("[plate.a]\ntype = 'defect'\n[plate.b]\ntype = 'circle'\ncenter = [9, 9]\ndiameter = 5", "'b' of 'plate'"),
        ("[plate]\ntype = 'defect'", "not a table"),
        ("[plate", "not a TOML file"),
    ],
)
def test_invalid_checks_file_leaves_model_unchanged(run_inspect, run_cli, text, expected_message):
    Path("invalid.toml").write_text(text)
    model = Path("model.fov").read_bytes()
    result = run_cli("add-checks", "model.fov", "invalid.toml", "--replace")
    assert (result.exit_code, Path("model.fov").read_bytes()) == (2, model)
    assert expected_message in result.stderr


def test_add_checks_with_replace_removes_other_checks(run_inspect, run_cli):
    Path("one.toml").write_text("[plate.marks]\ntype = 'defect'")
    run_cli("add-checks", "model.fov", "one.toml", "--replace")
    assert [info.name for info in foveate.Recognizer.load("model.fov").list_checks("plate")] == ["marks"]


def test_teach_variation_updates_model_or_names_image_without_match(run_inspect, run_cli):
    write_scene("marked.png", (subtract_shapes(make_plate(), make_disk(4, 20 + 10j)), LEFT))
    result = run_cli("teach-variation", "model.fov", "plate", "marked.png", "empty.png")
    assert (result.exit_code, "empty.png" in result.stderr, run_inspect("marked.png").exit_code) == (2, True, 3)
    assert run_cli("teach-variation", "model.fov", "plate", "marked.png").exit_code == 0
    assert run_inspect("marked.png").exit_code == 0
    assert run_cli("teach-variation", "model.fov", "plate", "good.png", "--replace").exit_code == 0
    assert run_inspect("marked.png").exit_code == 3


def test_find_sorts_and_filters_pick_list(run_cli):
    """The second hook has a block on it, and the third an obstacle in the direction of its reference angle."""
    recognizer = foveate.Recognizer()
    recognizer.teach("hook", **make_lesson(HOOK), reference_angle=90)
    recognizer.save("model.fov")
    image = render_scene(*((HOOK, Pose(x, 110)) for x in (50, 150, 250))).astype(float)
    for shape, x in ((make_rectangle(-24, -13, -8, 8), 150), (make_rectangle(-10, 10, -45, -26), 250)):
        image += (120 - image) * render_coverage(shape, Pose(x, 110), 300, 220)
    Image.fromarray(image.astype(np.uint8)).save("hooks.png")
    Path("fingers.json").write_text(json.dumps([[(28, -5), (38, -5), (38, 5), (28, 5)]]))

    def list_positions(*flags):
        (record,) = run_cli(
            "find", "model.fov", "hooks.png", "--format", "json", "--min-score", "0.3", "--sort", "x", *flags
        ).parse_json_lines()
        return [round(match["x"]) for match in record["matches"]]

    assert list_positions() == [50, 150, 250]
    assert list_positions("--max-occlusion", "0.05") == [50, 250]
    assert list_positions("--gripper", "fingers.json") == [50, 150]
    assert run_cli("find", "model.fov", "hooks.png", "--min-clearance", "0.5").exit_code == 2


def test_coco_segmentation_follows_concave_contour(run_cli):
    Image.fromarray(make_lesson(HOOK)["image"]).save("hook.png")
    (annotation,) = json.loads(run_cli("find", "hook.png", "hook.png", "--format", "coco").stdout)["annotations"]
    assert annotation["area"] == pytest.approx(render_coverage(HOOK, Pose(40, 40), 80, 80).sum(), rel=0.02)
