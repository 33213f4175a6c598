"""Reading image files and converting image arguments to arrays."""

import foveate
import numpy as np
import pytest
from foveate.demo_parts import portrait
from foveate.io.images import remove_alpha, to_pixel_array
from PIL import ExifTags, Image, ImageOps
from support.file_fixtures import make_png_header

GRAY_RAMP = (np.add.outer(np.arange(48) * 3, np.arange(64)) + 20).astype(np.uint8)


@pytest.mark.parametrize(
    ("filename", "mode"),
    [
        *[(f"a.{suffix}", "L") for suffix in ("png", "JPG", "tif", "bmp", "pgm", "webp", "gif")],
        *[("Schlüssel 鍵.png", mode) for mode in ("P", "RGB", "RGBA", "LA")],
        ("a.jpg", "CMYK"),
        ("a.tif", "CMYK"),
        ("a.tif", "YCbCr"),
    ],
)
def test_read_image_returns_same_intensities_for_every_encoding(tmp_path, filename, mode):
    Image.fromarray(GRAY_RAMP).convert(mode).save(tmp_path / filename)
    image = foveate.read_image(tmp_path / filename)
    assert image.flags.writeable
    assert np.abs(image - GRAY_RAMP.astype(int)).mean() < 1.5


@pytest.mark.parametrize(("filename", "dtype"), [("a.png", "u2"), ("a.tif", "u2"), ("a.tif", ">u2"), ("a.tif", "f4")])
def test_read_image_preserves_high_bit_depth(tmp_path, filename, dtype):
    expected = (GRAY_RAMP.astype(int) * 200 + 7).astype(dtype)
    Image.fromarray(expected).save(tmp_path / filename)
    image = foveate.read_image(tmp_path / filename)
    assert image.dtype.isnative
    assert np.array_equal(image, expected)


@pytest.mark.parametrize(
    ("filename", "mode"), [("a.png", "L"), ("a.tif", "L"), ("a.tif", "P"), ("a.jpg", "RGB"), ("a.webp", "RGB")]
)
@pytest.mark.parametrize("orientation", range(1, 9))
def test_read_image_applies_exif_orientation(tmp_path, filename, mode, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    image = Image.fromarray(GRAY_RAMP)
    image.convert(mode).save(tmp_path / filename, exif=exif)
    image.info["exif"] = exif.tobytes()
    expected = np.asarray(ImageOps.exif_transpose(image), int)
    assert np.abs(foveate.read_image(tmp_path / filename) - expected).mean() < 1.5


@pytest.mark.parametrize(("foreground", "background"), [(0, 255), (255, 0)])
def test_read_image_composites_alpha_on_contrasting_background_unless_color_is_set(tmp_path, foreground, background):
    rgba = np.full((8, 8, 4), foreground, np.uint8)
    rgba[..., 3] = np.eye(8) * 255
    Image.fromarray(rgba).save(tmp_path / "a.png")
    assert np.array_equal(foveate.read_image(tmp_path / "a.png"), np.where(np.eye(8), foreground, background))
    assert np.array_equal(foveate.read_image(tmp_path / "a.png", color=True), rgba)


def test_remove_alpha_uses_black_background_for_white_16_bit_silhouette():
    alpha = np.eye(8, dtype=np.uint16) * 65535
    assert np.array_equal(remove_alpha(np.dstack([np.full_like(alpha, 65535), alpha])), alpha)


def test_teach_find_and_compare_ignore_nearly_opaque_alpha():
    rgb = portrait("spanner")
    alpha = np.where(np.random.default_rng(0).random(rgb.shape[:2]) < 0.05, 254, 255).astype(np.uint8)
    rgba = np.dstack([rgb, alpha])
    rgb_recognizer, rgba_recognizer = foveate.Recognizer(), foveate.Recognizer()
    rgb_recognizer.teach("spanner", rgb)
    rgba_recognizer.teach("spanner", rgba)
    (match,) = rgb_recognizer.find(rgb)
    assert rgba_recognizer.find(rgba) == [match]
    assert rgba_recognizer.compare(rgba, rgba_recognizer.recognize(rgba)).defects == []


def test_to_pixel_array_maps_transparent_palette_entry_to_alpha(tmp_path):
    Image.fromarray(GRAY_RAMP).convert("P").save(tmp_path / "a.png", transparency=20)
    assert np.array_equal(to_pixel_array(tmp_path / "a.png")[..., 3] == 0, GRAY_RAMP == 20)


@pytest.mark.parametrize("content", [b"", b"notes", b"\x89PNG\r\n\x1a\n", make_png_header(9, 9)])
def test_read_image_error_names_corrupt_file(tmp_path, content):
    (tmp_path / "corrupt.png").write_bytes(content)
    with pytest.raises(ValueError, match=r"cannot read .*corrupt\.png: "):
        foveate.read_image(tmp_path / "corrupt.png")


def test_read_image_raises_file_not_found_error(tmp_path):
    with pytest.raises(FileNotFoundError, match="missing"):
        foveate.read_image(tmp_path / "missing.png")


def test_read_image_rejects_directory(tmp_path):
    with pytest.raises(ValueError, match=r"cannot read .*directory"):
        foveate.read_image(tmp_path)


@pytest.mark.parametrize("size", [(40_000, 30_000), (900_000, 900_000)])
def test_read_image_rejects_size_above_limit_from_header(tmp_path, size):
    (tmp_path / "oversized.png").write_bytes(make_png_header(*size))
    with pytest.raises(ValueError, match="1000 megapixels"):
        foveate.read_image(tmp_path / "oversized.png")


@pytest.mark.parametrize(
    "array", [GRAY_RAMP, GRAY_RAMP[::-2].T, GRAY_RAMP > 99, GRAY_RAMP / 255, GRAY_RAMP.astype(np.int64)]
)
def test_to_pixel_array_does_not_copy_supported_array(array):
    assert to_pixel_array(array) is array


@pytest.mark.parametrize(
    "image", [GRAY_RAMP.astype("f2"), GRAY_RAMP.astype(">i4"), GRAY_RAMP.tolist(), Image.fromarray(GRAY_RAMP)]
)
def test_to_pixel_array_returns_supported_dtype_for_other_inputs(image):
    array = to_pixel_array(image)
    assert array.dtype.isnative
    assert array.dtype != np.float16
    assert np.array_equal(array, GRAY_RAMP)


@pytest.mark.parametrize("value", [None, b"a.png", GRAY_RAMP * 1j, {"a": 1}])
def test_to_pixel_array_error_names_parameter_that_is_not_an_image(value):
    with pytest.raises(TypeError, match=r"^mask "):
        to_pixel_array(value, "mask")
