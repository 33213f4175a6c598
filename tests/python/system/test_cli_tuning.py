"""`foveate evaluate`, `foveate tune` and the annotation formats."""

import json
from pathlib import Path

import foveate
import pytest
from PIL import Image


@pytest.fixture
def csv_text(run_cli):
    return run_cli("find", "parts", "tray.png", "--format", "csv").stdout


def assert_all_correct(result, csv_text):
    assert result.exit_code == 0, result.stderr
    assert result.stdout.startswith(
        f"{len(csv_text.splitlines()) - 1} true positives, no false negatives, no false pos"
    )


@pytest.mark.parametrize("output_format", ["csv", "json", "coco"])
def test_evaluate_reads_the_output_of_find(run_cli, csv_text, output_format):
    Path("truth").write_text(run_cli("find", "parts", "tray.png", "--format", output_format).stdout)
    assert_all_correct(run_cli("evaluate", "parts", "truth"), csv_text)


@pytest.mark.parametrize(
    ("output_format", "path"), [("yolo", "data"), ("yolo-obb", "data/data.yaml"), ("coco", "data/annotations.json")]
)
def test_evaluate_reads_a_dataset(run_cli, csv_text, output_format, path):
    run_cli("find", "parts", "tray.png", "--format", output_format, "--dataset", "data")
    Path("tray.png").unlink()
    assert_all_correct(run_cli("evaluate", "parts", path), csv_text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_spreadsheet_csv_gives_the_same_annotations(csv_text, encoding):
    Path("clean.csv").write_text(csv_text)
    text = csv_text.replace(",", ";").replace(".", ",").replace(",png", ".png") + ";;;\n"
    Path("saved.csv").write_text(text, encoding, newline="\r\n")
    assert foveate.read_annotations("saved.csv")[0].objects == foveate.read_annotations("clean.csv")[0].objects


def test_csv_has_escaped_labels_and_images_without_objects(sample_directory):
    Path("truth.csv").write_text("image,label,x,y\ntray.png,'=a,1,2\nparts/bracket.png,,,\n")
    examples = foveate.read_annotations("truth.csv")
    assert [example.objects for example in examples] == [(foveate.AnnotatedObject("=a", 1, 2),), ()]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("image,label,x\n", "no column y"),
        ("image,label,x,y\ntray.png,gear,one,2\n", "line 2: x is 'one'"),
        ("image,label,x,y\nabsent.png,gear,1,2\n", "absent.png"),
        (json.dumps({"annotations": []}), "'categories' is missing"),
    ],
)
def test_invalid_annotations_are_reported(run_cli, content, message):
    Path("truth").write_text(content)
    result = run_cli("evaluate", "parts", "truth")
    assert result.exit_code == 2
    assert message in result.stderr


def test_tune_updates_the_model_and_evaluate_plots_the_scores(run_cli, csv_text):
    Path("truth.csv").write_text(csv_text)
    foveate.Recognizer.from_folder("parts", min_score=1).save("parts.fov")
    assert "below min_score 1" in run_cli("evaluate", "parts.fov", "truth.csv", "-o", "scores.png").stdout
    with Image.open("scores.png") as plot:
        assert plot.width == 1000
    assert "--overwrite" in run_cli("tune", "parts.fov", "truth.csv").stderr
    assert "set min_score" in run_cli("tune", "parts.fov", "truth.csv", "--overwrite").stdout
    assert_all_correct(run_cli("evaluate", "parts.fov", "truth.csv"), csv_text)


def test_tune_replaces_no_other_file(run_cli, csv_text):
    Path("truth.csv").write_text(csv_text)
    assert "--output" in run_cli("tune", "parts", "truth.csv").stderr
    assert "is an input file" in run_cli("tune", "parts", "truth.csv", "-o", "tray.png", "--overwrite").stderr
    assert run_cli("tune", "parts", "truth.csv", "-o", "tuned.fov").exit_code == 0
    assert "--overwrite" in run_cli("tune", "parts", "truth.csv", "-o", "tuned.fov").stderr
