"""Sets of distinct third-party shapes, from an icon font or from a directory of silhouette images."""

import functools
import importlib.util
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

# Image size, center and enclosing radius of a normalized shape, in pixels.
SHAPE_SIZE, SHAPE_CENTER, SHAPE_RADIUS = 257, 128, 120
EQUIVALENCE_THRESHOLD = 0.96  # minimum correlation of two equivalent shapes, or of two equivalent rotations of one
POOLED_SOURCE = "pool"  # the shape source that joins all glyphs of POOLED_FONTS
POOLED_FONTS = ("fontawesome6-solid", "materialdesignicons6", "phosphor", "remixicon")
CACHE_DIRECTORY = Path(__file__).resolve().parents[2] / "build" / "shapes"


def find_package_directory(name: str) -> Path:
    """Return the directory of the installed package `name` without importing it."""
    return Path(importlib.util.find_spec(name).origin).parent


def normalize_shape(alpha: np.ndarray) -> np.ndarray:
    """Translate and scale the coverage map `alpha` (0 to 255) so that its enclosing circle has SHAPE_RADIUS."""
    ys, xs = np.nonzero(alpha > 127)
    (x, y), radius = cv2.minEnclosingCircle(np.c_[xs, ys].astype(np.float32))
    scale = SHAPE_RADIUS / radius
    blurred = cv2.GaussianBlur(alpha, (0, 0), 0.5 / min(scale, 1))
    matrix = np.array([[scale, 0, SHAPE_CENTER - scale * x], [0, scale, SHAPE_CENTER - scale * y]])
    return cv2.warpAffine(blurred, matrix, (SHAPE_SIZE, SHAPE_SIZE))


def compute_angular_spectrum(alpha: np.ndarray) -> np.ndarray:
    blurred = cv2.GaussianBlur(alpha.astype(np.float32), (0, 0), 2)
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    polar = cv2.warpPolar(blurred, (24, 360), (SHAPE_CENTER, SHAPE_CENTER), SHAPE_RADIUS, flags)
    polar = polar * np.sqrt(np.arange(24) + 0.5)
    return np.fft.rfft(polar / np.linalg.norm(polar), axis=0)[:64].astype(np.complex64)


def compute_symmetry_mask(alpha: np.ndarray) -> np.ndarray:
    """Return, for each integer angle in degrees, whether it is a symmetry. The peak around 0 degrees is excluded."""
    autocorrelation = np.fft.irfft((np.abs(compute_angular_spectrum(alpha)) ** 2).sum(1), 360)
    is_equivalent, angles = autocorrelation >= EQUIVALENCE_THRESHOLD, np.arange(360)
    return is_equivalent & (np.minimum(angles, 360 - angles) >= np.argmin(is_equivalent))


def deduplicate_shapes(alphas: Iterable[np.ndarray]) -> np.ndarray:
    """Remove each shape that is a rotated copy of an earlier one."""
    shapes = list(alphas)
    spectra = np.array([compute_angular_spectrum(alpha) for alpha in shapes])
    # The dot product of two magnitude spectra is an upper bound of the correlation at every angle.
    harmonic_weights = np.sqrt(np.r_[1, [2] * 63] / 360, dtype=np.float32)[:, None]
    magnitudes = (np.abs(spectra) * harmonic_weights).reshape(len(shapes), -1)
    is_unique = np.zeros(len(shapes), bool)
    for start in range(0, len(shapes), 256):
        for index, upper_bounds in enumerate(magnitudes[start : start + 256] @ magnitudes[: start + 256].T, start):
            is_candidate = is_unique[: len(upper_bounds)] & (upper_bounds >= EQUIVALENCE_THRESHOLD - 0.001)
            cross_spectra = np.einsum("nkr,kr->nk", spectra[np.flatnonzero(is_candidate)], spectra[index].conj())
            is_unique[index] = np.fft.irfft(cross_spectra, 360).max(initial=0) < EQUIVALENCE_THRESHOLD
    return np.array([shapes[index] for index in np.flatnonzero(is_unique)])


def render_glyphs(font_name: str, max_count: int | None = 3000) -> Iterator[np.ndarray]:
    font_directory = find_package_directory("qtawesome") / "fonts"
    font = ImageFont.truetype(str(next(font_directory.glob(f"{font_name}*.ttf"))), 200)
    hex_codes = json.loads(next(font_directory.glob(f"{font_name}*.json")).read_text()).values()
    for code_point in sorted({int(code, 16) for code in hex_codes})[:max_count]:
        image = Image.new("L", (400, 400))
        ImageDraw.Draw(image).text((200, 200), chr(code_point), font=font, fill=255, anchor="mm")
        if np.count_nonzero(image) > 1500:
            yield normalize_shape(np.asarray(image))


def read_silhouettes(directory: Path) -> Iterator[np.ndarray]:
    for path in sorted(directory.rglob("*")):
        if path.suffix.lower() in {".png", ".gif", ".pgm", ".bmp"}:
            image = np.asarray(Image.open(path).convert("L"))
            border = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
            yield normalize_shape(255 - image if border.mean() > 127 else image)


def generate_shapes(source: str) -> Iterator[np.ndarray]:
    if source == POOLED_SOURCE:
        return (alpha for font_name in POOLED_FONTS for alpha in render_glyphs(font_name, None))
    return read_silhouettes(Path(source)) if Path(source).is_dir() else render_glyphs(source)


@functools.cache
def load_shapes(source: str) -> np.ndarray:
    """Return the normalized shapes of `source`: a directory of silhouettes, a qtawesome font or POOLED_SOURCE."""
    cache_path = CACHE_DIRECTORY / f"{Path(source).name}.npy"
    if not cache_path.exists():
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        temporary_path = cache_path.with_suffix(f".{os.getpid()}.npy")
        np.save(temporary_path, deduplicate_shapes(generate_shapes(source)))
        temporary_path.replace(cache_path)
    return np.asarray(np.load(cache_path, mmap_mode="r"))
