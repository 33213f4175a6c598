"""The classic systems on images with the defects of photographs, and on scenes of several objects."""

import math

import numpy as np
import pytest
from foveate import ClassicRecognizer, attend, attend_objects
from foveate.demo_parts import PartPose, portrait, render_parts, scatter, tray
from PIL import Image
from support.classic_reference import LABELS, has_pose, render_part

PORTRAIT_RADIUS = 64
ROWS, COLUMNS = np.indices((256, 256))


@pytest.fixture(scope="module")
def recognizer():
    recognizer = ClassicRecognizer()
    for label in LABELS:
        recognizer.teach(label, portrait(label))
    return recognizer


def add_vignetting(image):
    return (image + 100) * (1 - ((COLUMNS - 100) ** 2 + (ROWS - 150) ** 2) / 300**2)


def add_border_lines(image):
    return np.pad(image[3:-1, 1:-2], [(3, 1), (1, 2)], constant_values=255)


def assert_recalls_match_poses(recalls, poses):
    assert len(recalls) == len(poses)
    for label, x, y, angle, radius in poses:
        recall = min(recalls, key=lambda recall: math.dist(recall.center, (x, y)))
        assert recall.label == label
        assert has_pose(recall, angle, radius / PORTRAIT_RADIUS)


@pytest.mark.parametrize("add_defect", [add_vignetting, add_border_lines, lambda image: image + 0.8 * COLUMNS])
def test_recall_ignores_nonuniform_illumination_and_border_lines(recognizer, add_defect):
    for label in LABELS:
        image = add_defect(render_part(label, 50, 1.2, (70, -60), noise_stddev=2))
        for recall in (recognizer.recall(image), *recognizer.recall_objects(image)):
            assert recall.label == label
            assert has_pose(recall, 50, 1.2 * 24 / PORTRAIT_RADIUS)
        assert len(attend_objects(image)) == 1


def test_recall_is_correct_for_tightly_cropped_object(recognizer):
    for label in LABELS:
        image = render_part(label, 20, 3)
        rows, columns = np.nonzero(image)
        assert recognizer.recall(image[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]).label == label


def test_attend_gives_equivalent_gaze_in_enlarged_image():
    image = render_part("door key", 30, 1, (60, -70), noise_stddev=2)
    expected, actual = attend(image), attend(np.kron(image, np.ones((9, 9), np.float32)))
    assert actual.center == pytest.approx(9 * np.array(expected.center) + 4, abs=1.5)
    assert actual.size == pytest.approx(9 * expected.size, rel=0.02)


@pytest.mark.parametrize(("seed", "zoom"), [(0, 1), (1, 1), (2, 3)])
def test_recall_objects_returns_label_and_pose_of_every_part_on_tray(recognizer, seed, zoom):
    scene = Image.fromarray(tray(scatter(seed))).resize((960 * zoom, 680 * zoom))
    poses = [(label, x * zoom, y * zoom, angle, radius * zoom) for label, x, y, angle, radius in scatter(seed)]
    assert_recalls_match_poses(recognizer.recall_objects(scene), poses)


def test_recall_objects_separates_adjacent_objects_and_visits_largest_first(recognizer):
    poses = [PartPose("spanner", 100, 60, 0, 60), PartPose("skeleton key", 100, 124, 0, 80)]
    recalls = recognizer.recall_objects(render_parts(poses, 200, 180))
    assert_recalls_match_poses(recalls, poses)
    assert [recall.label for recall in recalls] == ["skeleton key", "spanner"]


def test_attend_objects_does_not_return_to_enclosed_part():
    radius = np.hypot(COLUMNS - 140, ROWS - 100)
    (attention,) = attend_objects((radius < 15) | (abs(radius - 50) < 5))
    assert attention.center == pytest.approx((140, 100), abs=0.1)


def test_attend_objects_ignores_dust_and_soft_shadow():
    image = render_part("gear", translation=(60, 60)) - 60 * np.exp(-((COLUMNS - 70) ** 2 + (ROWS - 80) ** 2) / 800)
    image[20:23, 200:203] = 180
    assert [attention.center for attention in attend_objects(image)] == [pytest.approx((187.5, 187.5), abs=1)]


@pytest.mark.parametrize(
    "image",
    [
        np.zeros((99, 99)),
        np.eye(2),
        COLUMNS + 0.3 * ROWS,
        *(np.random.default_rng(0).normal(size=shape) for shape in ((256, 256), (3, 400), (17, 5))),
    ],
)
def test_recall_objects_is_empty_for_image_without_object(recognizer, image):
    assert recognizer.recall_objects(image) == []


def test_recall_objects_requires_lessons():
    with pytest.raises(ValueError, match="nothing has been taught"):
        ClassicRecognizer().recall_objects(np.zeros((99, 99)))


def test_residual_separates_unknown_objects_from_taught_ones():
    recognizer, poses = ClassicRecognizer(), scatter(0)
    for label in LABELS[::2]:
        recognizer.teach(label, portrait(label))
    for recall in recognizer.recall_objects(tray(poses)):
        pose = min(poses, key=lambda pose: math.dist(recall.center, (pose.x, pose.y)))
        assert (recall.residual < 0.07) == (pose.label in recognizer.labels)
