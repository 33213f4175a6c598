"""The marker for pixels whose channel order is known."""

from typing import Any, override

import numpy as np
from numpy.typing import NDArray


class RgbArray(np.ndarray):
    """The pixels of a color file or Pillow image, to which a recognizer's `channel_order` does not apply.

    Views and copies keep the type; the results of arithmetic do not.
    """

    is_rgb = True  # the bindings test for this attribute

    @override
    def __array_wrap__(self, array: NDArray[Any], context: Any = None, return_scalar: bool = False, /) -> Any:
        return array[()] if return_scalar else np.asarray(array)


def mark_as_rgb(pixels: NDArray[Any]) -> NDArray[Any]:
    return pixels.view(RgbArray) if pixels.ndim == 3 else pixels
