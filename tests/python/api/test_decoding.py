"""Every sample format, page layout and color model of an image file gives the stored pixels, without side effects."""

import struct

import foveate
import imagecodecs
import netpbmfile
import numpy as np
import pytest
import tifffile
from foveate.io.decoding import open_pages
from foveate.io.images import to_pixel_array
from PIL import Image, PngImagePlugin
from support.subprocesses import run_python

pytestmark = pytest.mark.filterwarnings("error")

GRAY = (np.add.outer(np.arange(48) * 3, np.arange(64)) + 20).astype(np.uint8)
RGB = np.dstack([GRAY, GRAY[::-1], GRAY[:, ::-1]])
RGB_10_BIT = RGB.astype(np.uint16) * 4 + 1
FRAMES = np.stack([GRAY, GRAY[::-1], 255 - GRAY])


def read_pages(path):
    with open_pages(path) as pages:
        return [decode_page() for decode_page in pages]


def assert_identical(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize(
    ("filename", "write_file"),
    [
        ("a.png", imagecodecs.imwrite),
        ("a.jp2", imagecodecs.imwrite),
        ("a.ppm", netpbmfile.imwrite),
        ("a.tif", tifffile.imwrite),
    ],
)
def test_read_image_preserves_16_bit_color(tmp_path, filename, write_file):
    write_file(tmp_path / filename, RGB_10_BIT)
    assert_identical(foveate.read_image(tmp_path / filename, color=True), RGB_10_BIT)
    gray = foveate.read_image(tmp_path / filename)
    assert gray.dtype == np.uint16
    assert np.abs(gray - RGB_10_BIT @ (0.299, 0.587, 0.114)).max() < 0.51


def test_read_image_preserves_16_bit_gray_with_alpha(tmp_path):
    imagecodecs.imwrite(tmp_path / "a.png", RGB_10_BIT[..., :2].copy())
    assert_identical(foveate.read_image(tmp_path / "a.png", color=True), RGB_10_BIT[..., :2])


@pytest.mark.parametrize("dtype", ["i1", "i2", "u4", "i4", "f4", "f8"])
@pytest.mark.parametrize("planarconfig", ["contig", "separate"])
def test_read_image_preserves_tiff_sample_format(tmp_path, dtype, planarconfig):
    expected = (RGB.astype(int) - 128).astype(dtype)
    stored = expected if planarconfig == "contig" else np.moveaxis(expected, 2, 0)
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="rgb", planarconfig=planarconfig, compression="lzw")
    assert_identical(foveate.read_image(tmp_path / "a.tif", color=True), expected)


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (GRAY > 99, np.where(GRAY > 99, 0, 255)),
        (GRAY, 255 - GRAY),
        (RGB_10_BIT[..., 0], 65535 - RGB_10_BIT[..., 0]),
        (GRAY.astype("i2"), -1 - GRAY.astype("i2")),
        (GRAY / 256, 1 - GRAY / 256),
    ],
)
def test_read_image_inverts_white_is_zero_tiff(tmp_path, stored, expected):
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="miniswhite")
    assert np.array_equal(foveate.read_image(tmp_path / "a.tif"), expected)


def test_read_image_divides_tiff_color_by_associated_alpha(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.full((8, 8, 4), (10, 20, 51, 51), np.uint8), extrasamples=["assocalpha"])
    assert foveate.read_image(tmp_path / "a.tif", color=True)[0, 0].tolist() == [50, 100, 255, 51]


def test_read_image_ignores_unspecified_sample_of_rgb_tiff_and_rejects_multiband_tiff(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.dstack([RGB, GRAY]), photometric="rgb", extrasamples=["unspecified"])
    assert_identical(foveate.read_image(tmp_path / "a.tif", color=True), RGB)
    tifffile.imwrite(tmp_path / "a.tif", RGB, photometric="minisblack", planarconfig="contig")
    with pytest.raises(ValueError, match="one band"):
        foveate.read_image(tmp_path / "a.tif")


