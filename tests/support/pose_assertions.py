"""Comparison of matches with ground-truth poses."""

import numpy as np

# Tolerances for an object that is blurred, occluded or poorly lit.
LOOSE_TOLERANCES = frozendict(position_tolerance=0.5, angle_tolerance=0.8)


def compute_angle_difference(first, second, period=360):
    """Return the absolute difference of two angles in degrees, modulo `period`."""
    return abs((first - second + period / 2) % period - period / 2)


def compute_position_error(match, pose):
    return np.hypot(match.x - pose.x, match.y - pose.y)


def find_nearest_match(matches, pose):
    return min(matches, key=lambda match: compute_position_error(match, pose))


def assert_pose(match, pose, position_tolerance=0.2, angle_tolerance=0.3):
    """Assert that `match` has `pose`, up to its symmetry, and that its fields are finite and in range.

    `position_tolerance` is in pixels and `angle_tolerance` in degrees. The relative scale error may be 1.5 times
    `angle_tolerance` in radians, since both displace a point in proportion to its radius.
    """
    assert match is not None
    assert compute_position_error(match, pose) <= position_tolerance, match
    period = 360 / (match.symmetry or 360_000)  # symmetry=0 is a circular shape, for which every angle is correct
    assert compute_angle_difference(match.angle, pose.angle, period) <= angle_tolerance, match
    assert abs(match.scale / pose.scale - 1) <= 1.5 * np.radians(angle_tolerance), match
    values = [match.x, match.y, match.angle, match.scale, match.residual, *match.matrix.flat, *match.corners.flat]
    assert np.isfinite(values).all()
    assert -180 < match.angle <= 180
    assert all(0 <= fraction <= 1 for fraction in (match.score, match.coverage, match.clutter))


def assert_poses(matches, *poses, **tolerances):
    """Assert that `matches` contains one match for each of `poses`, and no other match."""
    assert len(matches) == len(poses), matches
    for pose in poses:
        assert_pose(find_nearest_match(matches, pose), pose, **tolerances)
