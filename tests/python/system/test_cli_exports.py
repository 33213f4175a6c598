"""The COCO, YOLO and CSV output of `foveate find`, as the programs that import it read it."""

import csv
import io
import json
from pathlib import Path

import cv2
import foveate
import numpy as np
import pycocotools.mask
import pytest
import tifffile
import yaml
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

BORDER_POSES = [(45, 150, 30), (200, 262, 110), (352, 40, 35)]  # x, y and angle


def render_bar(x=199.5, y=149.5, angle=0):
    """Return a 400 x 300 image of a part of 180 x 40 pixels."""
    pixels = np.full((300, 400), 30, np.uint8)
    pixels[140:170, 110:290] = pixels[130:170, 260:290] = 200
    matrix = cv2.getRotationMatrix2D((199.5, 149.5), angle, 1)
    matrix[:, 2] += (x - 199.5, y - 149.5)
    return cv2.warpAffine(pixels, matrix, (400, 300), borderValue=30)


@pytest.fixture
def find_bars(run_cli):
    """A function that writes `images_by_name` to images/, and searches that directory for the bar."""

    def run_find(images_by_name, *flags):
        Image.fromarray(render_bar()).save("bar.png")
        for name, pixels in images_by_name.items():
            (path := Path("images", name)).parent.mkdir(parents=True, exist_ok=True)
            tifffile.imwrite(path, pixels) if path.suffix == ".tif" else Image.fromarray(pixels).save(path)
        result = run_cli("find", "bar.png", Path("images").absolute(), "--min-score", 0.4, "--max-matches", 1, *flags)
        assert result.exit_code == 0, result.stderr
        return result

    return run_find


def list_files(directory):
    return sorted(path.relative_to(directory).as_posix() for path in Path(directory).rglob("*") if path.is_file())


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # from pycocotools
@pytest.mark.parametrize("pose", BORDER_POSES)
def test_coco_mask_box_and_area_describe_visible_part(find_bars, pose):
    image = render_bar(*pose)
    Path("found.json").write_text(find_bars({"day/a.png": image}, "--format", "coco").stdout)
    dataset = COCO("found.json")
    assert [entry["file_name"] for entry in dataset.imgs.values()] == ["day/a.png"]
    (annotation,) = dataset.anns.values()
    mask, expected_mask = dataset.annToMask(annotation), image > 115
    assert mask[expected_mask].mean() > 0.97
    assert annotation["area"] == pytest.approx(mask.sum(), rel=0.02)
    assert annotation["bbox"] == pytest.approx(pycocotools.mask.toBbox(dataset.annToRLE(annotation)), abs=2)
    assert annotation["bbox"] == pytest.approx(cv2.boundingRect(np.uint8(expected_mask)), abs=10)

    evaluation = COCOeval(dataset, dataset.loadRes([dict(annotation)]), "segm")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    assert evaluation.stats[0] == pytest.approx(1)


@pytest.mark.parametrize("pose", BORDER_POSES)
def test_yolo_box_equals_coco_box(find_bars, pose):
    (annotation,) = json.loads(find_bars({"a.png": render_bar(*pose)}, "--format", "coco").stdout)["annotations"]
    class_index, *values = map(float, find_bars({}, "--format", "yolo").stdout.split())
    center, size = np.reshape(values, (2, 2)) * (400, 300)
    assert [class_index, *(center - size / 2), *size] == pytest.approx([0, *annotation["bbox"]], abs=0.02)


@pytest.mark.parametrize("pose", BORDER_POSES)
def test_yolo_obb_is_rectangle_at_angle_of_part_around_its_visible_pixels(find_bars, pose):
    image = render_bar(*pose)
    fields = find_bars({"a.png": image}, "--format", "yolo-obb").stdout.split()
    corners = np.float32(fields[1:]).reshape(4, 2) * np.float32((400, 300))
    _, size, angle = cv2.minAreaRect(corners)
    assert -angle % 90 == pytest.approx(pose[2] % 90, abs=1)
    assert np.prod(size) == pytest.approx(cv2.contourArea(corners), rel=0.001)
    assert max(size) < 175
    assert min(cv2.pointPolygonTest(corners, (x + 0.5, y + 0.5), True) for y, x in np.argwhere(image > 115)) > -1.5


