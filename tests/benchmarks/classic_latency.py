"""The stages of the published systems against baselines in NumPy, SciPy and scikit-image, on one thread.

    PYTHONPATH=tests python -m benchmarks.classic_latency

The baselines use single precision and precompute what they can. Exits with 1 if a speedup is below its minimum.
"""

import os
import sys
import time
from functools import partial

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import foveate
import numpy as np
from foveate.demo_parts import scatter, tray
from PIL import Image
from skimage.transform import warp_polar
from support.classic_reference import LABELS, ReferenceRecognizer, compute_signed_bands, render_part

from benchmarks.timing import measure_seconds


def measure_microseconds(call):
    return 1e6 * measure_seconds(call, 25, time.process_time)


def print_attention_latencies(recognizer, image):
    """These calls have no baseline. The large images are enlargements of `image` and of the demo's tray."""
    scene = tray(scatter(0))
    calls = {
        "scale_evidence": (foveate.scale_evidence, image),
        "attend": (foveate.attend, image),
        "recall": (recognizer.recall, image),
        "recall_objects": (recognizer.recall_objects, scene),
    }
    for name, (call, pixels) in calls.items():
        for size in (pixels.shape[1::-1], (2000, 1500), (4000, 3000)):
            resized = np.asarray(Image.fromarray(pixels).resize(size))
            milliseconds = 1e3 * measure_seconds(partial(call, resized), 10, time.process_time)
            print(f"{name:16}{size[0]:5} x {size[1]:4}{milliseconds:7.1f} ms")


def main():
    lessons = [render_part(label) for label in LABELS]
    recognizer, reference = foveate.ClassicRecognizer(), ReferenceRecognizer(lessons, np.float32)
    for label, lesson in zip(LABELS, lessons, strict=True):
        recognizer.teach(label, lesson)
    image = render_part("door key", 135, 1.3, noise_stddev=2).clip(0, 255).astype(np.uint8)
    float_image, log_polar_map, filter_bank = image.astype(np.float32), foveate.LogPolarMap(), foveate.FilterBank()
    sample_with_matrix = partial(reference.sample_log_polar, float_image)
    comparisons = [  # (stage, call, baseline name, baseline, minimum speedup)
        ("log-polar map", partial(log_polar_map, image), "a SciPy sparse matrix", sample_with_matrix, 4),
        (
            "log-polar map",
            partial(log_polar_map, image),
            "skimage warp_polar, unfiltered",
            partial(warp_polar, float_image, output_shape=(64, 64), scaling="log"),
            4,
        ),
        ("off center", partial(log_polar_map, image, (127.2, 127.4)), "a SciPy sparse matrix", sample_with_matrix, 2),
        (
            "filter bank",
            partial(filter_bank, image),
            "a SciPy pyramid",
            lambda: [abs(band) for band in compute_signed_bands(float_image)],
            4,
        ),
        (
            "classic recall",
            lambda: recognizer.recall(image, center=None).reconstruction,
            "NumPy and SciPy",
            partial(reference.recall, float_image),
            4,
        ),
    ]
    is_too_slow = False
    for stage, call, name, baseline, min_speedup in comparisons:
        duration, baseline_duration = measure_microseconds(call), measure_microseconds(baseline)
        speedup = baseline_duration / duration
        is_too_slow |= speedup < min_speedup
        print(f"{stage:15}{duration:6.0f} us   {name:31}{baseline_duration:6.0f} us {speedup:5.1f}x")
    print_attention_latencies(recognizer, image)
    return int(is_too_slow)


if __name__ == "__main__":
    sys.exit(main())
