"""`Recognizer.find_many` and the ordered parallel map that implements it."""

import itertools
import threading

import foveate
import numpy as np
import pytest
from foveate._util.parallel import PREFETCH_PER_THREAD, map_ordered
from foveate.demo_parts import portrait
from support.subprocesses import run_python

ANGLES = range(-150, 180, 30)


@pytest.mark.parametrize("thread_count", [1, 3])
@pytest.mark.parametrize("make_iterable", [list, iter, np.stack])
def test_find_many_yields_results_of_find_in_input_order(thread_count, make_iterable):
    recognizer = foveate.Recognizer(thread_count)
    recognizer.teach("key", portrait("door key"))
    images = [portrait("door key", angle=angle) for angle in ANGLES]
    results = list(recognizer.find_many(make_iterable(images)))
    assert results == [recognizer.find(image) for image in images]
    assert all(results)


def test_find_many_accepts_generator_that_reuses_its_buffer(demo_recognizer):
    images = [portrait("bracket", angle=angle) for angle in ANGLES]

    def generate_frames():
        buffer = np.empty_like(images[0])
        for image in images:
            buffer[:] = image
            yield buffer

    angles = [matches[0].angle for matches in demo_recognizer.find_many(generate_frames())]
    assert angles == pytest.approx(ANGLES, abs=1)


def test_find_many_prefetches_bounded_number_of_images_from_infinite_iterator(demo_recognizer, demo_scene):
    read_counter = itertools.count()
    results = demo_recognizer.find_many(demo_scene for _ in read_counter)
    assert next(read_counter) == 0
    assert len(next(results)) == 3
    assert next(read_counter) <= 1 + PREFETCH_PER_THREAD * demo_recognizer.threads


@pytest.mark.parametrize(
    ("invalid_image", "error_type"), [("missing.png", FileNotFoundError), (None, TypeError), ([1], ValueError)]
)
def test_find_many_yields_earlier_results_before_raising(demo_recognizer, demo_scene, invalid_image, error_type):
    results = demo_recognizer.find_many([demo_scene, demo_scene, invalid_image, demo_scene])
    assert [len(next(results)), len(next(results))] == [3, 3]
    with pytest.raises(error_type):
        next(results)


@pytest.mark.parametrize("image", ["tray.png", np.zeros((9, 9)), np.zeros((9, 9, 3)), None])
def test_find_many_rejects_single_image(demo_recognizer, image):
    with pytest.raises(TypeError, match="call find"):
        demo_recognizer.find_many(image)


def test_find_many_yields_nothing_for_empty_input(demo_recognizer):
    assert list(demo_recognizer.find_many([])) == []


def test_find_many_yields_result_while_source_blocks(demo_recognizer, demo_scene):
    result_received = threading.Event()

    def generate_frames():
        yield demo_scene
        assert result_received.wait(60)
        raise OSError("the camera was disconnected")

    results = demo_recognizer.find_many(generate_frames())
    assert len(next(results)) == 3
    result_received.set()
    with pytest.raises(OSError, match="disconnected"):
        next(results)


@pytest.mark.parametrize("result_count", [1, 100])
def test_find_many_joins_its_threads_when_closed_or_exhausted(demo_recognizer, result_count):
    initial_threads = set(threading.enumerate())
    results = demo_recognizer.find_many(iter([portrait("bracket")] * 20))
    assert all(itertools.islice(results, result_count))
    results.close()
    assert set(threading.enumerate()) <= initial_threads


def test_process_exits_while_source_of_find_many_blocks():
    code = """if True:
        import threading
        from foveate._util.parallel import map_ordered

        def generate_items():
            yield 7
            threading.Event().wait()

        results = map_ordered(lambda item, heartbeat: item, generate_items(), 2)
        print(next(results))"""
    result = run_python(code)
    assert (result.returncode, result.stdout.strip(), result.stderr) == (0, "7", "")


def test_map_ordered_runs_tasks_concurrently_and_cancels_them_on_close():
    barrier, cancelled = threading.Barrier(2, timeout=60), threading.Event()

    def run_task(index, heartbeat):
        """Task 0 returns once both tasks have started. Task 1 runs until `heartbeat` raises."""
        barrier.wait()
        try:
            while index and not cancelled.wait(0.001):
                heartbeat()
        except Exception:
            cancelled.set()
        return index

    results = map_ordered(run_task, [0, 1], 2)
    assert next(results) == 0
    assert not cancelled.is_set()
    results.close()
    was_cancelled = cancelled.wait(60)
    cancelled.set()  # terminates task 1 if close() did not
    assert was_cancelled
