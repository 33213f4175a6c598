"""`plot_recall`, `plot_objects` and `plot_scales`, and the commands that print and draw the published systems."""

import io
import pickle
from pathlib import Path

import foveate
import numpy as np
import pytest
from foveate.demo_parts import portrait, scatter
from PIL import Image
from support.classic_reference import compute_correlation, render_part, render_spot_ring

MARKUP_LABEL = r"$\frac$"  # Matplotlib raises an error if it parses this as mathematics
QUERY = render_part("bracket", 90, 2, (40, -30))


@pytest.fixture(scope="module")
def recognizer():
    recognizer = foveate.ClassicRecognizer()
    recognizer.teach("gear", render_part("gear", scale=2))
    recognizer.teach(MARKUP_LABEL, render_part("bracket", scale=2))
    return recognizer


def read_png_size(content):
    return Image.open(io.BytesIO(content)).size


def parse_table_rows(output, column_count):
    return [line.strip().rsplit(maxsplit=column_count - 1) for line in output.splitlines() if line.startswith("  ")][1:]


def test_plot_recall_shows_query_lesson_reconstruction_and_weights(recognizer):
    recall = recognizer.recall(QUERY)
    figure = foveate.plot_recall(QUERY, recall)
    image_axes, *window_axes, weight_axes = figure.axes
    query, lesson, reconstruction = (np.asarray(axes.images[0].get_array()) for axes in window_axes)
    assert image_axes.patches[0].center == recall.center
    assert compute_correlation(np.rot90(lesson)[:150, :150], query[:150, :150]) > 0.9
    assert compute_correlation(lesson, reconstruction) > 0.95
    assert [bar.get_height() for bar in weight_axes.patches] == recall.weights.tolist()
    assert [label.get_text() for label in weight_axes.get_xticklabels()] == ["gear", MARKUP_LABEL]
    assert read_png_size(figure._repr_png_()) == (1000, 500)


def test_recall_shows_its_figure_in_jupyter_after_image_is_overwritten(recognizer):
    image = np.kron(QUERY, np.ones((3, 3)))
    recall = recognizer.recall(image)
    expected = pickle.loads(pickle.dumps(recall))._repr_png_()
    image[:] = 0
    assert recall._repr_png_() == expected


def test_plot_recall_rejects_other_image_or_type(recognizer):
    with pytest.raises(ValueError, match="not in the 50 x 50 image"):
        foveate.plot_recall(QUERY[:50, :50], recognizer.recall(QUERY))
    with pytest.raises(TypeError, match="recall is 'gear'"):
        foveate.plot_recall(QUERY, "gear")


def test_plot_objects_labels_only_accepted_objects(recognizer):
    scene = QUERY + render_part("maple leaf", translation=(-70, 70))
    figure = foveate.plot_objects(scene, recognizer.recall_objects(scene), max_residual=0.07)
    assert [text.get_text().splitlines()[0] for text in figure.axes[0].texts] == [f"1. {MARKUP_LABEL}", "2. ?"]
    assert read_png_size(figure._repr_png_())[0] == 1000
    assert len(foveate.plot_objects(scene, []).axes[0].texts) == 0


def test_plot_scales_shows_bands_evidence_and_routed_image_of_each_scale():
    image = render_spot_ring()
    scales, axes = foveate.prominent_scales(image), foveate.plot_scales(image).axes
    assert len(axes) == 1 + 4 + 1 + len(scales)
    assert [circle.radius for circle in axes[0].patches] == [scale.size for scale in scales]
    for panel, scale in zip(axes[6:], scales, strict=True):
        assert compute_correlation(panel.images[0].get_array(), foveate.rescale(image, scale.activity)) > 0.99
    assert "no prominent scale" in foveate.plot_scales(np.zeros((9, 9))).axes[-1].get_title("left")


def test_recall_command_prints_pose_and_saves_model_and_figure(run_cli):
    Image.fromarray(portrait("bracket", angle=40, scale=0.8)).save("query.png")
    result = run_cli("recall", "parts", "query.png", "--save", "classic.fov", "-o", "recall.png")
    ((label, _, _, angle, scale, *_),) = parse_table_rows(result.stdout, 7)
    assert (label, float(angle), float(scale)) == ("bracket", pytest.approx(40, abs=1), pytest.approx(0.8, rel=0.02))
    assert read_png_size(Path("recall.png").read_bytes()) == (1000, 500)
    assert run_cli("recall", "classic.fov", "query.png") == result
    published = run_cli("recall", "parts", "query.png", "--image-center")
    assert parse_table_rows(published.stdout, 7)[0][:3] == ["bracket", "79.5", "79.5"]
    assert "open it with ClassicRecognizer.load or foveate recall" in run_cli("find", "classic.fov", "tray.png").stderr


def test_recall_command_with_scene_rejects_unknown_object(run_cli):
    Path("parts/bracket.png").unlink()
    result = run_cli("recall", "parts", "tray.png", "--scene", "--max-residual", 0.07)
    assert sorted(row[-1] for row in parse_table_rows(result.stdout, 8)) == ["accepted", "accepted", "rejected"]


def test_scales_command_prints_prominent_scales_and_writes_figure(run_cli):
    image = render_part("gear", scale=2, translation=(50, 20)).astype(np.uint8)
    Image.fromarray(image).save("gear.png")
    result = run_cli("scales", "gear.png", "--auto-center", "-o", "scales.png")
    expected = foveate.prominent_scales(image, foveate.attend(image).center)
    assert [row[1] for row in parse_table_rows(result.stdout, 3)] == [f"{scale.size:.1f}" for scale in expected] != []
    assert read_png_size(Path("scales.png").read_bytes()) == (1000, 480)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("recall parts tray.png --scene --image-center", "exclude each other"),
        ("recall parts tray.png --max-residual nan", "--max-residual is nan"),
        ("recall parts tray.png --save tray.png", "tray.png exists and was not replaced"),
        ("recall parts tray.png --center 900 0", "is not in the 400 x 300 image"),
        ("recall tray.png tray.png", "tray.png is an image; pass a directory"),
        ("recall classic.fov tray.png --ridge 1", "--ridge needs a directory"),
        ("recall missing tray.png", "missing: No such file"),
        ("scales tray.png --center 1 1 --auto-center", "exclude each other"),
        ("scales tray.png -o tray.png", "tray.png is an input file"),
    ],
)
def test_command_reports_invalid_request_and_keeps_files(run_cli, arguments, message):
    content = Path("tray.png").read_bytes()
    result = run_cli(*arguments.split())
    assert result.exit_code == 2
    assert message in result.stderr
    assert Path("tray.png").read_bytes() == content


def test_demo_with_classic_recalls_every_part(run_cli):
    result = run_cli("demo", "--classic")
    assert sorted(row[0] for row in parse_table_rows(result.stdout, 7)[:18]) == sorted(
        pose.label for pose in scatter(0)
    )
    assert read_png_size(Path("foveate-demo.png").read_bytes())[1] > 1500
