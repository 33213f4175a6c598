"""The examples, links and completeness of README.md and docs/."""

import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import foveate
import matplotlib
import pytest
from foveate.demo_parts import PARTS, portrait, scatter, tray
from PIL import Image
from support.doc_examples import DOCUMENTS, ROOT, extract_examples

LANGUAGES = ("python", "sh", "bash", "shell")
# `pip` and `pytest` are no-ops: the package is already installed, and `pytest` would run this test recursively.
SHELL_PRELUDE = f"""
python() {{ {shlex.quote(sys.executable)} "$@"; }}
foveate() {{ python -m foveate "$@"; }}
pip() {{ :; }}
pytest() {{ :; }}
"""


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    """A directory with the image files that the examples read."""
    directory = tmp_path_factory.mktemp("inputs")
    images_by_stem = {f"parts/{label}": portrait(label) for label in PARTS}
    images_by_stem |= {"key": portrait("door key"), "unknown": portrait("door key", angle=40, scale=1.1)}
    images_by_stem |= {"tray": tray(scatter(0)), "more/monday": tray(scatter(1)), "more/tuesday": tray(scatter(2))}
    for stem, image in images_by_stem.items():
        (directory / stem).parent.mkdir(exist_ok=True)
        Image.fromarray(image).save(directory / f"{stem}.png", compress_level=1)
    return directory


@pytest.mark.parametrize(
    "document", [path for path in DOCUMENTS if extract_examples(path, *LANGUAGES)], ids=lambda path: path.name
)
def test_python_and_shell_examples_run_in_order_without_error(document, input_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(input_directory, tmp_path / "work"))
    matplotlib.use("agg")
    namespace = {"__name__": "__main__"}
    for language, line_index, code in extract_examples(document, *LANGUAGES):
        if language == "python":
            exec(compile("\n" * line_index + code, document, "exec"), namespace)
        elif os.name == "posix":
            result = subprocess.run(["bash", "-euo", "pipefail", "-c", SHELL_PRELUDE + code], capture_output=True)
            assert result.returncode == 0, f"{document.name}, line {line_index}: {result.stderr.decode()}"


@pytest.mark.parametrize("document", DOCUMENTS, ids=lambda path: path.name)
def test_relative_link_targets_exist(document):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", document.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not Path(document.parent, target).exists()] == []


def test_command_line_reference_mentions_every_flag():
    reference = (ROOT / "docs/command-line.md").read_text(encoding="utf-8")
    flags = set()
    for command in re.findall(r"(?m)^## foveate ([\w-]+)", reference):
        help_text = subprocess.check_output([sys.executable, "-m", "foveate", command, "--help"], text=True)
        flags |= set(re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", help_text))
    assert "--scale" in flags
    assert [flag for flag in flags if flag not in reference] == []


def test_python_reference_mentions_every_public_name():
    documented_words = set(re.findall(r"\w+", (ROOT / "docs/python.md").read_text(encoding="utf-8")))
    public_names = set(foveate.__all__)
    for public_class in (foveate.Recognizer, foveate.Plane, foveate.Match, foveate.Comparison, foveate.Explanation):
        members = {name: member for name, member in inspect.getmembers(public_class) if not name.startswith("_")}
        public_names |= {*members, *getattr(public_class, "__dataclass_fields__", ())}
        public_names.update(*(inspect.signature(member).parameters for member in members.values() if callable(member)))
    assert public_names - documented_words == {"self"}
