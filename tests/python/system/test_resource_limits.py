"""Behavior at the limits of disk space, memory and input size, and on worst-case images."""

import os
import signal
import struct

import numpy as np
import pytest
from support.camera_simulation import render_checkerboard
from support.file_fixtures import make_model_file, make_png_header
from support.platform_marks import requires_linux
from support.subprocesses import get_python_output, run_python
from support.synthetic_shapes import HOOK, LEVER, Pose, make_recognizer, render_scene

# Runs before the code of each subprocess.
PRELUDE = """
    import resource, signal
    import foveate, numpy as np
    from support.synthetic_shapes import HOOK, LEVER, Pose, make_recognizer, render_scene

    recognizer = make_recognizer(hook=HOOK, lever=LEVER)
    scene = render_scene((HOOK, Pose(40, 40, 30)), size=(80, 80))

    def read_memory_bytes(field):
        return next(1024 * int(line.split()[1]) for line in open("/proc/self/status") if line.startswith(field))

    def limit_memory_growth(megabytes):
        limit = read_memory_bytes("VmSize") + (megabytes << 20)
        resource.setrlimit(resource.RLIMIT_AS, (limit, resource.RLIM_INFINITY))
    """


@requires_linux
@pytest.mark.parametrize("is_killed", [False, True])
def test_save_preserves_existing_file_when_write_fails_or_process_is_killed(tmp_path, demo_recognizer, is_killed):
    demo_recognizer.save(tmp_path / "parts.fov")
    original_content = (tmp_path / "parts.fov").read_bytes()
    code = f"""
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
        signal.signal(signal.SIGXFSZ, signal.{"SIG_DFL" if is_killed else "SIG_IGN"})
        recognizer.save("parts.fov")
        """
    result = run_python(PRELUDE, code, cwd=tmp_path)
    assert (tmp_path / "parts.fov").read_bytes() == original_content
    if is_killed:
        assert result.returncode == -signal.SIGXFSZ
    else:
        assert "OSError" in result.stderr
        assert "parts.fov" in result.stderr
        assert os.listdir(tmp_path) == ["parts.fov"]


@requires_linux
def test_oversized_input_is_rejected_before_large_allocation(tmp_path):
    (tmp_path / "oversized.png").write_bytes(make_png_header(40_000, 30_000))
    (tmp_path / "lesson_count.fov").write_bytes(make_model_file(struct.pack("<?Q", False, 1_000_001)))
    (tmp_path / "label_length.fov").write_bytes(make_model_file(struct.pack("<?QQ", False, 1, 2**40)))
    expected_errors = {
        "recognizer.find(oversized)": "1000 megapixels",
        "recognizer.find(np.broadcast_to(np.uint8(0), (1, 1_000_001)))": "1000000 a side",
        "recognizer.find(np.broadcast_to(np.float16(0), oversized.shape))": "1000 megapixels",
        "recognizer.find('oversized.png')": "1000 megapixels",
        "list(recognizer.find_many(iter([oversized])))": "1000 megapixels",
        "recognizer.teach('oversized', oversized)": "1000 megapixels",
        "recognizer.teach('hook', scene, mask=oversized)": "1000 megapixels",
        "recognizer.teach_outline('oversized', [[(0, 0), (1e5, 0), (0, 1e5)]])": "4096",
        "foveate.draw(oversized, [])": "1000 megapixels",
        "foveate.Recognizer.load('lesson_count.fov')": "limit is 1000000",
        "foveate.Recognizer.load('label_length.fov')": "more than it holds",
    }
    code = f"""
        # Resolves the lazy imports before the memory limit applies.
        import PIL.Image, PIL.ImageOps, PIL.PngImagePlugin, foveate.visualization.draw_matches
        oversized = np.broadcast_to(np.uint8(0), (40_000, 30_000))
        limit_memory_growth(100)
        for expression in {list(expected_errors)!r}:
            try:
                eval(expression)
                print("accepted")
            except (ValueError, MemoryError) as error:
                print(repr(error))
        """
    errors = get_python_output(PRELUDE, code, cwd=tmp_path).splitlines()
    for (expression, expected_error), error in zip(expected_errors.items(), errors, strict=True):
        assert expected_error in error, expression


@requires_linux
def test_recognizer_remains_usable_after_memory_error():
    code = """
        limit_memory_growth(100)
        for method in (recognizer.find, lambda image: recognizer.teach("large", image)):
            try:
                method(np.broadcast_to(np.uint8(0), (20_000, 20_000)))
            except MemoryError:
                print("MemoryError")
        print(recognizer.labels, recognizer.recognize(scene).label)
        """
    assert get_python_output(PRELUDE, code).splitlines() == ["MemoryError", "MemoryError", "['hook', 'lever'] hook"]


@requires_linux
def test_find_and_recognize_do_not_leak_memory():
    """After 2000 warm-up queries, a leak of the smallest allocation (32 bytes) in 20000 queries would be 640 kB."""
    code = """
        for query_count in (2_000, 20_000):
            initial_bytes = read_memory_bytes("VmRSS")
            for _ in range(query_count // 2):
                assert recognizer.find(scene)[0] == recognizer.recognize(scene, min_score=0.7)
        print(read_memory_bytes("VmRSS") - initial_bytes)
        """
    assert int(get_python_output(PRELUDE, code)) < 300_000


def test_find_reports_each_of_5000_instances():
    tile = render_scene((HOOK, Pose(18, 18, 25, 0.5)), size=(36, 36))
    matches = make_recognizer(hook=HOOK, lever=LEVER).find(np.tile(tile, (50, 100)), timeout=300)
    assert matches.counts() == {"hook": 5000}
    assert len({(round(match.x), round(match.y)) for match in matches}) == 5000


@pytest.mark.parametrize("square_size", [pytest.param(None, id="noise"), 1, 2, 3, 5])
def test_find_terminates_and_detects_object_in_noise_or_fine_checkerboard(square_size):
    if square_size is None:
        scene = np.random.default_rng(0).integers(0, 256, (1000, 1000)).astype(np.uint8)
    else:
        scene = (255 * render_checkerboard(1000, 1000, square_size)).astype(np.uint8)
    scene[800:900, 850:950] = render_scene((HOOK, Pose(50, 50, 70)), size=(100, 100))
    matches = make_recognizer(hook=HOOK, lever=LEVER).find(scene, timeout=120)
    assert [(match.label, round(match.x), round(match.y)) for match in matches] == [("hook", 900, 850)]
