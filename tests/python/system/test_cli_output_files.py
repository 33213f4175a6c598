"""The command line never replaces an input, never leaves half a file, and reports what it cannot write."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
lazy import resource

import pytest
from PIL import Image
from support.platform_marks import requires_linux, requires_posix

COMMAND = [sys.executable, "-m", "foveate", "find", "parts", "tray.png"]


def read_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "arguments",
    [
        "find parts tray.png --draw .",
        "find parts tray.png --draw link",
        "find parts bracket.png --draw parts",
        "find parts/bracket.png tray.png --search-mask masks/tray.png --draw masks",
        "explain parts tray.png -o tray.png",
        "explain parts tray.png -o parts/bracket.png",
        "info parts --draw parts/bracket.png",
        "recall parts tray.png -o tray.png",
        "scales tray.png -o tray.png",
    ],
)
@requires_posix
def test_overwrite_never_replaces_input_file(run_cli, arguments):
    Path("link").symlink_to(".")
    Path("masks").mkdir()
    Image.new("L", (400, 300), 255).save("masks/tray.png")
    shutil.copy("tray.png", "bracket.png")
    original_files = read_files()
    result = run_cli(*arguments.split(), "--overwrite")
    assert result.exit_code != 0
    assert "is an input file" in result.stderr
    assert read_files() == original_files


def test_find_skips_its_earlier_drawings_but_not_other_images_in_draw_directory(run_cli, demo_scene):
    Path("images/out").mkdir(parents=True)
    for name in ("images/a.jpg", "images/out/b.jpg"):
        Image.fromarray(demo_scene).save(name)
    for draw_directory in ("images/out", "images/out", "images", "images"):
        records = run_cli("find", "parts", "images", "--format", "json", "--draw", draw_directory).parse_json_lines()
        assert [Path(record["image"]).name for record in records] == ["a.jpg", "b.jpg"]


def test_unwritable_label_file_costs_only_its_image(run_cli):
    shutil.copy("tray.png", "a.png")
    Path("labels/a.txt").mkdir(parents=True)
    result = run_cli("find", "parts", "a.png", "tray.png", "--format", "yolo", "-o", "labels", "--overwrite")
    assert result.exit_code == 1
    assert "a.txt" in result.stderr
    assert len(Path("labels/tray.txt").read_text().splitlines()) == 3


@requires_linux
def test_full_disk_leaves_no_partial_label_file_or_drawing(sample_directory):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    command = [*COMMAND, "--format", "yolo-obb", "-o", "out", "--draw", "out"]
    assert subprocess.run(command, preexec_fn=limit_file_size, capture_output=True).returncode == 1
    assert sorted(os.listdir("out")) == ["classes.txt", "data.yaml"]


@requires_posix
def test_closed_pipe_exits_with_141_without_message(sample_directory):
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    result = subprocess.run(COMMAND, stdout=write_descriptor, stderr=subprocess.PIPE)
    os.close(write_descriptor)
    assert (result.returncode, result.stderr) == (141, b"")
