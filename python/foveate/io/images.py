"""Conversion of image files, Pillow images and arrays to arrays that the core can read."""

import os
import sys
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from PIL import Image

from foveate import _core
from foveate._util.rgb_array import RgbArray, mark_as_rgb
from foveate._util.type_aliases import PathLike
lazy from foveate.io.decoding import check_size, extract_pixels, open_pages

type ImageLike = PathLike | Image.Image | ArrayLike
"""A path, a Pillow image, or any value that NumPy converts to an array: grayscale, RGB or RGBA, channels last."""

_CORE_DTYPES = frozenset(np.dtype(code) for code in "?bBhHiIlLqQfd")
LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R BT.601, as in Pillow


def to_pixel_array(image: ImageLike, name: str = "image") -> NDArray[Any]:
    """Return `image`, the parameter `name`, with all its channels. An array of a supported dtype is not copied."""
    is_rgb = isinstance(image, (str, os.PathLike, RgbArray))
    if isinstance(image, str | os.PathLike):
        with open_pages(path := image) as pages:
            image = pages[0]()
        if len(pages) > 1:
            warnings.warn(f"only page 0 of the {len(pages)} pages of {path} is used", stacklevel=2)
    # The second condition avoids importing Pillow: no Pillow image can exist before that import.
    is_pillow_image = type(image) is not np.ndarray and "PIL.Image" in sys.modules and isinstance(image, Image.Image)
    array = extract_pixels(image) if is_pillow_image else np.asarray(image)
    if array.dtype.kind not in "biuf":
        cause = f"has dtype {array.dtype}" if array.ndim else f"is of type {type(image).__name__}"
        raise TypeError(f"{name} {cause}; pass a path, a Pillow image, or an array of booleans, integers or floats")
    if array.ndim >= 2 and array.size > _core.MAX_PIXEL_COUNT:  # before an oversized array is converted or copied
        check_size(array.shape, name)
    if array.dtype not in _CORE_DTYPES:
        is_float = array.dtype.kind == "f"
        array = array.astype(f"f{np.clip(array.itemsize, 4, 8)}" if is_float else array.dtype.newbyteorder("="))
    return mark_as_rgb(array) if is_rgb or is_pillow_image else array


def read_image(path: PathLike, page: int = 0, *, color: bool = False) -> NDArray[Any]:
    """Read an image file at its own bit depth, and apply its EXIF orientation.

    `page` is the index of a page in a TIFF, or of a frame in an animation. With `color`, the last axis holds color and
    alpha. Otherwise the result is grayscale, and transparent pixels are black if the opaque ones are bright, or white.
    Raises ValueError if the file is not an image, is corrupt, exceeds the size limit, or has no such page.
    """
    with open_pages(path, page) as pages:
        pixels = to_pixel_array(pages[0]())
    if not color and (pixels := remove_alpha(pixels)).ndim == 3:
        is_8_bit = pixels.dtype == np.uint8
        pixels = np.array(Image.fromarray(pixels).convert("L")) if is_8_bit else _cast(pixels @ LUMA_WEIGHTS, pixels)
    return np.require(pixels, requirements=["C", "W", "E"])


def remove_alpha(pixels: NDArray[Any]) -> NDArray[Any]:
    """Return grayscale (2-D) or RGB pixels, composited on black if the opaque pixels are bright, otherwise on white."""
    if pixels.ndim == 2 or pixels.shape[2] == 3:
        return pixels
    if pixels.shape[2] == 1 or pixels[..., -1].min() == pixels[..., -1].max():
        return pixels[..., :3] if pixels.shape[2] == 4 else pixels[..., 0]
    return _cast(_core.flatten_alpha(pixels), pixels)


def _cast(values: NDArray[Any], reference: NDArray[Any]) -> NDArray[Any]:
    return (values if reference.dtype.kind == "f" else values.round()).astype(reference.dtype)
