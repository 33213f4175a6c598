"""Runs Python code in a new interpreter, for tests that change or inspect the state of the process."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import foveate

# The subprocess imports the same `foveate` and `support` as this process, from any working directory.
PYTHON_PATH = os.pathsep.join(str(Path(path).resolve().parents[1]) for path in (foveate.__file__, __file__))


def run_python(*code_blocks, cwd=None):
    """Run the dedented and concatenated `code_blocks`, and return the `CompletedProcess`."""
    command = [sys.executable, "-c", "\n".join(map(textwrap.dedent, code_blocks))]
    environment = os.environ | {"PYTHONPATH": PYTHON_PATH}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300)


def get_python_output(*code_blocks, cwd=None):
    """Return the standard output of `run_python`, and assert that its exit code is 0."""
    result = run_python(*code_blocks, cwd=cwd)
    assert result.returncode == 0, result.stderr
    return result.stdout
