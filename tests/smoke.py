"""Checks an installed wheel, using only its required dependencies: python tests/smoke.py"""

from importlib.metadata import files

import foveate
from foveate.demo_parts import PARTS, portrait, scatter, tray

installed_paths = [path.as_posix() for path in files("foveate")]
licenses = ("licenses/LICENSE", "eigen/COPYING.MPL2", "highway/LICENSE", "pocketfft/LICENSE.md", "pybind11/LICENSE")
for required_path in ("py.typed", "_core/__init__.pyi", *licenses):
    assert any(path.endswith(required_path) for path in installed_paths), f"the wheel does not contain {required_path}"

recognizer = foveate.Recognizer()
for label in PARTS:
    recognizer.teach(label, portrait(label))
poses = scatter()
matches = recognizer.find(tray(poses))
assert sorted(match.label for match in matches) == sorted(pose.label for pose in poses), matches
print(f"foveate {foveate.__version__} found all {len(matches)} parts")
