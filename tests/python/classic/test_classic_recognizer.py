"""`ClassicRecognizer` against the reference implementation and the experiments of Wechsler and Zimmerman."""

import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from foveate import ClassicRecognizer, LogPolarMap
from PIL import Image
from scipy import ndimage
from support.classic_reference import (
    LABELS,
    ReferenceRecognizer,
    compute_correlation,
    compute_log_polar_coordinates,
    has_pose,
    render_part,
)

UNIFORM_IMAGE = np.full((99, 99), 200, np.uint8)


def make_classic_recognizer(labels=LABELS, render_lesson=render_part, center="auto", **options):
    recognizer = ClassicRecognizer(**options)
    for label in labels:
        recognizer.teach(label, render_lesson(label), center)
    return recognizer


@pytest.fixture(scope="module")
def recognizer():
    return make_classic_recognizer()


def count_correct_recalls(recognizer, scale=1.0, center=None, **render_options):
    """Return how many of the 12 parts, each at a different angle, are recalled with the correct label and pose."""
    correct_count = 0
    for index, label in enumerate(LABELS):
        angle = 31 * index
        recall = recognizer.recall(render_part(label, angle, scale, seed=index, **render_options), center)
        correct_count += recall.label == label and has_pose(recall, angle, scale)
    return correct_count


def test_recall_equals_reference_implementation(recognizer):
    image = render_part("door key", 135, 1.3, noise_stddev=10)
    reference = ReferenceRecognizer([render_part(label) for label in LABELS])
    weights, angle, scale, reconstruction, snr_db = reference.recall(image)
    recall = recognizer.recall(image, None)
    assert recall.label == "door key"
    assert recall.weights == pytest.approx(weights, abs=2e-3)
    assert recall.angle == pytest.approx(angle, abs=2.9)
    assert recall.scale == pytest.approx(scale, rel=0.04)
    valid_mask = abs(compute_log_polar_coordinates()[0] - 31.5) < 31.5
    assert abs(recall.reconstruction - reconstruction)[valid_mask].max() < 1
    assert recall.snr_db == pytest.approx(snr_db, abs=0.1)


def test_recall_is_exact_for_lesson_image(recognizer):
    image, log_polar_map = render_part("gear"), LogPolarMap()
    recall = recognizer.recall(image, None)
    assert recall.weights == pytest.approx(np.eye(12)[LABELS.index("gear")], abs=1e-4)
    assert (recall.angle, recall.scale, *recall.center) == pytest.approx((0, 1, 127.5, 127.5), abs=1e-3)
    assert recall.reconstruction == pytest.approx(log_polar_map.inverse(log_polar_map(image)), abs=0.05)
    assert recall.snr_db > 60


@pytest.mark.parametrize("scale", [0.8, 1.4, 2])
def test_recall_returns_label_and_pose_of_rotated_and_scaled_part(recognizer, scale):
    assert count_correct_recalls(recognizer, scale) >= 11


def test_recall_with_options_of_paper_reconstructs_from_laplacian_phase():
    recognizer, log_polar_map = make_classic_recognizer(vote="neighbours", picture_phase=2), LogPolarMap()
    assert count_correct_recalls(recognizer, 1.2) >= 9
    samples = log_polar_map(render_part("bracket"))
    magnitude1, _, _, phase2 = log_polar_map.spectra(samples - samples.mean())
    expected = log_polar_map.inverse(np.fft.irfft2(magnitude1 * np.exp(1j * phase2)))
    assert compute_correlation(recognizer.recall(render_part("bracket"), None).reconstruction, expected) > 0.999


def test_recall_snr_decreases_with_noise_while_label_and_pose_stay_correct(recognizer):
    snr_db = [recognizer.recall(render_part("bracket", 20, noise_stddev=stddev)).snr_db for stddev in (0, 30, 90)]
    assert snr_db[0] > snr_db[1] > snr_db[2]
    assert count_correct_recalls(recognizer, noise_stddev=20) >= 11


def test_recall_reconstructs_occluded_region(recognizer):
    image, occluded_image = render_part("piston rod"), render_part("piston rod")
    occluded_image[:, 142:] = 0
    recall, occlusion_mask = recognizer.recall(occluded_image, None), image - occluded_image > 100
    assert recall.label == "piston rod"
    assert recall.reconstruction[occlusion_mask].mean() > 0.3 * image[occlusion_mask].mean()


