"""Deriving views from the true objects of examples. They keep the coordinates, scale and angle of their lesson."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import shapely
lazy from PIL import Image

from foveate import _core
from foveate._operations.editing import get_channel_order
from foveate._operations.inspection import get_lesson_image
from foveate._operations.state import RecognizerState
from foveate._operations.teaching import make_teach_options
from foveate._util.rgb_array import RgbArray, mark_as_rgb
from foveate._util.type_aliases import Box, FloatArray
from foveate.io.images import LUMA_WEIGHTS, remove_alpha
from foveate.lessons import Lesson, from_core_lesson
from foveate.match import Match

# Fractions of the longer side of the lesson's bounding box.
_BACKGROUND_MARGIN = 0.06
_GRADIENT_SIGMA = 0.008
_REGION_SIGMA = 0.015
_CLOSING_SIGMA = 0.04
_MAX_SHIFT = 0.15
_MIN_BACKGROUND_MARGIN = 4  # pixels
_MAX_VARYING_FRACTION = 0.15  # of the neighborhood of a valid pixel
_SATURATION_LEVEL = 0.5  # of the mean gradient magnitude
_BLACK_LEVEL = 0.1  # of the maximum intensity


@dataclass(frozen=True, eq=False)
class Instance:
    """A true object in `pixels`, at the pose of `match` turned about its center by `angle_correction` degrees."""

    pixels: NDArray[Any]
    match: Match
    angle_correction: float = 0


@dataclass(frozen=True, eq=False)
class DerivedView:
    """The pixels and the mask of `roi`, a region of the image of `lesson`."""

    lesson: Lesson
    roi: Box
    pixels: NDArray[Any]
    mask: NDArray[np.bool_]
    is_rgb: bool
    replaces_lesson: bool = False

    def teach_view(self, state: RecognizerState) -> None:
        """Raise ValueError if the view has no edges, or is indistinguishable from another label."""
        lesson, (left, top, width, height) = self.lesson, self.roi
        padding = [(top, lesson.height - top - height), (left, lesson.width - left - width), (0, 0)]
        pixels = np.pad(self.pixels, padding[: self.pixels.ndim], "edge")
        settings = state.core.lesson_settings(lesson.label, lesson.view)
        options = make_teach_options(
            {},
            mask=np.pad(self.mask, padding[:2]),
            roi=self.roi,
            view_name=lesson.view_name if self.replaces_lesson else "",
            origin=lesson.origin,
            reference_angle=lesson.reference_angle,
            # The noise of an example could hide a detected symmetry.
            symmetry=settings.symmetry if lesson.symmetry == 1 else lesson.symmetry,
            orientation_roi=lesson.orientation_roi,
            height=lesson.object_height,
        )
        with state.edit_lessons() as core:
            view, duplicate_labels = core.teach(lesson.label, mark_as_rgb(pixels) if self.is_rgb else pixels, options)
            if self.replaces_lesson and view != lesson.view:
                core.forget_view(lesson.label, lesson.view)
        if duplicate_labels:
            raise ValueError(f"the view of {lesson.label!r} is indistinguishable from {duplicate_labels[0]!r}")


def extract_view(state: RecognizerState, instance: Instance) -> DerivedView:
    """Return `instance` as a further view. It has the lesson's alpha channel, or a mask around its edges."""
    lesson, roi, lesson_pixels = _crop_lesson(state, instance.match)
    pixels, mask = _warp_instance(state, instance, lesson, roi)
    if _has_outline(lesson_pixels):
        alpha = lesson_pixels[..., -1].astype(np.float32)
        pixels = np.dstack([pixels, alpha * (pixels.max() / alpha.max())])
    else:
        left, top, width, height = roi
        hull = shapely.MultiPoint(lesson.edge_points).convex_hull.buffer(_compute_margin(lesson))
        rows, columns = np.mgrid[top : top + height, left : left + width]
        mask &= shapely.contains_xy(hull, columns, rows)
    return DerivedView(lesson, roi, pixels, mask, _is_rgb(state, instance))


