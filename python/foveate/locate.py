"""Template matching for screenshots, in one call and without a `Recognizer`."""

from typing import Unpack

import numpy as np

from foveate import _core
from foveate._operations.state import to_core_thread_count
from foveate._options import ChannelOrder, SearchKeywords, apply_array_mask, expand_keyword_signature, to_core_options
from foveate._util.validation import parse_choice
from foveate.io.images import ImageLike, to_pixel_array
from foveate.match import Match, Matches, from_core_match

_NO_EDGE_POINTS = frozendict({("template", 0): np.empty((0, 2))})


@expand_keyword_signature
def locate_template(
    template: ImageLike,
    image: ImageLike,
    *,
    threads: int | None = None,
    channel_order: ChannelOrder | None = None,
    **keywords: Unpack[SearchKeywords],
) -> Match | None:
    """Return the instance of `template` in `image` with the highest score, or None. See `locate_instances`."""
    matches = _locate_matches(template, image, threads, channel_order, keywords, is_best_only=True)
    return matches[0] if matches else None


@expand_keyword_signature
def locate_instances(
    template: ImageLike,
    image: ImageLike,
    *,
    threads: int | None = None,
    channel_order: ChannelOrder | None = None,
    **keywords: Unpack[SearchKeywords],
) -> Matches:
    """Return every instance of `template` in the screenshot `image`, in reading order.

    The whole template counts, including its colors and brightness; transparent pixels do not. A match's `x` and `y`
    are the template's center, and `corners` and `box` are its frame. An exact copy scores 1.

    Parameters
    ----------
    threads
        The maximum number of threads; None for all cores. Results do not depend on it.
    channel_order
        "rgb" or "bgr": the order of color arrays. It matters if only one of `template` and `image` is an array.
    **keywords
        Those of `Recognizer.find`, but `angle` defaults to 0 and `scale` to (0.5, 2). `plane`, and a `fit` or
        `polarity` other than the default, raise ValueError.
    """
    return _locate_matches(template, image, threads, channel_order, keywords, is_best_only=False)


def _locate_matches(
    template: ImageLike,
    image: ImageLike,
    threads: int | None,
    channel_order: ChannelOrder | None,
    keywords: SearchKeywords,
    *,
    is_best_only: bool,
) -> Matches:
    options = apply_array_mask(to_core_options(keywords), image)
    order = None if channel_order is None else parse_choice(channel_order, "channel_order", _core.ChannelOrder)
    pixel_arrays = to_pixel_array(template, "template"), to_pixel_array(image)
    core_matches = _core.locate(*pixel_arrays, options, to_core_thread_count(threads), order, is_best_only)
    return Matches([from_core_match(values, _NO_EDGE_POINTS) for values in core_matches])
