"""The experiments of Wechsler and Zimmerman: prints the tables of docs/papers.md.

    PYTHONPATH=tests python -m benchmarks.classic_accuracy

Twelve rendered parts of radius 24 pixels are taught upright. A query, at a random angle, is correct if its label is,
and its angle and scale are within one sample of the log-polar map. The center is the image center, as in the
paper, unless a row says "auto"; the tables of trays and residuals use the default, which is "auto".
"""

import math

import foveate
import numpy as np
from foveate.demo_parts import portrait, scatter, tray
from support.classic_reference import LABELS, LESSON_RADIUS, compute_correlation, has_pose, render_part

QUERIES_PER_LABEL = 10
MAX_RESIDUAL = 0.07
TRAY_COUNT = 20
PORTRAIT_RADIUS = 64  # pixels


def make_classic_recognizer(labels=LABELS, **options):
    recognizer = foveate.ClassicRecognizer(**options)
    for label in labels:
        recognizer.teach(label, render_part(label))
    return recognizer


def generate_queries(fixed_scale=None, noise_stddev=1, max_offset=0, occluded_fraction=0):
    """Yield (label, angle, scale, image). Without `fixed_scale`, the scale is log-uniform from 0.7 to 2."""
    rng = np.random.default_rng(0)
    for seed, label in enumerate(LABELS * QUERIES_PER_LABEL):
        angle, scale = rng.uniform(-180, 180), fixed_scale or 2 ** rng.uniform(-0.5, 1)
        size = max(256, 2 * round(LESSON_RADIUS * scale + max_offset + 8))
        image = render_part(label, angle, scale, rng.uniform(-max_offset, max_offset, 2), size)
        if occluded_fraction:
            image[:, round(np.quantile(np.nonzero(image)[1], 1 - occluded_fraction)) :] = 0
        yield label, angle, scale, image + np.random.default_rng(seed).normal(0, noise_stddev, image.shape)


def measure_accuracy(recognizer, queries, center=None, **options):
    recalls = ((recognizer.recall(image, center, **options), *truth) for *truth, image in queries)
    return (
        f"{100 * np.mean([recall.label == label and has_pose(recall, *pose) for recall, label, *pose in recalls]):.0f}"
    )


def measure_snr(recognizer, queries, **options):
    return f"{np.median([recognizer.recall(image, None, **options).snr_db for *_, image in queries]):.1f}"


def measure_correlation(recognizer, queries):
    correlations = [
        compute_correlation(recognizer.recall(image, None).reconstruction, render_part(label))
        for label, *_, image in queries
    ]
    return f"{np.median(correlations):.2f}"


def print_row(title, cells):
    print(f"| {title} | {' | '.join(map(str, cells))} |", flush=True)


def print_header(title, columns):
    print()
    print_row(title, columns)
    print_row("---", ["---"] * len(columns))


def print_scale_table(recognizer):
    print_header("scale, % correct", scales := [0.2, 0.3, 0.4, 0.5, 0.7, 1, 2, 4, 6, 8, 12, 20])
    print_row("centered, `center=None`", [measure_accuracy(recognizer, generate_queries(scale)) for scale in scales])
    print_row(
        'up to 80 px off, `"auto"`',
        [measure_accuracy(recognizer, generate_queries(scale, max_offset=80), center="auto") for scale in scales],
    )


def print_offset_table(recognizer):
    print_header("maximum center offset, px", offsets := [0, 1, 2, 4, 8])
    print_row("% correct", [measure_accuracy(recognizer, generate_queries(max_offset=offset)) for offset in offsets])


def print_settle_table(recognizer, title, keyword, values):
    print_header(title, values)
    for unit, measure in (("% correct", measure_accuracy), ("SNR in dB", measure_snr)):
        for name, settle in (("linear", False), ("settled", True)):
            cells = [measure(recognizer, generate_queries(**{keyword: value}), settle=settle) for value in values]
            print_row(f"{name}, {unit}", cells)
    cells = [measure_accuracy(recognizer, generate_queries(**{keyword: value}), "auto") for value in values]
    print_row('linear, `"auto"`, % correct', cells)


def print_rejection_table():
    """Each part is unknown to a recognizer that was taught the other eleven."""
    without_label = {label: make_classic_recognizer([other for other in LABELS if other != label]) for label in LABELS}
    conditions = {
        "noise 1": {},
        "noise 20": {"noise_stddev": 20},
        "noise 40": {"noise_stddev": 40},
        "a tenth occluded": {"occluded_fraction": 0.1},
    }
    known_residuals, unknown_residuals = [], []
    for options in conditions.values():
        queries = [(label, image) for label, *_, image in generate_queries(**options)]
        # Index - 1 selects a recognizer that has the query's label, and eleven lessons too.
        known = [without_label[LABELS[LABELS.index(label) - 1]].recall(image) for label, image in queries]
        known_residuals.append(np.array([recall.residual for recall in known]))
        unknown_residuals.append(np.array([without_label[label].recall(image).residual for label, image in queries]))
    print_header("queries", list(conditions))
    for name, residuals in (("taught", known_residuals), ("unknown", unknown_residuals)):
        print_row(f"{name}, median residual", [f"{np.median(values):.3f}" for values in residuals])
        print_row(
            f"{name}, % above {MAX_RESIDUAL}", [f"{100 * np.mean(values > MAX_RESIDUAL):.0f}" for values in residuals]
        )


def print_tray_table():
    recognizer = foveate.ClassicRecognizer()
    for label in LABELS:
        recognizer.teach(label, portrait(label))
    part_count = visit_count = label_count = pose_count = max_residual = 0
    for seed in range(TRAY_COUNT):
        poses = scatter(seed)
        recalls = recognizer.recall_objects(tray(poses))
        part_count, visit_count = part_count + len(poses), visit_count + len(recalls)
        for label, x, y, angle, radius in poses:
            recall = min(recalls, key=lambda recall: math.dist(recall.center, (x, y)))
            is_label_correct = recall.label == label and math.dist(recall.center, (x, y)) < radius
            label_count += is_label_correct
            pose_count += is_label_correct and has_pose(recall, angle, radius / PORTRAIT_RADIUS)
            max_residual = max(max_residual, recall.residual)
    print_header("trays", ["parts", "visits", "correct label", "correct label and pose", "largest residual"])
    print_row(TRAY_COUNT, [part_count, visit_count, label_count, pose_count, f"{max_residual:.3f}"])


def print_variant_table(title, recognizers_by_name):
    print_header(title, list(recognizers_by_name))
    for name, measure in (
        ("% correct", measure_accuracy),
        ("correlation of reconstruction and lesson", measure_correlation),
    ):
        print_row(name, [measure(recognizer, generate_queries()) for recognizer in recognizers_by_name.values()])


def main():
    recognizer = make_classic_recognizer()
    print_tray_table()
    print_rejection_table()
    print_scale_table(recognizer)
    print_offset_table(recognizer)
    print_settle_table(recognizer, "noise, standard deviation", "noise_stddev", [1, 20, 40, 80, 120])
    print_settle_table(recognizer, "occluded fraction", "occluded_fraction", [0.1, 0.2, 0.3, 0.4])
    literal_recognizer = make_classic_recognizer(vote="neighbours", picture_phase=2)
    print_variant_table("variant", {"default": recognizer, "as in the paper": literal_recognizer})
    damaged_recognizers = {fraction: recognizer.damaged(fraction) for fraction in (0, 0.3, 0.5, 0.75, 0.9)}
    print_variant_table("fraction of cells zeroed", damaged_recognizers)


if __name__ == "__main__":
    main()