def average_instances(
    state: RecognizerState, instances: list[Instance], masks_varying_regions: bool
) -> DerivedView | None:
    """Return the mean of `instances` and their lesson, in which the features of a single specimen fade.

    With `masks_varying_regions`, it is their median, without the regions in which they differ.
    The result is None if the lesson has an exact outline, as from a drawing, or is the reference of an inspection.
    """
    lesson, roi, lesson_pixels = _crop_lesson(state, instances[0].match)
    if _has_outline(lesson_pixels) or _is_inspected(state, lesson.label):
        return None
    reference = np.atleast_3d(remove_alpha(lesson_pixels)).astype(np.float32)
    images = [_align_instance(state, instance, lesson, roi, reference) for instance in instances]
    # A lesson holds zeros outside its roi and its mask, which differ from black in that most instances lack them.
    is_bright = [image.max(axis=2) > _BLACK_LEVEL * image.max() for image in images]
    mask = reference.any(axis=2) | (np.mean(is_bright, axis=0) < 0.5)
    images = [reference, *(_match_contrast(image, reference, mask) for image in images)]
    mean = np.median(images, axis=0) if masks_varying_regions else np.mean(images, axis=0)
    if masks_varying_regions:
        is_varying = _find_varying_regions(images, lesson)
        if any(instance.angle_correction for instance in instances):
            is_varying = _spread_over_rings(is_varying, lesson.corners.mean(axis=0) - roi[:2])
        mask &= ~is_varying
    if lesson_pixels.dtype.kind in "iu":
        value_range = np.iinfo(lesson_pixels.dtype)
        mean = mean.round().clip(value_range.min, value_range.max).astype(lesson_pixels.dtype)
    return DerivedView(lesson, roi, mean, mask, _is_rgb(state, instances[0]), replaces_lesson=True)


def _find_varying_regions(images: list[NDArray[Any]], lesson: Lesson) -> NDArray[np.bool_]:
    """Return where the gradients of `images` differ more than they agree, without small gaps and specks."""
    size = _compute_size(lesson)
    sigma = max(1.5, _REGION_SIGMA * size)
    gradients = np.array([_compute_gradients(image, lesson) for image in images])
    common_energy = _blur_image(np.abs(gradients.mean(axis=0)) ** 2, sigma)
    is_varying = _blur_image(gradients.var(axis=0), sigma) > common_energy + common_energy.mean()
    return _blur_image(is_varying, _CLOSING_SIGMA * size) > _MAX_VARYING_FRACTION


def _spread_over_rings(region: NDArray[np.bool_], center: FloatArray) -> NDArray[np.bool_]:
    """Return the rings that `region` touches: a fixture that does not turn with the object can be anywhere on them."""
    rows, columns = np.indices(region.shape)
    radii = np.hypot(columns - center[0], rows - center[1]).astype(int)
    is_touched = np.bincount(radii.ravel(), region.ravel()) > _MAX_VARYING_FRACTION * np.bincount(radii.ravel())
    rings: NDArray[np.bool_] = region | is_touched[radii]
    return rings


def _crop_lesson(state: RecognizerState, match: Match) -> tuple[Lesson, Box, NDArray[Any]]:
    """Return the lesson of `match`, the region around its object, and the channels of that region."""
    values = next(values for values in state.core.lessons() if values[:2] == (match.label, match.view))
    lesson = from_core_lesson(values, state.edge_points)
    margin = _compute_margin(lesson)
    bounds = [lesson.corners.min(axis=0) - margin, lesson.corners.max(axis=0) + margin + 1]
    (left, top), (right, bottom) = np.clip(bounds, 0, (lesson.width, lesson.height)).astype(int).tolist()
    pixels = np.atleast_3d(get_lesson_image(state, match))[top:bottom, left:right]
    return lesson, (left, top, right - left, bottom - top), pixels


def _has_outline(pixels: NDArray[Any]) -> bool:
    return pixels.shape[2] in (2, 4) and bool(pixels[..., -1].min() != pixels[..., -1].max())


def _is_inspected(state: RecognizerState, label: str) -> bool:
    """Return whether `label` has checks or a variation model, which would not survive the replacement of its lesson."""
    core = state.core.copy()
    model_size = len(core.to_bytes())
    _core.forget_variation(core, label)
    return bool(_core.list_checks(core, label)) or len(core.to_bytes()) < model_size


def _is_rgb(state: RecognizerState, instance: Instance) -> bool:
    return isinstance(instance.pixels, RgbArray) or get_channel_order(state) is not None


def _compute_size(lesson: Lesson) -> float:
    return float(np.ptp(lesson.corners, axis=0).max())


def _compute_margin(lesson: Lesson) -> float:
    return max(_MIN_BACKGROUND_MARGIN, _BACKGROUND_MARGIN * _compute_size(lesson))


