"""The bias, repeatability and time of each gauge, under blur and noise.

PYTHONPATH=tests python -m benchmarks.gauge_accuracy
"""

import time
from functools import partial

import numpy as np
from support.gauge_plate import PLATE_CENTER, PLATE_GAUGES, make_plate, make_plate_recognizer, render_plate
from support.synthetic_shapes import Pose

from benchmarks.timing import measure_seconds

TRIAL_COUNT = 200
CONDITIONS = ((0, 2), (1, 2), (2, 2), (1, 8), (3, 8))  # the blur's sigma in pixels, and the noise in gray levels


def measure_errors(recognizer, blur, noise_stddev, rng):
    """Return the error of each gauge (columns) at random poses (rows)."""
    errors = []
    for _ in range(TRIAL_COUNT):
        pose = Pose(*(PLATE_CENTER + rng.uniform(-2, 2, 2)), rng.uniform(-180, 180))
        image = render_plate(make_plate(), pose, blur, noise_stddev, rng)
        match = recognizer.recognize(image, min_score=0, scale=1)
        errors.append(
            [recognizer.evaluate_check(image, match, gauge).value - value for gauge, value in PLATE_GAUGES.values()]
        )
    return np.array(errors)


def main():
    recognizer, rng = make_plate_recognizer(), np.random.default_rng(0)
    print(f"| blur, noise | {' | '.join(PLATE_GAUGES)} |")
    for blur, noise_stddev in CONDITIONS:
        errors = measure_errors(recognizer, blur, noise_stddev, rng)
        print(f"| {blur}, {noise_stddev} |", *(f"{column.mean():z.3f} ± {column.std():.3f} |" for column in errors.T))
    image = render_plate(make_plate(), noise_stddev=2).round().astype(np.uint8)
    evaluate_gauge = partial(recognizer.evaluate_check, image, recognizer.recognize(image))
    seconds = (
        measure_seconds(partial(evaluate_gauge, gauge), timer=time.process_time) for gauge, _ in PLATE_GAUGES.values()
    )
    print("| time, from Python |", *(f"{1e6 * value:.0f} µs |" for value in seconds))


if __name__ == "__main__":
    main()
