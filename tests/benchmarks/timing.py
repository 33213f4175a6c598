"""Measurement of time and memory, and the build of the C++ benchmarks."""

import multiprocessing
import os
import subprocess
import sys
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.update_report import ROOT


def measure_seconds(call, repeat_count=5, timer=time.perf_counter):
    """Return the minimum time of `call` over `repeat_count` batches, each of about 20 ms or of one call."""
    first_seconds = timeit.timeit(call, timer=timer, number=1)
    batch_size = max(1, min(int(0.02 / first_seconds), 1000))
    batch_seconds = timeit.repeat(call, timer=timer, number=batch_size, repeat=repeat_count)
    return min(first_seconds, min(batch_seconds) / batch_size)


def measure_python_seconds(*arguments, repeat_count=5):
    command = [sys.executable, *map(str, arguments)]
    return measure_seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeat_count)


def read_memory_bytes(field="VmRSS"):
    """Return the resident set size of this process, or its peak with field="VmHWM". Linux only."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(1024 * int(line.split()[1]) for line in lines if line.startswith(field))


def run_in_new_process(function, *arguments):
    """In a new process, `function` cannot reuse freed memory, which would hide its allocations."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def run_cpp_benchmark(name, *arguments):
    """Build and run tests/benchmarks/`name`.cpp. Return the numbers of each output line, keyed by its first field."""
    build_directory = ROOT / "build" / "benchmarks"
    for cmake_arguments in (
        ["-S", ROOT, "-B", build_directory, "-DFOVEATE_BENCHMARKS=ON"],
        ["--build", build_directory, "--target", name, "--parallel", str(os.process_cpu_count())],
    ):
        subprocess.run(["cmake", *cmake_arguments], check=True, stdout=subprocess.DEVNULL)
    lines = subprocess.check_output([build_directory / name, *map(str, arguments)], text=True).splitlines()
    return {title: [*map(float, numbers)] for title, *numbers in (line.split("\t") for line in lines)}