def _align_instance(
    state: RecognizerState, instance: Instance, lesson: Lesson, roi: Box, reference: NDArray[Any]
) -> NDArray[Any]:
    """Return `instance` with the channels of `reference`. A corrected angle also needs a corrected position."""
    image, _ = _warp_instance(state, instance, lesson, roi)
    if instance.angle_correction:
        spectra = np.fft.fft2([_compute_orientations(image, lesson), _compute_orientations(reference, lesson)])
        radius = min(round(_MAX_SHIFT * _compute_size(lesson)), (min(roi[2:]) - 1) // 2)
        shifts = np.arange(-radius, radius + 1)
        correlation = np.fft.ifft2(spectra[0] * spectra[1].conj()).real[np.ix_(shifts, shifts)]
        shift_y, shift_x = shifts[[*np.unravel_index(correlation.argmax(), correlation.shape)]].tolist()
        image, _ = _warp_instance(state, instance, lesson, (roi[0] + shift_x, roi[1] + shift_y, *roi[2:]))
    if image.shape[2] > reference.shape[2]:
        image = image @ LUMA_WEIGHTS[:, None]
    return np.broadcast_to(image, reference.shape)


def _warp_instance(
    state: RecognizerState, instance: Instance, lesson: Lesson, roi: Box
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """Return the gray or RGB channels of `instance` in `roi` of the lesson image, and the mask of valid pixels."""
    match, center = instance.match, lesson.corners.mean(axis=0)
    angle = math.radians(-instance.angle_correction if match.mirrored else instance.angle_correction)
    rotation = np.array([(math.cos(angle), math.sin(angle), 0), (-math.sin(angle), math.cos(angle), 0), (0, 0, 1)])
    pose = np.vstack([match.matrix, (0, 0, 1)]) if match.homography is None else match.homography
    # Pillow's coordinates start at the corner of the first pixel.
    transform = _make_translation(0.5, 0.5) @ pose @ _make_translation(*center) @ rotation
    transform = transform @ _make_translation(*(np.subtract(roi[:2], center) - 0.5))
    coefficients = (transform / transform[2, 2]).ravel()[:8].tolist()

    def warp_channel(channel: NDArray[Any]) -> NDArray[np.float32]:
        image = Image.fromarray(channel.astype(np.float32))
        method, interpolation = Image.Transform.PERSPECTIVE, Image.Resampling.BICUBIC
        return np.asarray(image.transform(roi[2:], method, coefficients, interpolation, fillcolor=math.nan))

    source = instance.pixels
    source = source.astype(np.float32).filled(np.nan) if isinstance(source, np.ma.MaskedArray) else source
    pixels = np.dstack([*map(warp_channel, np.moveaxis(np.atleast_3d(remove_alpha(source)), 2, 0))])
    if get_channel_order(state) == "bgr" and not isinstance(instance.pixels, RgbArray):
        pixels = pixels[..., ::-1]
    is_valid = np.isfinite(pixels).all(axis=2)
    pixels[~is_valid] = pixels[is_valid].mean(axis=0) if is_valid.any() else 0
    return pixels, is_valid


def _make_translation(x: float, y: float) -> FloatArray:
    return np.array([(1, 0, x), (0, 1, y), (0, 0, 1)], np.float64)


def _match_contrast(image: NDArray[Any], reference: NDArray[Any], region: NDArray[np.bool_]) -> NDArray[Any]:
    """Give `image` the mean, the standard deviation and the polarity that `reference` has in `region`."""
    values, reference_values = image[region], reference[region]
    covariance = np.mean((values - values.mean()) * reference_values)
    gain = math.copysign(reference_values.std() / (values.std() or 1), covariance)
    result: NDArray[Any] = (image - values.mean()) * gain + reference_values.mean()
    return result


def _compute_gradients(image: NDArray[Any], lesson: Lesson) -> NDArray[np.complex128]:
    """Return the smoothed intensity gradients, as x + iy."""
    along_y, along_x = np.gradient(_blur_image(image.mean(axis=2), max(1, _GRADIENT_SIGMA * _compute_size(lesson))))
    return np.asarray(along_x + 1j * along_y)


def _compute_orientations(image: NDArray[Any], lesson: Lesson) -> NDArray[np.complex128]:
    """Return the gradients with doubled angles and a saturating magnitude, so that faint edges count too."""
    gradients = _compute_gradients(image, lesson)
    magnitudes = np.abs(gradients)
    return np.asarray(gradients**2 / (magnitudes**2 + ((_SATURATION_LEVEL * magnitudes.mean()) ** 2 or 1)))


def _blur_image(image: NDArray[Any], sigma: float) -> FloatArray:
    def make_kernel_matrix(length: int) -> FloatArray:
        weights = np.exp(-0.5 * np.minimum(np.subtract.outer(range(length), range(length)) ** 2 / sigma**2, 100))
        matrix: FloatArray = weights / weights.sum(axis=1, keepdims=True)
        return matrix

    blurred: FloatArray = make_kernel_matrix(image.shape[0]) @ image @ make_kernel_matrix(image.shape[1]).T
    return blurred
