"""Decoding of image files. The content selects the library, and each decoder returns upright pixels, channels last."""

import logging
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
lazy import imagecodecs
lazy import netpbmfile
lazy import tifffile
lazy from PIL import Image, TiffImagePlugin, UnidentifiedImageError

from foveate import _core
from foveate._util.type_aliases import PathLike
from foveate._util.validation import INT32_RANGE

type PageDecoder = Callable[[], NDArray[Any]]

# Without a list, Pillow tries every plugin, and its EPS plugin runs Ghostscript. TGA is last: it has no signature.
_PILLOW_FORMATS = ("JPEG", "BMP", "GIF", "PNG", "PPM", "DIB", "WEBP", "AVIF", "PCX", "QOI", "PSD", "ICO", "TGA")
_CODECS_BY_SIGNATURE = frozendict({b"\x89PNG": "png", b"\0\0\0\x0c": "jpeg2k", b"\xff\x4f\xff\x51": "jpeg2k"})
_ORIENTATION_TAG = 274

for _logger_name in ("imagecodecs", "tifffile"):  # without a handler, they print warnings about unused metadata
    logging.getLogger(_logger_name).addHandler(logging.NullHandler())


@contextmanager
def open_pages(path: PathLike, start: int = 0) -> Generator[list[PageDecoder]]:
    """Yield a decoder for each page of a TIFF from index `start`, or for frame `start` of any other file.

    A decoding error in the `with` block becomes a ValueError that names `path`.
    """
    try:
        with open(path, "rb") as file:
            signature = file.peek(4)[:4]
            is_tiff = signature.startswith((b"II", b"MM"))
            yield [*_iterate_tiff_pages(file)][start:] if is_tiff else [partial(_decode_frame, file, signature, start)]
    except FileNotFoundError, PermissionError, MemoryError:
        raise
    except EOFError, IndexError:
        raise ValueError(f"cannot read {path}: it is truncated or has no such page; pages count from 0") from None
    except UnidentifiedImageError:
        raise ValueError(f"cannot read {path}: it is corrupt or in an unsupported format; save it as PNG") from None
    except Image.DecompressionBombError as error:
        raise ValueError(f"cannot read {path}: {error} PIL.Image.MAX_IMAGE_PIXELS sets that limit") from None
    except Exception as error:  # the decoders share no exception base class
        raise ValueError(f"cannot read {path}: {error}") from error


def check_size(shape: tuple[int, ...], name: str = "the image") -> None:
    _core.check_image_size(min(shape[1], INT32_RANGE[-1]), min(shape[0], INT32_RANGE[-1]), name)


def extract_pixels(image: Any) -> NDArray[Any]:
    """Convert a Pillow image of any mode to grayscale or RGB pixels, with an alpha channel if it has transparency."""
    if image.mode.startswith(("I", "F")):  # `convert` would clip these 16-bit, 32-bit and float modes to 8 bits
        pixels, key = np.asarray(image), image.info.get("transparency")
        return pixels if key is None else np.dstack([pixels, np.where(pixels == key, 0, 0xFFFF).astype(pixels.dtype)])
    mode = ("L" if image.mode in ("1", "L", "LA", "La") else "RGB") + "A" * image.has_transparency_data
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _decode_frame(file: BinaryIO, signature: bytes, index: int) -> NDArray[Any]:
    """Decode the formats with 16-bit color, which Pillow reduces to 8 bits, with other libraries."""
    if index == 0 and re.match(b"P[2356]", signature) and (netpbm := netpbmfile.NetpbmFile(file)).maxval > 255:
        check_size((netpbm.height, netpbm.width))
        return netpbm.asarray()[0 if netpbm.frames > 1 else ...]
    if index == 0 and (codec := _CODECS_BY_SIGNATURE.get(signature)):
        check_size(imagecodecs.iminfo(content := file.read(), codec)["shape"])
        if not (exif_chunk := re.search(rb"eXIf(II\*\0|MM\0\*)", content)):
            return imagecodecs.imread(content, codec)
        (exif := Image.Exif()).load(content[exif_chunk.start(1) :])
        return _apply_orientation(imagecodecs.imread(content, codec), exif.get(_ORIENTATION_TAG))
    with Image.open(file, formats=_PILLOW_FORMATS) as image:
        image.seek(index)
        check_size(image.size[::-1])
        return _apply_orientation(extract_pixels(image), image.getexif().get(_ORIENTATION_TAG))