def test_recall_with_settle_has_higher_snr_for_noisy_images(recognizer):
    images = [render_part(label, 40, 1.2, noise_stddev=30) for label in LABELS]
    linear_snr_db, settled_snr_db = (
        np.median([recognizer.recall(image, settle=settle).snr_db for image in images]) for settle in (False, True)
    )
    assert settled_snr_db > linear_snr_db + 1


def test_damaged_degrades_reconstruction_gradually_and_leaves_original_unchanged():
    recognizer, image = make_classic_recognizer(map=LogPolarMap(32, 32, 1.08**2)), render_part("bracket")
    recalls = [recognizer.damaged(fraction).recall(image, None) for fraction in (0, 0.3, 0.5, 0.75, 0.9)]
    correlations = [compute_correlation(recall.reconstruction, image) for recall in recalls]
    assert all(np.diff(correlations) < 0)
    assert correlations[-1] > 0.1
    assert all(recall.label == "bracket" for recall in recalls)
    assert recognizer.recall(image, None).snr_db == recalls[0].snr_db


def test_recall_of_translated_object_requires_explicit_or_automatic_center(recognizer):
    assert count_correct_recalls(recognizer, translation=(60, -45)) <= 1
    centered_recognizer = make_classic_recognizer(center=None)
    assert count_correct_recalls(centered_recognizer, center=(187.5, 82.5), translation=(60, -45)) >= 11
    assert count_correct_recalls(recognizer, center="auto", translation=(60, -45), noise_stddev=10) >= 11


def test_explicit_center_corresponds_to_centroid_of_lessons_by_default(recognizer):
    image = render_part("door key", 100, 1.3, (60, -45))
    recall = recognizer.recall(image, ndimage.center_of_mass(image)[::-1])
    assert recall.label == "door key"
    assert has_pose(recall, 100, 1.3)


def test_image_center_corresponds_to_centroid_of_lesson_that_is_not_centered():
    recognizer = make_classic_recognizer(LABELS[4:8], lambda label: render_part(label, translation=(-50, 30)))
    recall = recognizer.recall(render_part("gear", 0, 1.3), None)
    assert recall.label == "gear"
    assert has_pose(recall, 0, 1.3)


def test_recall_with_automatic_center_extends_scale_range(recognizer):
    assert count_correct_recalls(recognizer, 12, side=640) <= 5
    assert count_correct_recalls(recognizer, 12, "auto", side=640) >= 11
    assert count_correct_recalls(recognizer, 0.5, "auto", translation=(70.3, 20.6)) >= 10


def test_recall_reconstructs_translated_lesson_at_its_taught_position():
    recognizer = ClassicRecognizer()
    for label in LABELS[4:8]:
        recognizer.teach(label, render_part(label, translation=(-50, 30)), "auto")
    recall = recognizer.recall(render_part("bracket", 70, 2, translation=(40, 40)), "auto")
    assert recall.label == "bracket"
    assert has_pose(recall, 70, 2)
    assert compute_correlation(recall.reconstruction, render_part("bracket", translation=(-50, 30))) > 0.9


def test_recall_selects_nearest_characteristic_view_of_tilted_object():
    def render_tilted_part(label, tilt_degrees=0):
        stretch = 1 / np.cos(np.radians(tilt_degrees))
        return ndimage.affine_transform(render_part(label, 45, 2), [1, stretch], (0, 127.5 * (1 - stretch)), order=1)

    single_view, multi_view = make_classic_recognizer(render_lesson=render_tilted_part), ClassicRecognizer()
    for label in LABELS:
        for tilt_degrees in (0, 40, 60):
            multi_view.teach(label, render_tilted_part(label, tilt_degrees))
    queries = [np.rot90(render_tilted_part(label, 57)) for label in LABELS]
    recalls = [multi_view.recall(query) for query in queries]
    assert [(recall.label, recall.view) for recall in recalls] == [(label, 2) for label in LABELS]
    assert sum(single_view.recall(query).label == label for query, label in zip(queries, LABELS, strict=True)) <= 10
    assert multi_view.labels == LABELS
    assert len(multi_view.lessons) == 36


def test_recall_is_stable_with_duplicate_and_rotated_lessons():
    recognizer = make_classic_recognizer()
    recognizer.teach("bracket", render_part("bracket"))
    recognizer.teach("bracket", np.rot90(render_part("bracket")))
    recall = recognizer.recall(render_part("bracket", 30, 1.3, noise_stddev=5))
    assert recall.label == "bracket"
    assert has_pose(recall, -60 if recall.view == 2 else 30, 1.3)
    assert abs(recall.weights).max() < 1.2


