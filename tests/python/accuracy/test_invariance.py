"""Invariance and equivariance of the matches, on seeded random scenes."""

from typing import NamedTuple

import foveate
import numpy as np
import pytest
from PIL import Image
from support.pose_assertions import assert_poses, find_nearest_match
from support.synthetic_shapes import (
    BACKGROUND_INTENSITY,
    CAM,
    CLAMP,
    HOOK,
    LEVER,
    RAIL,
    Pose,
    make_lesson,
    make_recognizer,
    render_scene,
)

SHAPES_BY_LABEL = {"rail": RAIL, "hook": HOOK, "clamp": CLAMP, "lever": LEVER, "cam": CAM}
WIDTH, HEIGHT = 600, 400  # large enough for a search to use several threads


class Scene(NamedTuple):
    image: np.ndarray
    labels: list[str]
    poses: list[Pose]


@pytest.fixture(scope="module")
def recognizer():
    return make_recognizer(**SHAPES_BY_LABEL)


@pytest.fixture(scope="module", params=range(6))
def scene(request):
    """Six objects with sensor noise. The parameter is the seed; tests derive other random values from `poses[0]`."""
    rng = np.random.default_rng(request.param)
    positions = [(x + rng.uniform(-40, 40), y + rng.uniform(-40, 40)) for x in (100, 300, 500) for y in (100, 300)]
    poses = [Pose(x, y, rng.uniform(-180, 180), rng.uniform(0.8, 1.5)) for x, y in positions]
    labels = rng.choice(list(SHAPES_BY_LABEL), len(poses)).tolist()
    image = render_scene(*zip([SHAPES_BY_LABEL[label] for label in labels], poses, strict=True), size=(WIDTH, HEIGHT))
    return Scene((image + rng.normal(0, 2, image.shape)).round().astype(np.uint8), labels, poses)


@pytest.fixture(scope="module")
def baseline(recognizer, scene):
    """The matches in the unmodified `scene`."""
    return recognizer.find(scene.image)


def assert_equivalent_matches(
    matches, baseline, transform_pose=lambda pose: pose, position_tolerance=0.05, angle_tolerance=0.1
):
    """Assert that `matches` has the labels of `baseline`, at its poses mapped through `transform_pose`."""
    assert baseline
    assert matches.counts() == baseline.counts()
    for label in baseline.counts():
        poses = [Pose(match.x, match.y, match.angle, match.scale) for match in baseline if match.label == label]
        assert_poses(
            [match for match in matches if match.label == label],
            *map(transform_pose, poses),
            position_tolerance=position_tolerance,
            angle_tolerance=angle_tolerance,
        )


def test_find_returns_ground_truth_in_descending_score_order(scene, baseline):
    assert sorted(match.label for match in baseline) == sorted(scene.labels)
    assert_poses(baseline, *scene.poses)
    scores = [match.score for match in baseline]
    assert scores == sorted(scores, reverse=True)


def test_find_is_equivariant_to_rotation_by_90_degrees(recognizer, scene, baseline):
    def rotate_pose(pose):
        return Pose(pose.y, WIDTH - 1 - pose.x, pose.angle + 90, pose.scale)

    assert_equivalent_matches(recognizer.find(np.rot90(scene.image)), baseline, rotate_pose)


def test_find_is_equivariant_to_rotation_by_any_angle(recognizer, scene):
    padded_image = np.pad(scene.image, ((160, 160), (60, 60)), constant_values=BACKGROUND_INTENSITY)
    angle, center = scene.poses[0].angle, 359.5 * (1 + 1j)
    rotated_image = Image.fromarray(padded_image).rotate(
        angle, Image.Resampling.BICUBIC, fillcolor=BACKGROUND_INTENSITY
    )

    def rotate_pose(pose):
        position = (complex(pose.x, pose.y) - center) * np.exp(-1j * np.radians(angle)) + center
        return Pose(position.real, position.imag, pose.angle + angle, pose.scale)

    matches, baseline = recognizer.find(rotated_image), recognizer.find(padded_image)
    assert_equivalent_matches(matches, baseline, rotate_pose, position_tolerance=0.1, angle_tolerance=0.2)