def test_yolo_data_yaml_leads_to_images_whose_labels_are_in_output(find_bars):
    result = find_bars({"day/a.png": render_bar(angle=30)}, "--format", "yolo", "-o", "labels")
    assert (result.stderr, list_files("labels")) == ("", ["classes.txt", "data.yaml", "day/a.txt"])
    assert yaml.safe_load(Path("labels/data.yaml").read_text()) == {
        "train": "../images",
        "val": "../images",
        "names": ["bar"],
    }
    assert "--dataset" in find_bars({}, "--format", "yolo", "-o", "elsewhere").stderr


@pytest.mark.parametrize("label", ["no", "1e3", "a: b # c", "*x", "!!python/none", 'a"\n- b', "鍵🔑"])
def test_label_stays_text_in_yaml_and_coco(find_bars, label):
    find_bars({"a.png": render_bar()}, "--format", "yolo", "-o", "labels", f"--teach-label={label}")
    assert yaml.safe_load(Path("labels/data.yaml").read_bytes())["names"] == [label]
    assert len(Path("labels/classes.txt").read_bytes().splitlines()) == 1
    dataset = json.loads(find_bars({}, "--format", "coco", f"--teach-label={label}").stdout)
    assert dataset["categories"] == [{"id": 1, "name": label}]


@pytest.fixture
def colliding_images():
    frames = np.stack([render_bar(angle=10), render_bar(angle=70)]).astype(np.uint16) * 4
    return {"a.jpg": render_bar(), "a.png": render_bar(), "s.page0.png": render_bar(), "s.tif": frames}


def test_yolo_dataset_pairs_every_page_with_its_label_file(find_bars, colliding_images):
    for _ in range(2):
        assert find_bars(colliding_images, "--format", "yolo", "--dataset", "images/set").stderr == ""
    document = yaml.safe_load(Path("images/set/data.yaml").read_text())
    assert document == {"train": "images/train", "val": "images/val", "names": ["bar"]}
    names = ["train/a.jpg.jpg", "train/s.page0.2.png", "train/s.page0.png", "train/s.page1.png", "val/a.png.png"]
    assert list_files("images/set/images") == names
    assert Path("images/set/images", names[0]).read_bytes() == Path("images/a.jpg").read_bytes()
    for name in names:
        image = cv2.imread(f"images/set/images/{name}", cv2.IMREAD_GRAYSCALE)
        width = np.loadtxt(Path("images/set/labels", name).with_suffix(".txt"))[3] * 400
        assert width == pytest.approx(cv2.boundingRect(np.uint8(image > 115))[2], abs=2)


def test_coco_dataset_has_one_image_file_for_every_page(find_bars, colliding_images):
    find_bars(colliding_images, "--format", "coco", "--dataset", "set")
    dataset = COCO("set/annotations.json")
    assert sorted(entry["file_name"] for entry in dataset.imgs.values()) == list_files("set/images")
    assert len(dataset.imgs) == len(dataset.anns) == 5


def test_exports_without_dataset_warn_about_ambiguous_names(find_bars, colliding_images):
    assert "s.tif" in find_bars(colliding_images, "--format", "coco").stderr
    stderr = find_bars({}, "--format", "yolo", "-o", "labels").stderr
    assert [name in stderr for name in colliding_images] == [True, True, False, True]
    assert len(list_files("labels")) == 2 + 5


def test_csv_has_row_for_image_without_match_only_with_include_empty(find_bars):
    images = {"=blank.png": np.zeros((50, 50), np.uint8), "a.png": render_bar()}
    assert len(find_bars(images, "--format", "csv").stdout.splitlines()) == 2
    rows = list(csv.DictReader(io.StringIO(find_bars({}, "--format", "csv", "--include-empty").stdout)))
    assert [(Path(row["image"]).name, row["label"]) for row in rows] == [("=blank.png", ""), ("a.png", "bar")]
    assert list(rows[0].values())[1:] == ["0", *[""] * (len(rows[1]) - 2)]


def test_figures_draw_label_with_math_markup(run_cli):
    flags = ["parts/bracket.png", "tray.png", "--teach-label", r"$\unknown{$"]
    assert run_cli("explain", *flags, "--scale", 0.9, 1.1, "-o", "figure.png").exit_code == 0
    assert run_cli("explain", *flags, "-o", "figure.png").exit_code == 0
    assert run_cli("find", *flags, "--draw", "out").exit_code == 0
    assert foveate.read_image("figure.png").shape[1] == 1400
