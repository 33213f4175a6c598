import json
import sys
import warnings
from typing import NamedTuple

import foveate
import pytest
from foveate import cli
from foveate.demo_parts import PartPose, portrait, render_parts
from PIL import Image
from support.synthetic_shapes import HOOK, make_recognizer

pytest.register_assert_rewrite("support.pose_assertions")

DEMO_LABELS = ("door key", "bracket")


@pytest.fixture(scope="session")
def demo_poses():
    """The ground truth of `demo_scene`, sorted by y."""
    return [
        PartPose("door key", 90.3, 100.6, 30, 64),
        PartPose("bracket", 270, 110, -100, 80),
        PartPose("door key", 150, 230, 170, 52),
    ]


@pytest.fixture(scope="session")
def demo_scene(demo_poses):
    """A read-only 400 x 300 RGB image of two door keys and a bracket."""
    image = render_parts(demo_poses, 400, 300)
    image.flags.writeable = False
    return image


@pytest.fixture
def demo_recognizer():
    """A recognizer of DEMO_LABELS. Each origin is the lesson's center, which `PartPose` also refers to."""
    recognizer = foveate.Recognizer(threads=2)
    for label in DEMO_LABELS:
        recognizer.teach(label, portrait(label), origin=(79.5, 79.5))
    return recognizer


@pytest.fixture(scope="session")
def hook_recognizer():
    """A recognizer of the shape HOOK. Tests share it, so they must not modify it."""
    return make_recognizer(hook=HOOK)


@pytest.fixture
def sample_directory(tmp_path, monkeypatch, demo_scene):
    """A temporary working directory that contains the lessons of DEMO_LABELS in parts/ and `demo_scene` as tray.png."""
    (tmp_path / "parts").mkdir()
    for label in DEMO_LABELS:
        Image.fromarray(portrait(label)).save(tmp_path / "parts" / f"{label}.png")
    Image.fromarray(demo_scene).save(tmp_path / "tray.png")
    monkeypatch.chdir(tmp_path)
    return tmp_path


class CliResult(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str

    def parse_json_lines(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


@pytest.fixture
def run_cli(sample_directory, monkeypatch, capsys):
    """A function that runs the `foveate` command in this process, in `sample_directory`."""

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["foveate", *map(str, arguments)])
        with warnings.catch_warnings(), pytest.raises(SystemExit) as exit_info:
            cli.main()
        return CliResult(exit_info.value.code or 0, *capsys.readouterr())

    return run_command