def _iterate_tiff_pages(file: BinaryIO) -> Iterator[PageDecoder]:
    """Yield a decoder for each page that is neither a thumbnail nor a mask."""
    tiff = tifffile.TiffFile(file, is_ome=False)  # OME metadata can refer to other files
    if len(tiff.pages) == 1 and (stack := tiff.series[0]).is_truncated:  # ImageJ and MetaMorph: one IFD for all frames
        frames = stack.asarray(out="memmap").reshape(-1, *stack.keyframe.shape)
        yield from (partial(_decode_tiff_page, file, stack.keyframe, frame) for frame in frames)
        return
    pages = [page.aspage() for page in tiff.pages]
    yield from (partial(_decode_tiff_page, file, page) for page in pages if not (page.is_reduced or page.is_mask))
    file.seek(tiff.pages.next_page_offset or 0)
    if any(file.read(tiff.tiff.offsetsize)) or (tiff.imagej_metadata or {}).get("images", 1) > len(pages):
        yield lambda: tiff.pages[len(pages)].asarray()  # the file is truncated, so this raises IndexError


def _decode_tiff_page(file: BinaryIO, page: Any, frame: NDArray[Any] | None = None) -> NDArray[Any]:
    check_size((page.imagelength, page.imagewidth))
    # Pillow converts palettes, CMYK, YCbCr and CIELAB to RGB, and scales samples of under 8 bits.
    if frame is None and (page.photometric > tifffile.PHOTOMETRIC.RGB or page.bitspersample in (1, 2, 4)):
        file.seek(0)
        (image := TiffImagePlugin.TiffImageFile(file)).seek(page.index)
        return extract_pixels(image)
    samples = page.asarray() if frame is None else np.array(frame)
    samples = np.moveaxis(samples, page.axes.index("S"), -1) if "S" in page.axes else samples[..., None]
    color_count = 3 if page.photometric == tifffile.PHOTOMETRIC.RGB else 1
    has_alpha = page.extrasamples[:1] != (tifffile.EXTRASAMPLE.UNSPECIFIED,)
    if samples.ndim > 3 or (color_count == 1 and samples.shape[2] > 1 + has_alpha):
        raise ValueError(f"its shape is {page.shape}, but it is not RGB; save one band or slice on each page")
    color, alpha = samples[..., :color_count], samples[..., color_count : color_count + has_alpha]
    white = {"i": -1, "f": 1}.get(samples.dtype.kind) or 2 ** int(np.max(page.bitspersample)) - 1
    if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE:
        color[:] = white - color
    if page.extrasamples[:1] == (tifffile.EXTRASAMPLE.ASSOCALPHA,):
        color[:] = color * (white / np.where(alpha, np.maximum(alpha, color), white))
    pixels = samples[..., : color_count + has_alpha]
    return _apply_orientation(pixels[..., 0] if pixels.shape[2] == 1 else pixels, page.tags.valueof(_ORIENTATION_TAG))


def _apply_orientation(pixels: NDArray[Any], orientation: object) -> NDArray[Any]:
    # NumPy copies a pixel twice as fast if all its channels are one item.
    items = np.atleast_3d(np.ascontiguousarray(pixels)).view(f"V{pixels[0, 0].nbytes}")
    items = items[:: -1 if orientation in (3, 4, 6, 7) else 1, :: -1 if orientation in (2, 3, 7, 8) else 1]
    items = np.ascontiguousarray(items.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else items)
    return items.view(pixels.dtype).reshape(items.shape[:2] + pixels.shape[2:])
