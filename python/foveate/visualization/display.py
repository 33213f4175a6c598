"""Conversion of any image to 8 bits for display."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foveate.io.images import remove_alpha

# Maximum number of samples ignored at each end of the range, so that hot and dead pixels do not set the contrast.
_MAX_OUTLIER_COUNT = 30
_ROWS_PER_CHUNK = 256  # bounds the memory of the float64 temporaries


def to_display_image(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    """Return `pixels` as 8-bit grayscale or RGB. Other dtypes, and 8-bit masks of 0 and 1, are stretched to 0-255."""
    if pixels.size == 0 or pixels.ndim not in (2, 3) or (pixels.ndim == 3 and pixels.shape[2] > 4):
        raise ValueError(f"image has shape {pixels.shape}; pass grayscale, RGB or RGBA with the channels last")
    pixels = remove_alpha(pixels)
    if pixels.dtype == np.uint8 and pixels.max() > 1:
        return pixels
    stride = max(1, math.isqrt(pixels.size) // 1000)
    samples = np.sort(np.nan_to_num(pixels[::stride, ::stride].astype(np.float64), posinf=0, neginf=0), axis=None)
    outlier_count = min(_MAX_OUTLIER_COUNT, samples.size // 1000)
    low, high = samples[outlier_count], samples[-1 - outlier_count]
    stretched = np.empty(pixels.shape, np.uint8)
    for top in range(0, len(pixels), _ROWS_PER_CHUNK):
        chunk = (pixels[top : top + _ROWS_PER_CHUNK] - low) * (255 / ((high - low) or 1))
        stretched[top : top + _ROWS_PER_CHUNK] = np.nan_to_num(chunk).clip(0, 255).round()
    return stretched
