"""foveate against OpenCV pipelines: accuracy and time on every suite, and time against the number of lessons.

    PYTHONPATH=tests python -m benchmarks.compare_baselines

Without arguments it rewrites docs/performance.md and its plot. With any, it only prints.
"""

import os
import sys

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import argparse
import fnmatch
import time
import warnings
import zlib

import cv2
import foveate
from support.metrics import evaluate_dataset
from support.rendered_datasets import DATASET_BUILDERS

from benchmarks.baselines.registry import METHODS
from benchmarks.lesson_count_scaling import format_scaling_table, measure_scaling, plot_scaling
from benchmarks.update_report import REPORT_PATH, describe_machine, format_number, format_table, replace_sections

MIN_COMPARABLE_RECALL = 90  # percent; below it, a baseline's time and pose error are not compared
ACCURACY_TOLERANCE = 1.0  # points of recall or precision within which two methods tie
POSE_ERROR_RATIO_TOLERANCE = 1.25  # ratio of median pose errors within which two methods tie


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="*", default=["*"], help="names or patterns, such as 'scene-*'; or 'growth'")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--cases", type=int, default=200, help="number of objects per suite")
    parser.add_argument(
        "--counts", nargs="+", type=int, default=[1, 10, 100, 1000, 10_000], help="lesson counts for 'growth'"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--shapes", default="fontawesome6-solid", help="a qtawesome font or a directory of silhouettes")
    parser.add_argument("--faults", action="store_true", help="list every false negative and false positive")
    return parser.parse_args()


def measure_suites(suite_names, arguments):
    """Return {suite name: {method name: metrics}}. Suites with the same lessons share each trained method."""
    results, trained_methods = {}, {}
    for suite_name in suite_names:
        dataset = DATASET_BUILDERS[suite_name](arguments.shapes, arguments.seed, arguments.cases)
        lessons_checksum = zlib.crc32(b"".join(lesson.image.tobytes() for lesson in dataset.lessons))
        for method_name in arguments.methods:
            if (key := (method_name, lessons_checksum)) not in trained_methods:
                start_time = time.perf_counter()
                method = METHODS[method_name](dataset.lessons, 1)
                trained_methods[key] = method, 1000 * (time.perf_counter() - start_time) / len(dataset.lessons)
            method, teach_milliseconds = trained_methods[key]
            accumulator = evaluate_dataset(method, dataset)
            metrics = accumulator.compute_metrics() | {"teach ms": teach_milliseconds}
            results.setdefault(suite_name, {})[method_name] = metrics
            print(f"{suite_name:23}{method_name:9}{format_accuracy(metrics):30}{format_errors(metrics)}", flush=True)
            if arguments.faults:
                print("".join(f"    {message}\n" for message in accumulator.error_messages), end="")
    return results


def format_accuracy(metrics):
    if metrics["recall"] is None:
        return f"{metrics['rejected']:.1f} rejected, {format_number(metrics['mean ms'])} ms"
    return f"{metrics['recall']:.1f} / {metrics['precision'] or 0:.1f}, {format_number(metrics['mean ms'])} ms"


def format_errors(metrics):
    if metrics["px"] is None:
        return "-"
    return f"{metrics['px']:.3f} px, {metrics['deg']:.3f}°, {metrics['scale%']:.3f} %"


def format_accuracy_table(results):
    rows = [[name, *map(format_accuracy, row.values())] for name, row in results.items()]
    return format_table(["suite", *METHODS], rows)


def format_pose_table(results):
    rows = [[name, *map(format_errors, row.values())] for name, row in results.items() if "single-100-" in name]
    return format_table(["suite", *METHODS], [row for row in rows if row[1] != "-"])


def format_teaching_table(results):
    rows = [
        [f"{count:,}", *(f"{format_number(row['teach ms'])} ms" for row in results[f"single-{count}-clean"].values())]
        for count in (100, 1000)
    ]
    return format_table(["lessons", *METHODS], rows)


def list_advantages(name, baseline, reference):
    """Yield a phrase for each metric in which the baseline `name` is better than `reference`."""
    for key in ("recall", "precision", "rejected"):
        if (baseline[key] or 0) > (reference[key] or 0) + ACCURACY_TOLERANCE:
            yield f"{name} has {baseline[key]:.1f} % {key} against {reference[key] or 0:.1f}"
    if (baseline["recall"] or baseline["rejected"] or 0) < MIN_COMPARABLE_RECALL:
        return
    if baseline["mean ms"] < reference["mean ms"]:
        yield f"{name} takes {format_number(baseline['mean ms'])} ms against {format_number(reference['mean ms'])}"
    for key in ("px", "deg"):
        if baseline[key] and reference[key] and POSE_ERROR_RATIO_TOLERANCE * baseline[key] < reference[key]:
            yield f"{name} has an error of {baseline[key]:.3f} {key} against {reference[key]:.3f}"


def format_baseline_advantages(results):
    lines = []
    for suite_name, row in results.items():
        phrases = [phrase for name, metrics in row.items() for phrase in list_advantages(name, metrics, row["foveate"])]
        if phrases:
            lines.append(f"- `{suite_name}`: {'; '.join(phrases)}.")
    return "\n".join(lines) or "On none of these suites."


def main():
    arguments = parse_arguments()
    warnings.simplefilter("ignore", foveate.LookAlikeWarning)
    all_names = [*DATASET_BUILDERS, "growth"]
    names = [name for name in all_names if any(fnmatch.fnmatch(name, pattern) for pattern in arguments.suites)]
    if not names:
        sys.exit(f"suites={arguments.suites} matches none of {', '.join(all_names)}")
    results = measure_suites([name for name in names if name != "growth"], arguments)
    scaling = measure_scaling(arguments.counts, arguments.methods, arguments.seed) if "growth" in names else None
    if len(sys.argv) == 1:
        plot_scaling(scaling, REPORT_PATH.parent / "figures" / "growth.png")
        replace_sections(
            hardware=f"Measured on {describe_machine()}, OpenCV {cv2.__version__}.",
            suites=format_accuracy_table(results),
            poses=format_pose_table(results),
            teaching=format_teaching_table(results),
            growth=f"![Time against the number of lessons](figures/growth.png)\n\n{format_scaling_table(scaling)}",
            wins=format_baseline_advantages(results),
        )


if __name__ == "__main__":
    main()
