"""The environment variable FOVEATE_PARAMETERS, which a process reads once."""

import os
import subprocess
import sys

PROGRAM = """
import foveate
import numpy as np

image = np.zeros((80, 80), np.uint8)
image[20:60, 20:30] = image[50:60, 20:50] = 200
recognizer = foveate.Recognizer()
recognizer.teach("corner", image)
print(len(recognizer.find(image, search="fast")))
"""


def run_with_overrides(overrides):
    environment = os.environ | {"FOVEATE_PARAMETERS": overrides}
    return subprocess.run([sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True, check=False)


def test_override_changes_result_without_rebuild():
    assert run_with_overrides("").stdout.strip() == "1"
    assert run_with_overrides("proposal.min_gradient_similarity=2").stdout.strip() == "0"


def test_unknown_parameter_is_reported_by_name():
    assert "unknown parameter 'score.missing_name'" in run_with_overrides("score.missing_name=1").stderr
