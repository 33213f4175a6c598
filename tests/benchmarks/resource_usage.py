"""The figures that compare_baselines omits: teaching, threads, memory, startup, stages and every public call.

    PYTHONPATH=tests python -m benchmarks.resource_usage

Without arguments it rewrites those parts of docs/performance.md. With the names of sections, it only prints them.
The section `limits` takes minutes and 8 GB, and runs only when named. Needs Linux and two cores.
"""

import os
import sys

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import copy
import functools
import tempfile
import time
import warnings
from pathlib import Path

import foveate
import numpy as np
from PIL import Image
from support.rendered_datasets import build_scene_dataset

from benchmarks.api_latency import measure_commands, measure_library_calls
from benchmarks.baselines.registry import make_recognizer
from benchmarks.timing import (
    measure_python_seconds,
    measure_seconds,
    read_memory_bytes,
    run_cpp_benchmark,
    run_in_new_process,
)
from benchmarks.update_report import describe_machine, format_duration, format_number, format_table, replace_sections

warnings.simplefilter("ignore", foveate.LookAlikeWarning)


@functools.cache
def build_workload(lesson_count):
    """Return the lessons, a single-threaded recognizer of them, and four images of 1280 x 960."""
    dataset = build_scene_dataset("fontawesome6-solid", 0, 80, lesson_count=lesson_count)
    return dataset.lessons, make_recognizer(dataset.lessons), [query.image for query in dataset.queries]


def tile_image(image, megapixels):
    size = round(1000 * megapixels**0.5)
    return np.pad(image[:size, :size], [(0, max(size - extent, 0)) for extent in image.shape], mode="wrap")


def measure_bytes_per_lesson(lessons):
    make_recognizer(lessons[:5])
    initial_bytes, _recognizer = read_memory_bytes(), make_recognizer(lessons)
    return (read_memory_bytes() - initial_bytes - sum(lesson.image.nbytes for lesson in lessons)) / len(lessons)


def measure_teaching():
    lessons, recognizer, _ = build_workload(1000)
    extra_image = lessons[0].image[::-1]

    def teach_extra_lesson():
        recognizer_copy = copy.copy(recognizer)
        recognizer_copy.teach("extra", extra_image)
        recognizer_copy.recognize(extra_image)

    total_seconds = measure_seconds(lambda: make_recognizer(lessons), 1)
    extra_seconds = measure_seconds(teach_extra_lesson)
    lesson_bytes = run_in_new_process(measure_bytes_per_lesson, lessons)
    yield "teach 1,000 lessons and query", format_duration(total_seconds)
    yield (
        "teach one more and query again",
        f"{format_duration(extra_seconds)}, 1/{total_seconds / extra_seconds:.0f} of that",
    )
    yield "memory per lesson, excluding its pixels", f"{lesson_bytes / 1000:.0f} kB"


def measure_thread_scaling():
    lessons, serial_recognizer, images = build_workload(100)
    recognizers, large_image = (serial_recognizer, make_recognizer(lessons, 2)), tile_image(images[0], 16)
    for title, call in {
        "one image of 16 megapixels": lambda recognizer: recognizer.find(large_image),
        "`find_many` of 64 images": lambda recognizer: list(recognizer.find_many(images * 16)),
    }.items():
        serial, parallel = (measure_seconds(functools.partial(call, recognizer), 7) for recognizer in recognizers)
        yield (
            f"{title}, on one thread and on two",
            f"{format_duration(serial)}, {format_duration(parallel)}: {serial / parallel:.2f}x",
        )


def measure_tiled_search(recognizer, image, megapixels):
    large_image = tile_image(image, megapixels)
    Path("/proc/self/clear_refs").write_text("5")  # resets VmHWM
    initial_bytes, match_count = read_memory_bytes(), len(recognizer.find(large_image))
    bytes_per_pixel = (read_memory_bytes("VmHWM") - initial_bytes) / large_image.size
    seconds = measure_seconds(lambda: recognizer.find(large_image), 1)
    return (
        f"{format_duration(seconds)}, {format_duration(seconds / megapixels)} per megapixel, "
        f"{bytes_per_pixel:.1f} bytes per pixel, {match_count:,} matches"
    )


