"""Searching one image or a stream of images."""

import os
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from foveate import _core
from foveate._operations.state import RecognizerState
from foveate._options import SearchKeywords, apply_array_mask, to_core_options
from foveate._util.parallel import Heartbeat, map_ordered
from foveate.io.images import ImageLike, to_pixel_array
from foveate.match import Match, Matches, from_core_match


def find_matches(
    state: RecognizerState,
    image: ImageLike,
    options: _core.FindOptions,
    thread_count: int | None = None,
    heartbeat: Heartbeat = None,
) -> Matches:
    """Search `image`. `thread_count` overrides the recognizer's thread count for this call."""
    edge_points = state.edge_points
    core_matches = state.core.find(to_pixel_array(image), apply_array_mask(options, image), thread_count, heartbeat)
    return Matches([from_core_match(values, edge_points) for values in core_matches])


def find_best_match(state: RecognizerState, image: ImageLike, options: _core.FindOptions) -> Match | None:
    edge_points = state.edge_points
    values = state.core.recognize(to_pixel_array(image), apply_array_mask(options, image))
    return None if values is None else from_core_match(values, edge_points)


def check_image_iterable(images: object, remedy: str) -> None:
    is_single_array = (
        isinstance(images, np.ndarray)
        and images.dtype.kind in "biuf"
        and (images.ndim < 3 or (images.ndim == 3 and images.shape[2] <= 4))  # a last axis of channels
    )
    if is_single_array or isinstance(images, str) or not isinstance(images, Iterable):
        raise TypeError(f"images is a single {type(images).__name__}; {remedy}")


def find_in_batch(state: RecognizerState, images: Iterable[ImageLike], keywords: SearchKeywords) -> Iterator[Matches]:
    """Validate the arguments at once, and search lazily. With fewer images than threads, each search gets several."""
    check_image_iterable(images, "pass an iterable of images, or call find for one image")
    options, thread_count = to_core_options(keywords), state.core.threads()
    is_stable_source = isinstance(images, Sequence | np.ndarray)
    worker_count = max(1, min(thread_count, len(images))) if isinstance(images, Sequence) else thread_count
    if worker_count > 1:
        images = (_snapshot_image(image, is_stable_source) for image in images)

    def search_image(image: ImageLike, heartbeat: Heartbeat) -> Matches:
        return find_matches(state, image, options, thread_count // worker_count, heartbeat)

    return map_ordered(search_image, images, worker_count)


def _snapshot_image(image: ImageLike, is_stable_source: bool) -> ImageLike:
    """Return a version of `image` that a worker thread can read later.

    Unless `is_stable_source`, the pixels are copied: a stream may overwrite its buffer or seek its Pillow image.
    """
    if isinstance(image, str | os.PathLike):
        return image
    converted = to_pixel_array(image)  # rejects an oversized array before it is copied
    pixels = image if isinstance(image, np.ndarray) else converted  # a `numpy.ma` image keeps its mask
    return pixels if is_stable_source else pixels.copy()
