"""The smallest defect that `compare` detects, its false positive rate on good parts, and its time.

PYTHONPATH=tests python -m benchmarks.defect_sensitivity
"""

import time

import cv2
import foveate
import numpy as np
from support.synthetic_shapes import CAM, Pose, make_disk, make_lesson, render_scene, subtract_shapes, unite_shapes

from benchmarks.timing import measure_seconds

SCALE = 2
IMAGE_CENTER = 79.5 + 79.5j
TRIAL_COUNT, GOOD_PART_COUNT = 40, 200
MIN_DETECTION_RATE = 0.95
DIAMETERS = (1, 1.5, 2, 2.5, 3, 4, 5, 6)  # pixels
# The expected kind, the position on the part, and the operation with a disk. Defects on the contour are half disks.
DEFECTS = {
    "hole": ("missing", 8 - 5j, subtract_shapes),
    "notch": ("missing", -22 + 0j, subtract_shapes),
    "burr": ("extra", -22 + 0j, unite_shapes),
}


def detect_defects(recognizer, shape, noise_stddev, rng):
    """Inspect `shape` at a random pose, with the illumination falling by half across the image."""
    pose = Pose(*rng.uniform(78, 82, 2), rng.uniform(-180, 180), SCALE)
    image = rng.normal(render_scene((shape, pose), size=(160, 160)) * np.linspace(0.6, 1.2, 160), noise_stddev)
    return recognizer.compare(image, recognizer.recognize(image, min_score=0)).defects


def measure_detection_rate(recognizer, defect_name, diameter, noise_stddev, rng):
    expected_kind, position, combine_shapes = DEFECTS[defect_name]
    shape = combine_shapes(CAM, make_disk(diameter / 2 / SCALE, position))
    expected_center = IMAGE_CENTER + SCALE * position

    def is_expected(defect):
        return defect.kind == expected_kind and abs(complex(*defect.center) - expected_center) < 4

    trials = (detect_defects(recognizer, shape, noise_stddev, rng) for _ in range(TRIAL_COUNT))
    return np.mean([any(map(is_expected, defects)) for defects in trials])


def find_min_diameter(recognizer, defect_name, noise_stddev, rng):
    for diameter in DIAMETERS:
        if measure_detection_rate(recognizer, defect_name, diameter, noise_stddev, rng) >= MIN_DETECTION_RATE:
            return str(diameter)
    return f"over {DIAMETERS[-1]}"


def print_times():
    """Time a 640 x 640 lesson of 16 parts, with one defect, against the usual OpenCV steps on one thread."""
    poses = [Pose(80 + 160 * (index % 4), 80 + 160 * (index // 4), 37 * index, SCALE) for index in range(16)]
    lesson = render_scene(*((CAM, pose) for pose in poses), size=(640, 640))
    image = cv2.warpAffine(
        lesson, cv2.getRotationMatrix2D((300, 300), 0.3, 1), (640, 640), borderMode=cv2.BORDER_REPLICATE
    )
    image[70:76, 95:101] = 40
    recognizer = foveate.Recognizer(1)
    recognizer.teach("board", lesson, roi=(0, 0, 640, 640))
    match = recognizer.recognize(image, scale=1, angle=(-5, 5))
    cv2.setNumThreads(1)

    def inspect_with_opencv():
        aligned = cv2.warpAffine(image, match.matrix, (640, 640), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        _, mask = cv2.threshold(cv2.absdiff(aligned, lesson), 40, 255, cv2.THRESH_BINARY)
        return cv2.connectedComponentsWithStats(cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)))

    calls = {
        "compare": lambda: recognizer.compare(image, match),
        "compare and its arrays": lambda: recognizer.compare(image, match).missing,
        "OpenCV": inspect_with_opencv,
    }
    for name, call in calls.items():
        print(f"{name}: {1e3 * measure_seconds(call, timer=time.process_time):.1f} ms")


def main():
    recognizer, rng = foveate.Recognizer(1), np.random.default_rng(0)
    recognizer.teach("cam", **make_lesson(CAM, 160, SCALE))
    print(f"| noise | {' | '.join(DEFECTS)} | good parts with a defect |")
    for noise_stddev in (2, 8, 16):
        diameters = [find_min_diameter(recognizer, name, noise_stddev, rng) for name in DEFECTS]
        false_count = sum(bool(detect_defects(recognizer, CAM, noise_stddev, rng)) for _ in range(GOOD_PART_COUNT))
        print(f"| {noise_stddev} | {' | '.join(diameters)} | {false_count} of {GOOD_PART_COUNT} |")
    print_times()


if __name__ == "__main__":
    main()