@pytest.mark.parametrize("center", [None, "auto"])
@pytest.mark.parametrize(("gain", "offset"), [(1e-30, 0), (1e-3, 1e6), (257, -9000)])
def test_recall_is_invariant_to_gain_and_offset(recognizer, center, gain, offset):
    image = render_part("spanner", 50, 1.2, noise_stddev=2).astype(float)
    expected, actual = recognizer.recall(image, center), recognizer.recall(image * gain + offset, center)
    assert actual.weights == pytest.approx(expected.weights, abs=1e-3)
    assert actual.reconstruction == pytest.approx(expected.reconstruction, abs=0.1)


@pytest.mark.parametrize(("side", "scale"), [(64, 1), (900, 9)])
def test_recall_supports_image_sizes_other_than_256(side, scale):
    recognizer = make_classic_recognizer(LABELS[4:8], lambda label: render_part(label, 0, scale, side=side))
    recall = recognizer.recall(render_part("spanner", 100, 1.2 * scale, side=side + 31))
    assert recall.label == "spanner"
    assert has_pose(recall, 100, 1.2)
    assert recall.reconstruction.shape == (side, side)


def test_teach_and_recall_read_black_object_on_transparent_background_from_file(tmp_path):
    def write_alpha_masked_part(label, angle=0):
        alpha = (2 * render_part(label, angle, 2)).clip(0, 255).astype(np.uint8)
        Image.fromarray(np.dstack([0 * alpha] * 3 + [alpha])).save(tmp_path / "part.png")
        return tmp_path / "part.png"

    recognizer = make_classic_recognizer(LABELS[4:8], write_alpha_masked_part)
    recall = recognizer.recall(write_alpha_masked_part("bracket", 90))
    assert recall.label == "bracket"
    assert has_pose(recall, 90, 1)


def test_recall_returns_read_only_copy_of_lesson_image():
    image, recognizer = render_part("gear"), ClassicRecognizer()
    recognizer.teach("gear", image)
    image[:] = 0
    lesson_image = recognizer.recall(render_part("gear", 10)).lesson_image
    assert np.array_equal(lesson_image, render_part("gear"))
    assert not lesson_image.flags.writeable


def test_teach_on_copy_leaves_original_unchanged():
    recognizer = make_classic_recognizer(LABELS[:3])
    copy.copy(recognizer).teach("gear", render_part("gear"))
    assert recognizer.labels == LABELS[:3]


def test_concurrent_recalls_return_equal_weights():
    recognizer, image = make_classic_recognizer(LABELS[:3]), render_part(LABELS[1], 10)
    with ThreadPoolExecutor(3) as pool:
        distinct_weights = set(pool.map(lambda _: tuple(recognizer.recall(image, "auto").weights), range(6)))
    assert len(distinct_weights) == 1


@pytest.mark.parametrize(
    ("invalid_call", "error_type", "pattern"),
    [
        (lambda _: ClassicRecognizer().recall(render_part("gear")), ValueError, "nothing has been taught"),
        (lambda _: ClassicRecognizer(ridge=-1), ValueError, "ridge is -1"),
        (lambda _: ClassicRecognizer(picture_phase=3), ValueError, "picture_phase is 3"),
        (lambda _: ClassicRecognizer(map=64), TypeError, "map is 64"),
        (lambda recognizer: recognizer.teach("", render_part("gear")), ValueError, "label is empty"),
        (lambda recognizer: recognizer.teach(3, render_part("gear")), TypeError, "label is 3"),
        (lambda recognizer: recognizer.teach("uniform", np.ones((99, 99))), ValueError, "image is flat"),
        (
            lambda recognizer: recognizer.teach("gear", render_part("gear"), (300, 0)),
            ValueError,
            "is not in the 256 x 256",
        ),
        (lambda recognizer: recognizer.recall(UNIFORM_IMAGE, None), ValueError, "image is flat"),
        (lambda recognizer: recognizer.recall(UNIFORM_IMAGE, "auto"), ValueError, "image is flat"),
        (lambda recognizer: recognizer.recall(render_part("gear"), "middle"), ValueError, "center is 'middle'"),
        (lambda recognizer: recognizer.damaged(np.nan), ValueError, "share is nan"),
    ],
)
def test_error_names_invalid_argument_and_leaves_lessons_unchanged(recognizer, invalid_call, error_type, pattern):
    with pytest.raises(error_type, match=pattern):
        invalid_call(recognizer)
    assert recognizer.lessons == LABELS