def measure_image_sizes(megapixel_counts=(1, 10, 100)):
    _, recognizer, images = build_workload(100)
    for megapixels in megapixel_counts:
        yield (
            f"a search of {megapixels} megapixel{'s' * (megapixels > 1)}",
            run_in_new_process(measure_tiled_search, recognizer, images[0], megapixels),
        )


def measure_search_options():
    _, recognizer, images = build_workload(100)

    def measure_search(**options):
        seconds = measure_seconds(lambda: [recognizer.find(image, **options) for image in images], 9, time.process_time)
        return seconds / len(images)

    default_seconds = measure_search()
    yield "a scene, with the defaults", format_duration(default_seconds)
    for title, options in {
        "`scale=(0.9, 1.1)`": {"scale": (0.9, 1.1)},
        "`angle=(-15, 15)`": {"angle": (-15, 15)},
        "`labels` naming one of 100": {"labels": recognizer.labels[:1]},
        "a quarter as `roi`": {"roi": (0, 0, 640, 480)},
    }.items():
        yield f"the same with {title}", f"{measure_search(**options) / default_seconds:.2f} of that"


def measure_stages():
    lessons, _, images = build_workload(1000)
    with tempfile.TemporaryDirectory() as directory:
        arguments = []
        for name, pixels in {"lessons": np.stack([lesson.image for lesson in lessons]), "image": images[0]}.items():
            pixels.tofile(Path(directory, name))
            arguments += [Path(directory, name), pixels.shape[-1]]
        results = run_cpp_benchmark("stage_latency", *arguments)
    (multiply_seconds, operation_count, _), (copy_seconds, _, byte_count) = map(results.pop, ("arithmetic", "memory"))
    operation_rate, byte_rate = operation_count / multiply_seconds, byte_count / copy_seconds
    yield "peak rate", "", f"{operation_rate / 1e9:.0f} G operations/s", f"{byte_rate / 1e9:.0f} GB/s", ""
    for title, (seconds, operation_count, byte_count) in results.items():
        bounds = operation_count / operation_rate, byte_count / byte_rate
        durations = (f"{format_number(1e6 * duration)} µs" for duration in (seconds, *bounds))
        yield title, *durations, f"{seconds / max(bounds):.1f}"


def measure_startup():
    numpy_seconds = measure_python_seconds("-c", "import numpy", repeat_count=9)
    import_seconds = measure_python_seconds("-c", "import foveate", repeat_count=9)
    yield "`import foveate`, beyond `import numpy`", format_duration(import_seconds - numpy_seconds)
    _, recognizer, images = build_workload(1000)
    with tempfile.TemporaryDirectory() as directory:
        model_path, image_path = Path(directory, "parts.fov"), Path(directory, "tray.png")
        Image.fromarray(images[0]).save(image_path)
        save_duration = format_duration(measure_seconds(lambda: recognizer.save(model_path), 2))
        load_duration = format_duration(measure_seconds(lambda: foveate.Recognizer.load(model_path)))
        megabytes = model_path.stat().st_size / 1e6
        yield "a model file of 1,000 lessons", f"{megabytes:.0f} MB; save {save_duration}, load {load_duration}"
        command_seconds = measure_python_seconds("-m", "foveate", "find", model_path, image_path)
        yield "`foveate find` with it, beyond `import numpy`", format_duration(command_seconds - numpy_seconds)


