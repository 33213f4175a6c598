"""pytest marks for tests that depend on the operating system."""

import os
import sys

import pytest

requires_posix = pytest.mark.skipif(os.name != "posix", reason="requires POSIX files, terminals or signals")
requires_linux = pytest.mark.skipif(sys.platform != "linux", reason="requires fork, /proc or Linux resource limits")
