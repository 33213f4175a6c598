"""Fits the weights of the score to annotated images, and validates them by leaving out one job at a time.

PYTHONPATH=tests python -m benchmarks.fit_score JOB_DIRECTORY...

A job's directory has `model.fov`, whose labels carry their limits, and `truth.csv` with the columns `image`
(relative to the directory), `label`, `x` and `y`. A row with an empty label lists an image without objects.
The last line of the output is a value for FOVEATE_PARAMETERS.
"""

import csv
import math
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import foveate
import numpy as np
from foveate import _core
from scipy.optimize import minimize
from scipy.special import logit

DEFAULT_MIN_SCORE = 0.6
TRUE_DISTANCE, FALSE_DISTANCE = 0.1, 0.5  # from an annotation, as fractions of the match's diagonal
LOSS_SHARPNESS = 3
PRIOR_WEIGHT = 0.002  # of the squared logarithmic distance from the current weights
CURRENT_WEIGHTS = {
    name: value
    for name, value in _core.get_score_parameters().items()
    if name.startswith(("whole_", "occluded_", "textured_"))
}


class Job(NamedTuple):
    name: str
    evidence: np.ndarray  # one row per candidate
    is_true: np.ndarray
    object_count: int


def label_candidates(candidates, annotations):
    """Yield (candidate, is_true): the best candidate of each annotation, and the best one at each other position."""
    unmatched = list(annotations)
    for candidate in sorted(candidates, key=lambda candidate: -candidate.match.score):
        match = candidate.match
        diagonal = math.dist(match.corners[0], match.corners[2])
        distances = {item: math.dist(item[1:], (match.x, match.y)) / diagonal for item in annotations}
        if hits := [item for item in unmatched if item[0] == match.label and distances[item] < TRUE_DISTANCE]:
            unmatched.remove(hits[0])
            yield candidate, True
        elif (candidate.accepted or candidate.near_miss) and min(distances.values(), default=1) > FALSE_DISTANCE:
            yield candidate, False


def load_job(directory):
    recognizer, annotations_by_image = foveate.Recognizer.load(directory / "model.fov"), defaultdict(list)
    with (directory / "truth.csv").open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            annotations_by_image[row["image"]] += (
                [(row["label"], float(row["x"]), float(row["y"]))] if row["label"] else []
            )
    labeled = [
        (list(candidate.evidence.values()), is_true)
        for image, annotations in annotations_by_image.items()
        for candidate, is_true in label_candidates(recognizer.explain(directory / image).candidates, annotations)
    ]
    if not labeled:
        raise ValueError(f"the images of {directory} have no candidates")
    evidence, is_true = zip(*labeled, strict=True)
    return Job(directory.name, np.float32(evidence), np.array(is_true), sum(map(len, annotations_by_image.values())))


def compute_f1(job, weights):
    """Return the F1 of the score alone, without the selection among conflicting candidates."""
    is_accepted = _core.compute_scores(job.evidence, weights) >= DEFAULT_MIN_SCORE
    return 200 * (is_accepted & job.is_true).sum() / max(is_accepted.sum() + job.object_count, 1)


def fit_weights(jobs):
    """Minimize a logistic loss around the default `min_score`. Jobs count equally, and weights stay positive."""

    def to_weights(log_factors):
        return dict(zip(CURRENT_WEIGHTS, np.exp(log_factors) * list(CURRENT_WEIGHTS.values()), strict=True))

    def compute_loss(log_factors):
        weights, loss = to_weights(log_factors), 0
        for job in jobs:
            scores = np.clip(_core.compute_scores(job.evidence, weights).astype(float), 1e-6, 1 - 1e-6)
            margins = np.where(job.is_true, 1, -1) * (logit(scores) - logit(DEFAULT_MIN_SCORE))
            # The outer logarithm limits the influence of a wrong annotation.
            loss += np.log1p(np.logaddexp(0, -LOSS_SHARPNESS * margins)).sum() / max(job.object_count, 10)
        return loss / len(jobs) + PRIOR_WEIGHT * log_factors @ log_factors

    # The scores are 32-bit floats, which need a coarse step for the numerical gradient.
    return to_weights(
        minimize(compute_loss, np.zeros(len(CURRENT_WEIGHTS)), method="L-BFGS-B", options={"eps": 1e-3}).x
    )


def main():
    if len(sys.argv) < 3:
        sys.exit("pass at least 2 job directories")
    jobs = [load_job(Path(argument)) for argument in sys.argv[1:]]
    weights = fit_weights(jobs)
    print(f"{'F1 of job':24} current  fitted  left out")
    for job in jobs:
        held_out_weights = fit_weights([other for other in jobs if other is not job])
        f1_scores = (compute_f1(job, choice) for choice in (CURRENT_WEIGHTS, weights, held_out_weights))
        print(f"{job.name:24}", *(f"{f1:7.1f}" for f1 in f1_scores))
    print(",".join(f"score.{name}={value:.3g}" for name, value in weights.items()))


if __name__ == "__main__":
    main()
