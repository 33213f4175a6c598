"""`locate_template`, `locate_instances` and `foveate locate`."""

import json
import subprocess
import sys

import foveate
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

BLUE = (40, 110, 220)


def render_button(caption, zoom=1, fill=BLUE, text_color="white"):
    supersampling = 4
    unit = zoom * supersampling
    image = Image.new("RGB", (round(120 * unit), round(40 * unit)), (245, 245, 245))
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle([4 * unit, 4 * unit, 116 * unit - 1, 36 * unit - 1], 6 * unit, fill)
    draw.text((60 * unit, 20 * unit), caption, text_color, ImageFont.load_default(16 * unit), anchor="mm")
    return np.asarray(image.reduce(supersampling))


def compose_screenshot(tiles, column_count=2, gap=9):
    """Return an image with `tiles` in a grid, and the center of each."""
    height, width = tiles[0].shape[:2]
    row_count = -(-len(tiles) // column_count)
    shape = (row_count * (height + gap) + 50, column_count * (width + gap) + 50, *tiles[0].shape[2:])
    image, centers = np.full(shape, 245, np.uint8), []
    for index, tile in enumerate(tiles):
        left, top = 21 + index % column_count * (width + gap), 17 + index // column_count * (height + gap)
        image[top : top + height, left : left + width] = tile
        centers.append((left + (width - 1) / 2, top + (height - 1) / 2))
    return image, np.array(centers)


def get_centers(matches):
    return np.reshape([(match.x, match.y) for match in matches], (-1, 2))


@pytest.mark.parametrize("shape", [(1, 9), (3, 3), (10, 10), (7, 90), (60, 45, 3)])
def test_touching_exact_copies_are_found_in_reading_order(shape):
    template = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    image, centers = compose_screenshot([template] * 12, column_count=4, gap=0)
    matches = foveate.locate_instances(template, image)
    assert get_centers(matches) == pytest.approx(centers)
    assert [match.score for match in matches] == pytest.approx([1] * 12)
    assert matches[0].box == (21, 17, shape[1], shape[0])


def test_template_is_found_in_itself_but_not_in_much_smaller_image():
    button = render_button("Save")
    assert foveate.locate_template(button, button).box == (0, 0, 120, 40)
    assert foveate.locate_template(button, button[:5, :5]) is None


@pytest.mark.parametrize("zoom", [0.75, 1, 1.25, 1.5, 2])
def test_caption_is_distinguished_at_each_display_scale(zoom):
    captions = ["Page 13", "Page 18", "Page 19", "Cancel"]
    image, centers = compose_screenshot([render_button(caption, zoom) for caption in captions])
    (match,) = foveate.locate_instances(render_button("Page 18"), image)
    assert (match.x, match.y) == pytest.approx(centers[1], abs=0.5)
    assert match.scale == pytest.approx(zoom, rel=0.02)


@pytest.mark.parametrize("style", [{"fill": (102, 102, 102)}, {"fill": (200, 60, 60)}, {"text_color": (140, 175, 235)}])
def test_other_color_or_dimmed_caption_is_rejected(style):
    image, _ = compose_screenshot([render_button("Save", **style)])
    assert foveate.locate_template(render_button("Save"), image) is None


def test_jpeg_screenshot_matches(tmp_path):
    image, centers = compose_screenshot([render_button("Back"), render_button("Save")])
    Image.fromarray(image).save(tmp_path / "screen.jpg", quality=70)
    matches = foveate.locate_instances(render_button("Save"), tmp_path / "screen.jpg")
    assert get_centers(matches) == pytest.approx(centers[1:], abs=0.3)


def test_transparent_pixels_are_ignored():
    image, centers = compose_screenshot([render_button("Back"), render_button("Save")])
    template = np.dstack([render_button("Quit"), np.full((40, 120), 255, np.uint8)])
    template[9:-9, 12:-12, 3] = 0
    template = np.pad(template, ((30, 30), (30, 30), (0, 0)))  # the frame extends beyond the image
    assert get_centers(foveate.locate_instances(template, image)) == pytest.approx(centers)


@pytest.mark.parametrize("convert", [lambda image: image / 255, np.float32, lambda image: image * np.uint16(257)])
def test_dtype_of_image_may_differ_from_that_of_template(convert):
    image, centers = compose_screenshot([render_button("Back"), render_button("Save")])
    assert get_centers(foveate.locate_instances(render_button("Save"), convert(image))) == pytest.approx(centers[1:])


def test_roi_mask_and_max_matches_restrict_matches():
    button = render_button("Save")
    image, centers = compose_screenshot([button] * 2)
    mask = np.ones(image.shape[:2], bool)
    mask[:, :100] = False
    for keywords in ({"roi": (100, 5, 500, 500)}, {"mask": mask}):
        assert get_centers(foveate.locate_instances(button, image, **keywords)) == pytest.approx(centers[1:])
    assert get_centers(foveate.locate_instances(button, image, max_matches=1)) == pytest.approx(centers[:1])


def test_rotated_and_mirrored_instances_need_their_keywords():
    button = render_button("Save")
    image, _ = compose_screenshot([button])
    assert foveate.locate_template(button, np.rot90(image)) is None
    assert foveate.locate_template(button, np.rot90(image), angle_period=90).angle == pytest.approx(90)
    assert foveate.locate_template(button, np.rot90(image), angle=(60, 100)).angle == pytest.approx(90, abs=0.2)
    assert foveate.locate_template(button, image[:, ::-1]) is None
    assert foveate.locate_template(button, image[:, ::-1], mirror=True).mirrored


def test_bgr_array_with_template_from_pillow_needs_channel_order():
    image, _ = compose_screenshot([render_button("Save")])
    template = Image.fromarray(render_button("Save"))
    with pytest.raises(ValueError, match="channel_order"):
        foveate.locate_template(template, image[..., ::-1])
    assert foveate.locate_template(template, image[..., ::-1], channel_order="bgr").score == pytest.approx(1)
    assert foveate.locate_template(template, image[..., ::-1], channel_order="rgb") is None


def test_matches_do_not_depend_on_thread_count():
    image, _ = compose_screenshot([render_button("Save", 1.5)] * 32, column_count=4)
    matches = foveate.locate_instances(render_button("Save"), image, threads=1)
    assert len(matches) == 32
    assert foveate.locate_instances(render_button("Save"), image, threads=3) == matches


@pytest.mark.parametrize(
    ("template", "keywords", "message"),
    [
        (np.zeros((9, 9, 4), np.uint8), {}, "transparent"),
        (np.full((9, 9), np.nan), {}, "NaN"),
        (np.zeros((0, 9)), {}, "template is empty"),
        (np.eye(9), {"fit": "affine"}, "Recognizer"),
        (np.eye(9), {"scale": (2, 1)}, "scale"),
    ],
)
def test_invalid_argument_raises(template, keywords, message):
    with pytest.raises(ValueError, match=message):
        foveate.locate_instances(template, np.eye(50), **keywords)


@pytest.mark.parametrize(("caption", "exit_status", "match_count"), [("Save", 0, 1), ("Quit", 1, 0)])
def test_cli_exit_status_tells_whether_there_is_a_match(tmp_path, caption, exit_status, match_count):
    Image.fromarray(compose_screenshot([render_button("Save")])[0]).save(tmp_path / "screen.png")
    Image.fromarray(render_button(caption)).save(tmp_path / "button.png")
    command = [
        sys.executable,
        "-m",
        "foveate",
        "locate",
        "button.png",
        "screen.png",
        "--format",
        "json",
        "--scale",
        "1",
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, len(json.loads(result.stdout)["matches"])) == (exit_status, match_count)
