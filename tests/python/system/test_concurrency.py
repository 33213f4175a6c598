"""One recognizer used from several threads, forked processes and Dask workers."""

import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor

import foveate
import numpy as np
import pytest
from support.platform_marks import requires_linux
from support.subprocesses import run_python
from support.synthetic_shapes import HOOK, LEVER, make_lesson
lazy from distributed import Client, LocalCluster


def test_find_and_save_are_consistent_while_another_thread_teaches(demo_recognizer, demo_scene, tmp_path):
    def save_load_and_find(task_index):
        demo_recognizer.save(tmp_path / "shared.fov")
        loaded_recognizer = foveate.Recognizer.load(tmp_path / "shared.fov")
        return (loaded_recognizer if task_index % 2 else demo_recognizer).find(demo_scene).counts()

    with ThreadPoolExecutor(3) as pool:
        results = pool.map(save_load_and_find, range(12))
        for _ in range(10):
            demo_recognizer.teach("lever", **make_lesson(LEVER))
            demo_recognizer.forget("lever")
        assert list(results) == [{"door key": 2, "bracket": 1}] * 12


@requires_linux
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_find_and_teach_work_in_child_forked_after_multithreaded_search(demo_recognizer, demo_scene):
    image = np.tile(demo_scene, (2, 2, 1))  # large enough for a search to use several threads
    expected = demo_recognizer.find(image)
    assert list(demo_recognizer.find_many([image] * 2)) == [expected] * 2

    def run_child():
        assert [demo_recognizer.find(image), *demo_recognizer.find_many([image] * 2)] == [expected] * 3
        demo_recognizer.teach("hook", **make_lesson(HOOK))
        assert demo_recognizer.find(image).counts() == {"door key": 8, "bracket": 4}

    process = multiprocessing.get_context("fork").Process(target=run_child)
    process.start()
    process.join(120)
    exit_code = process.exitcode
    process.kill()
    assert exit_code == 0


def test_find_returns_equal_matches_on_dask_workers(demo_recognizer, demo_scene):
    images = [np.rot90(demo_scene, rotation_count) for rotation_count in range(4)]
    cluster_options = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 2, "threads_per_worker": 1}
    with LocalCluster(**cluster_options) as cluster, Client(cluster) as client:
        remote_recognizer = client.scatter(demo_recognizer, broadcast=True)
        results = client.gather(client.map(foveate.Recognizer.find, [remote_recognizer] * 4, images))
        assert os.getpid() not in client.run(os.getpid).values()
    assert results == [demo_recognizer.find(image) for image in images]
    assert np.array_equal(results[1][0].edge_points, demo_recognizer.find(images[1])[0].edge_points)


@requires_linux
def test_default_thread_count_follows_cpu_affinity():
    code = "import os, foveate; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
    code += "print(foveate.Recognizer().threads)"
    assert run_python(code).stdout.strip() == "1"
