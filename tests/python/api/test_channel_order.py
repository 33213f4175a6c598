"""`Recognizer.channel_order`."""

import pickle

import foveate
import numpy as np
import pytest
import tifffile
from PIL import Image
from support.synthetic_shapes import HOOK, LEVER, make_lesson

RED, BLUE, GREEN = (200, 40, 40), (40, 40, 200), (40, 160, 40)


def render_rgb(shape, color):
    gray = make_lesson(shape)["image"].astype(float)
    coverage = abs(gray - gray[0, 0])[..., None] / np.ptp(gray)
    return (220 + coverage * (np.array(color) - 220)).round().astype(np.uint8)


RED_HOOK, BLUE_HOOK = render_rgb(HOOK, RED), render_rgb(HOOK, BLUE)


def teach_images(**images_by_label):
    recognizer = foveate.Recognizer(threads=1)
    for label, image in images_by_label.items():
        recognizer.teach(label, image)
    return recognizer


@pytest.fixture
def recognizer():
    return teach_images(red=Image.fromarray(RED_HOOK), blue=Image.fromarray(BLUE_HOOK))


@pytest.mark.parametrize("method_name", ["find", "recognize", "explain"])
def test_undeclared_array_is_rejected_if_swap_would_change_label(recognizer, method_name):
    with pytest.raises(ValueError, match=r"'red' would be reported as 'blue'.*channel_order"):
        getattr(pickle.loads(pickle.dumps(recognizer)), method_name)(RED_HOOK)


def test_gray_arrays_and_pillow_images_need_no_declaration(recognizer):
    assert recognizer.find(RED_HOOK[..., 1]) != []
    assert recognizer.recognize(Image.fromarray(RED_HOOK)).label == "red"


def test_undeclared_array_is_accepted_if_no_label_depends_on_order(recognizer):
    other_shapes = teach_images(red=Image.fromarray(RED_HOOK), blue=Image.fromarray(render_rgb(LEVER, BLUE)))
    only_arrays = teach_images(red=RED_HOOK, blue=BLUE_HOOK)
    with pytest.raises(ValueError, match="channel_order"):
        recognizer.find(RED_HOOK)
    recognizer.forget("blue")
    for accepting in (other_shapes, only_arrays, recognizer):
        assert accepting.recognize(RED_HOOK).label == "red"


@pytest.mark.parametrize("order", ["rgb", "bgr"])
def test_declared_order_applies_to_arrays_only_and_is_saved(recognizer, tmp_path, order):
    recognizer.channel_order = order
    recognizer.save(tmp_path / "parts.fov")
    recognizer = foveate.Recognizer.load(tmp_path / "parts.fov", threads=2)
    assert recognizer.channel_order == order
    array = RED_HOOK[..., ::-1].copy() if order == "bgr" else RED_HOOK
    Image.fromarray(RED_HOOK).save(tmp_path / "red.png")
    images = [array, np.dstack([array, np.full((80, 80), 255, np.uint8)]), array / 255]
    images += [Image.fromarray(RED_HOOK), tmp_path / "red.png"]
    assert [matches[0].label for matches in recognizer.find_many(iter(images))] == ["red"] * 5
    assert recognizer.compare(array, recognizer.recognize(array)).defects == []


def test_order_applies_to_arrays_taught_before_and_after_its_declaration():
    recognizer = teach_images(red=RED_HOOK[..., ::-1], green=Image.fromarray(render_rgb(HOOK, GREEN)))
    match = recognizer.recognize(RED_HOOK[..., ::-1])
    recognizer.channel_order = "bgr"
    recognizer.teach("blue", BLUE_HOOK[..., ::-1])
    recognizer = pickle.loads(pickle.dumps(recognizer))
    for label, pixels in {"red": RED_HOOK, "blue": BLUE_HOOK}.items():
        assert recognizer.recognize(Image.fromarray(pixels)).label == label
        assert recognizer.recognize(pixels[..., ::-1]).label == label
    assert np.array_equal(recognizer.reconstruct(match), RED_HOOK)


def test_invalid_order_is_rejected():
    with pytest.raises(ValueError, match="channel_order"):
        foveate.Recognizer(channel_order="BGRA")


def test_read_image_returns_plain_array(tmp_path):
    Image.fromarray(RED_HOOK).save(tmp_path / "red.png")
    assert type(foveate.read_image(tmp_path / "red.png", color=True)) is np.ndarray


def test_commands_read_files_as_rgb_whatever_order_is_declared(recognizer, run_cli):
    recognizer.save("colors.fov")
    tifffile.imwrite("pages.tif", np.stack([RED_HOOK, BLUE_HOOK]), photometric="rgb")
    for edit_flags in ([], ["--channel-order", "bgr"]):
        run_cli("edit", "colors.fov", *edit_flags)
        records = run_cli("find", "colors.fov", "pages.tif", "--format", "json").parse_json_lines()
        assert [record["matches"][0]["label"] for record in records] == ["red", "blue"]
        assert "  red " in run_cli("explain", "colors.fov", "pages.tif").stdout
    assert foveate.Recognizer.load("colors.fov").channel_order == "bgr"


def test_color_does_not_reject_image_of_unknown_order_or_without_color():
    recognizer = teach_images(red=Image.fromarray(RED_HOOK))
    gray_as_rgb = np.repeat(RED_HOOK[..., 1:2], 3, axis=2)
    assert recognizer.recognize(RED_HOOK[..., ::-1]).score > 0.9
    assert recognizer.recognize(gray_as_rgb).score > 0.9
    assert teach_images(gray=gray_as_rgb).recognize(RED_HOOK).score > 0.9
    assert recognizer.recognize(Image.fromarray(BLUE_HOOK)) is None