def test_find_is_equivariant_to_translation(recognizer, scene, baseline):
    dx, dy = int(scene.poses[0].x) % 37 + 1, int(scene.poses[0].y) % 23 + 1
    translated_image = np.pad(scene.image, ((dy, 0), (dx, 0)), mode="wrap")

    def translate_pose(pose):
        return pose._replace(x=pose.x + dx, y=pose.y + dy)

    assert_equivalent_matches(recognizer.find(translated_image), baseline, translate_pose)


@pytest.mark.parametrize("scale", [0.65, 1.55])
def test_find_is_equivariant_to_scaling(recognizer, scene, baseline, scale):
    size = (round(scale * WIDTH), round(scale * HEIGHT))
    matches = recognizer.find(Image.fromarray(scene.image).resize(size, Image.Resampling.LANCZOS))

    def scale_pose(pose):
        return Pose(scale * (pose.x + 0.5) - 0.5, scale * (pose.y + 0.5) - 0.5, pose.angle, scale * pose.scale)

    assert_equivalent_matches(matches, baseline, scale_pose, position_tolerance=0.2, angle_tolerance=0.4)


def test_find_with_mirror_is_equivariant_to_reflection(recognizer, scene, baseline):
    def mirror_pose(pose):
        return Pose(WIDTH - 1 - pose.x, pose.y, -pose.angle, pose.scale)

    matches = recognizer.find(scene.image[:, ::-1], mirror=True)
    assert_equivalent_matches(matches, baseline, mirror_pose)
    assert all(match.mirrored for match in matches)


@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (1e-6, 0), (37.5, -4000), (0.01, 1e5), (1e12, 3)])
def test_find_is_invariant_to_gain_and_offset(recognizer, scene, baseline, gain, offset):
    matches = recognizer.find(scene.image * float(gain) + offset)
    assert_equivalent_matches(matches, baseline, position_tolerance=0.01, angle_tolerance=0.02)
    assert [match.score for match in matches] == pytest.approx([match.score for match in baseline], abs=0.01)


def test_find_is_invariant_to_thread_count(scene):
    results = []
    for thread_count in (1, 2, 7):
        recognizer = foveate.Recognizer(thread_count)
        for label, shape in SHAPES_BY_LABEL.items():
            recognizer.teach(label, **make_lesson(shape))
        results.append([match.to_dict() for match in recognizer.find(scene.image)])
    assert results[0]
    assert results[0] == results[1] == results[2]


def test_find_is_invariant_to_lesson_order(scene, baseline):
    shuffled_labels = np.random.default_rng(int(scene.poses[0].x)).permutation(list(SHAPES_BY_LABEL)).tolist()
    shuffled_recognizer = make_recognizer(**{label: SHAPES_BY_LABEL[label] for label in shuffled_labels})
    assert_equivalent_matches(shuffled_recognizer.find(scene.image), baseline)


def test_find_scores_isolated_object_independently_of_other_lessons(scene, baseline):
    """The score of an overlapped object does depend on other lessons: see test_overlapping_objects.py."""
    single_lesson_matches = make_recognizer(part=SHAPES_BY_LABEL[scene.labels[0]]).find(scene.image)
    expected_score = find_nearest_match(single_lesson_matches, scene.poses[0]).score
    assert find_nearest_match(baseline, scene.poses[0]).score == pytest.approx(expected_score, abs=0.01)


def test_match_matrix_is_consistent_with_pose(baseline):
    assert baseline
    for match in baseline:
        z = match.scale * np.exp(-1j * np.radians(match.angle))
        assert match.matrix[:, :2] == pytest.approx(np.array([[z.real, -z.imag], [z.imag, z.real]]))
        assert match.matrix @ (39.5, 39.5, 1) == pytest.approx((match.x, match.y))