def measure_worst_cases():
    lessons, recognizer, _ = build_workload(100)
    checkerboard = np.uint8([[0, 255], [255, 0]])
    for title, tile in {
        "noise": np.random.default_rng(0).integers(0, 256, (3400, 3400), np.uint8),
        "a checkerboard of single pixels": checkerboard,
        "a checkerboard of 6 pixels": np.kron(checkerboard, np.ones((6, 6), np.uint8)),
        "copies of one part": np.asarray(Image.fromarray(lessons[0].image).reduce(2))[8:56, 8:56],
    }.items():
        images = tile_image(tile, 0.746496), tile_image(tile, 11.614464)  # 18 and 71 tiles of 48 pixels per side
        durations = [
            format_duration(measure_seconds(functools.partial(recognizer.find, image), 1) / image.size * 1e6)
            for image in images
        ]
        yield (
            f"{title}, at 0.7 and 12 megapixels",
            f"{' and '.join(durations)} per megapixel, {len(recognizer.find(images[1])):,} matches",
        )


def measure_limits():
    yield from measure_image_sizes([400])
    _, recognizer, _ = build_workload(100)
    lessons, rng = build_workload(1000)[0], np.random.default_rng(0)
    for query_count in (1000, 100_000):  # the first pass is a warm-up
        initial_bytes = read_memory_bytes()
        for index in range(query_count):
            recognizer.recognize(lessons[index % 100].image)
    yield "memory growth over 100,000 queries", f"{(read_memory_bytes() - initial_bytes) / 1000:.0f} kB"

    def sample_icon_pair():
        icons = (lessons[index].image[16:112:3, 16:112:3] for index in rng.integers(1000, size=2))
        return np.hstack([np.rot90(icon, rng.integers(4)) for icon in icons])

    recognizer, initial_bytes, start_time = foveate.Recognizer(1), read_memory_bytes(), time.perf_counter()
    images = [sample_icon_pair() for _ in range(100_000)]
    for image in images:
        recognizer.teach("pair", image)
    recognizer.recognize(images[0])
    seconds, gigabytes = time.perf_counter() - start_time, (read_memory_bytes() - initial_bytes) / 1e9
    yield "teach 100,000 views of 64 x 32", f"{seconds:.0f} s, {format_number(gigabytes)} GB"
    queries = {view: np.pad(np.rot90(images[view]), 20, constant_values=30) for view in range(0, 100_000, 1000)}
    correct_count = sum(getattr(recognizer.recognize(query), "view", None) == view for view, query in queries.items())
    seconds = measure_seconds(lambda: [recognizer.recognize(query) for query in queries.values()], 1) / len(queries)
    yield "recognize one of them", f"{format_duration(seconds)}, {correct_count} of {len(queries)} correct"


FIGURE_SECTIONS = {
    "teaching": measure_teaching,
    "threads": measure_thread_scaling,
    "pixels": measure_image_sizes,
    "options": measure_search_options,
    "startup": measure_startup,
    "worst-cases": measure_worst_cases,
}
SECTIONS = FIGURE_SECTIONS | {
    "stages": measure_stages,
    "library": measure_library_calls,
    "commands": measure_commands,
    "limits": measure_limits,
}


def run_sections(*names):
    """Print each row as soon as it is measured, and return all rows."""
    rows = []
    for name in names:
        for row in SECTIONS[name]():
            print(f"{row[0]:62}", *row[1:], sep="  ", flush=True)
            rows.append(row)
    return rows


def main(names):
    if not set(names) <= set(SECTIONS):
        sys.exit(f"{__doc__}\nSections: {', '.join(SECTIONS)}")
    if names:
        run_sections(*names)
        return
    figure_table = format_table(["what", "measured"], run_sections(*FIGURE_SECTIONS))
    stage_header = ["stage", "time", "arithmetic bound", "memory bound", "time over the larger bound"]
    call_header = ["call", "Python, small", "Python, large", "C++, small", "C++, large"]
    replace_sections(
        figures=f"Measured on {describe_machine()}.\n\n{figure_table}",
        stages=format_table(stage_header, run_sections("stages")),
        calls=format_table(call_header, run_sections("library")),
        commands=format_table(["command", "small", "large"], run_sections("commands")),
    )


if __name__ == "__main__":
    main(sys.argv[1:])