@pytest.mark.parametrize(
    "options", [{}, {"bigtiff": True}, {"ome": True}, {"imagej": True}, {"imagej": True, "truncate": True}]
)
def test_every_frame_of_tiff_stack_is_a_page(tmp_path, options):
    tifffile.imwrite(path := tmp_path / "stack.tif", FRAMES, photometric="minisblack", **options)
    assert np.array_equal(read_pages(path), FRAMES)
    assert_identical(foveate.read_image(path, page=2), FRAMES[2])
    with pytest.raises(ValueError, match=r"stack\.tif: .* no such page"):
        foveate.read_image(path, page=3)
    with pytest.warns(UserWarning, match="only page 0 of the 3 pages"):
        assert_identical(to_pixel_array(path), GRAY)


def test_tiff_thumbnail_is_not_a_page(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as writer:
        writer.write(GRAY[::4, ::4], subfiletype=1)
        writer.write(GRAY)
    assert np.array_equal(read_pages(tmp_path / "a.tif"), [GRAY])


@pytest.mark.parametrize("options", [{}, {"imagej": True}, {"imagej": True, "truncate": True}])
def test_truncated_tiff_stack_is_reported(tmp_path, options):
    tifffile.imwrite(path := tmp_path / "stack.tif", FRAMES, photometric="minisblack", **options)
    path.write_bytes(path.read_bytes()[: -2 * GRAY.size // 3 - 1000])
    with pytest.raises(ValueError, match=r"stack\.tif"):
        read_pages(path)


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "bmp", "pgm", "webp", "jp2"])
def test_read_image_rejects_truncated_file(tmp_path, suffix):
    noise = np.random.default_rng(0).integers(256, size=(99, 99), dtype=np.uint8)
    Image.fromarray(noise).save(path := tmp_path / f"a.{suffix}")
    path.write_bytes(path.read_bytes()[:-1000])
    with pytest.raises(ValueError, match="cannot read"):
        foveate.read_image(path)


@pytest.mark.parametrize("suffix", ["png", "gif"])
def test_read_image_returns_frame_of_animation(tmp_path, suffix):
    first_frame, *other_frames = map(Image.fromarray, FRAMES)
    first_frame.save(path := tmp_path / f"a.{suffix}", save_all=True, append_images=other_frames)
    assert np.array_equal([foveate.read_image(path, page) for page in range(3)], FRAMES)
    assert len(read_pages(path)) == 1


def test_read_image_selects_decoder_by_content_and_rejects_postscript(tmp_path):
    Image.fromarray(GRAY).save(tmp_path / "a.jpg", "TIFF")
    assert_identical(foveate.read_image(tmp_path / "a.jpg"), GRAY)
    Image.fromarray(GRAY).save(tmp_path / "a.png", "EPS")
    with pytest.raises(ValueError, match="unsupported format"):
        foveate.read_image(tmp_path / "a.png")


def test_read_image_ignores_large_and_invalid_png_metadata_silently(tmp_path):
    (metadata := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", " " * 2_000_000, zip=True)
    Image.fromarray(GRAY).save(tmp_path / "a.png", pnginfo=metadata, icc_profile=b"invalid" * 30)
    result = run_python("import foveate; print(foveate.read_image('a.png').sum())", cwd=tmp_path)
    assert (result.stdout.strip(), result.stderr) == (str(GRAY.sum()), "")


def test_read_image_applies_orientation_despite_exif_tag_of_wrong_type(tmp_path):
    tags = struct.pack("<HHI4s", 0x112, 3, 1, b"\6") + struct.pack("<HHI4s", 0x11A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4)
    Image.fromarray(GRAY).save(tmp_path / "a.jpg", exif=exif, dpi=(72, 72))
    assert foveate.read_image(tmp_path / "a.jpg").shape == GRAY.T.shape


def test_pillow_pixel_limit_applies_only_to_formats_that_pillow_decodes(tmp_path, monkeypatch):
    for suffix in ("png", "tif", "jpg"):
        Image.fromarray(GRAY).save(tmp_path / f"a.{suffix}")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert_identical(foveate.read_image(tmp_path / "a.png"), foveate.read_image(tmp_path / "a.tif"))
    with pytest.raises(ValueError, match="MAX_IMAGE_PIXELS"):
        foveate.read_image(tmp_path / "a.jpg")
