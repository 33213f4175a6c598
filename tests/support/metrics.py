"""Compare the detections of a method with the ground truth of a dataset."""

import time
from dataclasses import dataclass, field

import numpy as np

from support.dataset_types import Dataset, Detection, GroundTruth, Lesson, Method, Query

ANGLE_TOLERANCE = 5.0  # degrees
SCALE_TOLERANCE = 0.1  # relative

type Metrics = dict[str, float | None]


@dataclass
class MetricAccumulator:
    query_count: int = 0
    expected_count: int = 0
    true_positive_count: int = 0
    false_positive_count: int = 0
    query_seconds: list[float] = field(default_factory=list)
    pose_errors: list[tuple[float, float, float]] = field(default_factory=list)  # pixels, degrees, percent
    error_messages: list[str] = field(default_factory=list)  # one per false positive and false negative

    def compute_metrics(self) -> Metrics:
        """Return recall and precision in percent, pose errors and query times.

        If no object is expected, "rejected" is the true negative rate in percent. Pose errors and "ms" are medians.
        """
        expected_count, errors = self.expected_count, self.pose_errors
        detection_count = self.true_positive_count + self.false_positive_count
        has_precision = expected_count and detection_count
        position_error, angle_error, scale_error = np.median(errors, axis=0).tolist() if errors else (None,) * 3
        return {
            "recall": 100 * self.true_positive_count / expected_count if expected_count else None,
            "precision": 100 * self.true_positive_count / detection_count if has_precision else None,
            "rejected": None if expected_count else 100 * max(1 - self.false_positive_count / self.query_count, 0),
            "px": position_error,
            "px95": float(np.percentile([error[0] for error in errors], 95)) if errors else None,
            "deg": angle_error,
            "scale%": scale_error,
            "ms": 1000 * float(np.median(self.query_seconds)),
            "mean ms": 1000 * float(np.mean(self.query_seconds)),
        }


def compute_pose_error(detection: Detection, lesson: Lesson, truth: GroundTruth) -> tuple[float, float, float]:
    """Return the errors in pixels, degrees and percent of scale."""
    matrix = detection.matrix
    x, y = matrix @ (*lesson.origin, 1)
    angle = np.degrees(np.arctan2(matrix[0, 1] - matrix[1, 0], matrix[0, 0] + matrix[1, 1]))
    scale = np.sqrt(abs(np.linalg.det(matrix[:, :2])))
    return (
        float(np.hypot(x - truth.x, y - truth.y)),
        0.0 if truth.angle is None else float(abs((angle - truth.angle + 180) % 360 - 180)),
        0.0 if truth.scale is None else float(100 * abs(scale / truth.scale - 1)),
    )


def matches_ground_truth(detection: Detection, lesson: Lesson, truth: GroundTruth) -> bool:
    """Return whether the label, position, scale and angle (modulo symmetry) of `detection` are within tolerance."""
    if truth.label != detection.label:
        return False
    position_error, angle_error, scale_error = compute_pose_error(detection, lesson, truth)
    is_angle_valid = angle_error <= ANGLE_TOLERANCE or (
        lesson.symmetry_mask is not None and lesson.symmetry_mask[round(angle_error)]
    )
    return bool(position_error <= truth.tolerance and is_angle_valid and scale_error <= 100 * SCALE_TOLERANCE)


def evaluate_query(
    query: Query, detections: list[Detection], lessons_by_label: dict[str, list[Lesson]], accumulator: MetricAccumulator
) -> None:
    """Assign `detections` to ground truths greedily, in order, at most one to each ground truth."""
    unassigned = sorted(query.ground_truths, key=lambda truth: truth.optional)
    for detection in detections:
        lesson = lessons_by_label[detection.label][detection.view_index]
        truth = next((truth for truth in unassigned if matches_ground_truth(detection, lesson, truth)), None)
        if truth is None:
            x, y = detection.matrix @ (*lesson.origin, 1)
            accumulator.false_positive_count += 1
            accumulator.error_messages.append(f"{query.name}: false positive {detection.label} at {x:.0f},{y:.0f}")
            continue
        unassigned.remove(truth)
        accumulator.true_positive_count += not truth.optional
        is_symmetric = lesson.symmetry_mask is not None and lesson.symmetry_mask[6:355].any()
        if truth.angle is not None and truth.scale is not None and not is_symmetric:
            accumulator.pose_errors.append(compute_pose_error(detection, lesson, truth))
    accumulator.expected_count += sum(not truth.optional for truth in query.ground_truths)
    accumulator.error_messages += [
        f"{query.name}: false negative {truth.label} at {truth.x:.0f},{truth.y:.0f}"
        for truth in unassigned
        if not truth.optional
    ]


def evaluate_dataset(method: Method, dataset: Dataset) -> MetricAccumulator:
    accumulator = MetricAccumulator()
    lessons_by_label: dict[str, list[Lesson]] = {}
    for lesson in dataset.lessons:
        lessons_by_label.setdefault(lesson.label, []).append(lesson)
    run_query = getattr(method, dataset.task)
    run_query(np.ascontiguousarray(dataset.queries[0].image[::-1]))  # warm-up on an image that is not evaluated
    for index, query in enumerate(dataset.queries):
        query.name = query.name or f"query {index}"
        start_time = time.perf_counter()
        result = run_query(query.image)
        accumulator.query_seconds.append(time.perf_counter() - start_time)
        accumulator.query_count += 1
        detections = result if isinstance(result, list) else [result] if result else []
        evaluate_query(query, detections, lessons_by_label, accumulator)
    return accumulator
