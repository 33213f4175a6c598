"""Query time against the number of lessons."""

import numpy as np
from matplotlib import ticker
from matplotlib.figure import Figure
from support.dataset_types import Dataset
from support.icon_shapes import POOLED_SOURCE, load_shapes
from support.metrics import evaluate_dataset
from support.rendered_datasets import load_sprite, render_lesson, render_scene, render_single_object

from benchmarks.baselines.registry import METHODS
from benchmarks.update_report import format_number, format_table

TITLES_BY_TASK = {"recognize": "one object, 256 x 256", "find": "25 objects, 1280 x 960"}
COLORS_BY_METHOD = {"foveate": "#d1352b", "mellin": "#5b8f3c", "orb": "#3572b0", "sift": "#8a8a8a"}
SINGLE_OBJECT_QUERY_COUNT, SCENE_COUNT = 100, 4
UNKNOWN_SHAPE_COUNT = 100
# Lesson counts from this one on share their query images, so that only the model differs.
MAX_QUERIED_SHAPE_COUNT = 100


def measure_scaling(lesson_counts, method_names, seed):
    """Return {(task, method name): {lesson count: metrics}}. Each count uses a prefix of one list of lessons."""
    rng = np.random.default_rng(seed)
    shape_indices = rng.permutation(len(load_shapes(POOLED_SOURCE)))
    unknown_sprites = [load_sprite(POOLED_SOURCE, index) for index in shape_indices[-UNKNOWN_SHAPE_COUNT:]]
    trained_indices = shape_indices[:-UNKNOWN_SHAPE_COUNT][: max(lesson_counts)]
    if len(trained_indices) < max(lesson_counts):
        raise SystemExit(f"counts includes {max(lesson_counts)}, but the fonts have {len(trained_indices)} shapes")
    lessons = [render_lesson(load_sprite(POOLED_SOURCE, index), rng) for index in trained_indices]
    results = {(task, name): {} for task in TITLES_BY_TASK for name in method_names}
    for count in lesson_counts:
        rng = np.random.default_rng(seed)
        sprites = [
            load_sprite(POOLED_SOURCE, index) for index in trained_indices[: min(count, MAX_QUERIED_SHAPE_COUNT)]
        ]
        queries_by_task = {
            "recognize": [
                render_single_object(sprites[index % len(sprites)], "", False, rng)
                for index in range(SINGLE_OBJECT_QUERY_COUNT)
            ],
            "find": [render_scene(sprites, unknown_sprites, "", rng) for _ in range(SCENE_COUNT)],
        }
        for name in method_names:
            method = METHODS[name](lessons[:count], 1)
            for task, queries in queries_by_task.items():
                metrics = evaluate_dataset(method, Dataset(task, lessons[:count], queries)).compute_metrics()
                results[task, name][count] = metrics
                print(f"{count:6} lessons  {task:10}{name:8}{format_time_and_recall(metrics)}", flush=True)
    return results


def format_time_and_recall(metrics):
    return f"{format_number(metrics['mean ms'])} ms, {metrics['recall']:.0f} %"


def format_scaling_table(results):
    lesson_counts = next(iter(results.values()))
    rows = [
        [TITLES_BY_TASK[task], name, *map(format_time_and_recall, metrics_by_count.values())]
        for (task, name), metrics_by_count in results.items()
    ]
    return format_table(["image", "method", *(f"{count:,} taught" for count in lesson_counts)], rows)


def plot_scaling(results, output_path):
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    axes_by_task = dict(zip(TITLES_BY_TASK, figure.subplots(1, 2), strict=True))
    for (task, name), metrics_by_count in results.items():
        milliseconds = [metrics["mean ms"] for metrics in metrics_by_count.values()]
        style = {"color": COLORS_BY_METHOD[name], "linewidth": 2.5 if name == "foveate" else 1.3, "markersize": 4}
        axes_by_task[task].loglog(list(metrics_by_count), milliseconds, "o-", label=name, **style)
    for task, axes in axes_by_task.items():
        axes.set(title=TITLES_BY_TASK[task], xlabel="objects taught", ylabel="mean time of a query, ms")
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:,g}")
            axis.set_minor_locator(ticker.NullLocator())
        axes.grid(color="#e6e6e6")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes_by_task["find"].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(output_path, dpi=110)
