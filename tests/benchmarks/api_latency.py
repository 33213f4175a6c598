"""The latency of every public call, on a small and a large input, through Python, C++ and the command line."""

import copy
import pickle
import tempfile
from pathlib import Path

import foveate
from foveate.demo_parts import portrait
from PIL import Image

from benchmarks.timing import measure_python_seconds, measure_seconds, run_cpp_benchmark
from benchmarks.update_report import format_duration

IMAGE_SIZES = (256, 2048)


def write_inputs(size, directory):
    """Return a gray lesson and a rotated image of it, and write both to `directory` as PNG and as raw bytes."""
    lesson, image = (portrait("door key", size, angle, scale)[..., 0].copy() for angle, scale in ((0, 1), (50, 0.9)))
    for name, pixels in (("lesson", lesson), ("image", image)):
        Image.fromarray(pixels).save(directory / f"{name}.png")
        pixels.tofile(directory / f"{name}.bytes")
    return lesson, image


def make_recognizer_calls(lesson, image, directory):
    size, model_path = len(lesson), directory / "parts.fov"
    recognizer = foveate.Recognizer(1)
    recognizer.teach("key", lesson)
    recognizer.save(model_path)
    (match,) = matches = recognizer.find(image)
    world_points = [(0, 0), (size, 0), (size, size), (0, size)]
    pixel_points = [(0.05 * size, 0), (0.95 * size, 0), *world_points[2:]]
    plane = foveate.Plane.from_points(pixel_points, world_points)
    return {
        "teach": lambda: foveate.Recognizer(1).teach("key", lesson),
        "teach_outline": lambda: foveate.Recognizer(1).teach_outline("wedge", [[(0, 0), (8, 0), (0, 5)]], size / 10),
        "forget, from a copy": lambda: copy.copy(recognizer).forget("key"),
        "find": lambda: recognizer.find(image),
        "recognize": lambda: recognizer.recognize(image),
        "Plane.from_points": lambda: foveate.Plane.from_points(pixel_points, world_points),
        "find, with a plane": lambda: recognizer.find(image, plane=plane),
        "reconstruct": lambda: recognizer.reconstruct(match),
        "compare": lambda: recognizer.compare(image, match),
        "unexplained": lambda: recognizer.unexplained(image, matches),
        "explain": lambda: recognizer.explain(image),
        "save": lambda: recognizer.save(model_path),
        "load": lambda: foveate.Recognizer.load(model_path),
        "pickle and unpickle": lambda: pickle.loads(pickle.dumps(recognizer)),
        "read_image, a PNG": lambda: foveate.read_image(directory / "image.png"),
        "draw": lambda: foveate.draw(image, matches),
    }


def make_classic_calls(lesson, image):
    size = len(lesson)
    log_polar_map, classic = foveate.LogPolarMap(radius=size / 2), foveate.ClassicRecognizer()
    classic.teach("key", lesson)
    image_samples, lesson_samples = log_polar_map.forward(image), log_polar_map.forward(lesson)
    evidence = foveate.scale_evidence(image).evidence
    vectors = lesson[size // 2 :][: size // 8].astype(float)
    memory = foveate.AssociativeMemory(vectors, vectors, ridge=1)
    return {
        "LogPolarMap.forward": lambda: log_polar_map.forward(image),
        "LogPolarMap.inverse": lambda: log_polar_map.inverse(image_samples, (size, size)),
        "LogPolarMap.spectra": lambda: log_polar_map.spectra(image_samples),
        "LogPolarMap.pose": lambda: log_polar_map.pose(image_samples, lesson_samples),
        "FilterBank.bands": lambda: foveate.FilterBank().bands(image),
        "scale_evidence": lambda: foveate.scale_evidence(image),
        "NeuralField.visits": lambda: foveate.NeuralField().visits(evidence / evidence.max()),
        "prominent_scales": lambda: foveate.prominent_scales(image),
        "rescale": lambda: foveate.rescale(image, size / 3),
        "attend": lambda: foveate.attend(image),
        "AssociativeMemory": lambda: foveate.AssociativeMemory(vectors, vectors, ridge=1),
        "AssociativeMemory.recall": lambda: memory.recall(vectors[0]),
        "AssociativeMemory.settle": lambda: memory.settle(vectors[0]),
        "ClassicRecognizer.teach": lambda: foveate.ClassicRecognizer().teach("key", lesson),
        "ClassicRecognizer.recall": lambda: classic.recall(image),
        "ClassicRecognizer.damaged": lambda: classic.damaged(0.5),
    }


def measure_library_calls():
    python_columns, cpp_columns = [], []
    for size in IMAGE_SIZES:
        with tempfile.TemporaryDirectory() as directory:
            lesson, image = write_inputs(size, Path(directory))
            calls = make_recognizer_calls(lesson, image, Path(directory)) | make_classic_calls(lesson, image)
            python_columns.append({title: measure_seconds(call, 2) for title, call in calls.items()})
            cpp_results = run_cpp_benchmark("api_latency", directory, size)
            cpp_columns.append({title: seconds for title, (seconds,) in cpp_results.items()})
    columns = python_columns + cpp_columns
    for title in columns[0]:
        yield [title, *(format_duration(column[title]) if title in column else "-" for column in columns)]


def measure_commands():
    seconds_by_title = {}
    for size in IMAGE_SIZES:
        with tempfile.TemporaryDirectory() as directory:
            write_inputs(size, Path(directory))
            lesson, image, model, output, output_directory = (
                Path(directory, name) for name in ("lesson.png", "image.png", "parts.fov", "output.png", "output")
            )
            for title, arguments in {
                "--version": ["--version"],
                "teach": ["teach", lesson, "-o", model, "--overwrite"],
                "info": ["info", model],
                "info --draw": ["info", model, "--draw", output, "--overwrite"],
                "find": ["find", model, image],
                "find --draw": ["find", model, image, "--draw", output_directory],
                "explain": ["explain", model, image, "-o", output, "--overwrite"],
                "demo": ["demo", "--output", output, "--overwrite"],
            }.items():
                seconds = measure_python_seconds("-m", "foveate", *arguments, repeat_count=1)
                seconds_by_title.setdefault(title, []).append(seconds)
    for title, durations in seconds_by_title.items():
        yield [f"`foveate {title}`", *map(format_duration, durations)]
