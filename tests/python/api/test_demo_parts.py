"""The images of `foveate.demo_parts`."""

import numpy as np
import pytest
from foveate.demo_parts import PARTS, TRAY, portrait


@pytest.mark.parametrize("label", PARTS)
def test_portrait_rotates_part_counterclockwise_about_image_center(label):
    upright, rotated = portrait(label).astype(int), portrait(label, angle=90)
    assert np.abs(np.rot90(upright) - rotated).mean() < 0.35 < np.abs(upright - rotated).mean()


@pytest.mark.parametrize("label", PARTS)
def test_portrait_draws_part_within_its_nominal_radius(label):
    rows, columns = np.nonzero((portrait(label) != TRAY).any(axis=2))
    assert 50 < np.hypot(rows - 79.5, columns - 79.5).max() < 65
