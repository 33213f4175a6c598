"""Shapes rendered with exact ground-truth poses.

A shape is a signed distance function: it maps complex points x + iy to their distance from the boundary, which is
negative inside.
"""

from itertools import pairwise, starmap
from typing import NamedTuple

import foveate
import numpy as np

BACKGROUND_INTENSITY, FOREGROUND_INTENSITY = 40, 205
MAX_SHAPE_EXTENT = 66  # `render_coverage` clips a shape at this x and y distance from its origin, at scale 1


def make_rectangle(left, right, top, bottom):
    return lambda z: np.maximum.reduce([left - z.real, z.real - right, top - z.imag, z.imag - bottom])


def make_disk(radius, center=0):
    return lambda z: np.abs(z - center) - radius


def make_regular_polygon(side_count, inradius):
    normals = np.exp(2j * np.pi * np.arange(side_count) / side_count)
    return lambda z: np.maximum.reduce([(z * normal).real for normal in normals]) - inradius


def make_polyline(stroke_width, *vertices):
    def make_segment(start, end):
        def compute_distance(z):
            fraction = np.clip(((z - start) / (end - start)).real, 0, 1)
            return np.abs(z - start - fraction * (end - start)) - stroke_width / 2

        return compute_distance

    return unite_shapes(*starmap(make_segment, pairwise(vertices)))


def unite_shapes(*shapes):
    return lambda z: np.minimum.reduce([shape(z) for shape in shapes])


def subtract_shapes(shape, *holes):
    return lambda z: np.maximum(shape(z), -unite_shapes(*holes)(z))


def mirror_shape(shape):
    """Return `shape` reflected about the y axis."""
    return lambda z: shape(-z.conj())


# Each shape lies within 32 pixels of its origin. RAIL is a subset of HOOK, and HOOK is a subset of CLAMP.
RAIL = unite_shapes(make_rectangle(-24, 24, -20, -9), make_rectangle(-24, -13, -20, 20))
HOOK = unite_shapes(RAIL, make_rectangle(-24, 6, 10, 20), make_rectangle(-2, 6, 1, 20))
CLAMP = unite_shapes(HOOK, make_rectangle(15, 24, -20, 18))
LEVER = subtract_shapes(
    unite_shapes(make_disk(14, -15), make_rectangle(-15, 30, -5, 5), make_rectangle(20, 28, -15, 0)), make_disk(6, -15)
)
CAM = subtract_shapes(
    unite_shapes(make_disk(22), make_disk(10, 18 + 9j)), make_disk(5, -8 + 6j), make_rectangle(-3, 3, -30, -12)
)


class Pose(NamedTuple):
    """The position of a shape's origin in pixels, its counterclockwise rotation in degrees, and its scale."""

    x: float
    y: float
    angle: float = 0
    scale: float = 1


def generate_random_poses(count, min_scale, max_scale):
    """Yield `count` reproducible poses at any angle, with x and y between 100 and 120."""
    rng = np.random.default_rng(count)
    for _ in range(count):
        yield Pose(*rng.uniform(100, 120, 2), rng.uniform(-180, 180), rng.uniform(min_scale, max_scale))


def render_coverage(shape, pose, width, height):
    """Return the fraction of each pixel that `shape` covers at `pose`, as a `height` x `width` array."""
    coverage = np.zeros((height, width), np.float32)
    supersampling = 1 if pose.scale > 3 else 3
    extent = MAX_SHAPE_EXTENT * pose.scale + 2
    left, right = np.clip([pose.x - extent, pose.x + extent + 1], 0, width).astype(int)
    top, bottom = np.clip([pose.y - extent, pose.y + extent + 1], 0, height).astype(int)
    xs, ys = (
        (np.arange(supersampling * start, supersampling * stop) + 0.5) / supersampling - 0.5
        for start, stop in ((left, right), (top, bottom))
    )
    z = ((xs - pose.x) + 1j * (ys[:, None] - pose.y)) * np.exp(1j * np.radians(pose.angle)) / pose.scale
    samples = np.clip(0.5 - supersampling * pose.scale * shape(z), 0, 1)
    samples_by_pixel = samples.reshape(bottom - top, supersampling, right - left, supersampling)
    coverage[top:bottom, left:right] = samples_by_pixel.mean((1, 3))
    return coverage


def render_scene(*instances, size=(300, 220), background=BACKGROUND_INTENSITY, foreground=FOREGROUND_INTENSITY):
    """Return a uint8 image of the (shape, pose) pairs in `instances`.

    `size` is (width, height). `background` and `foreground` are intensities: scalars or per-pixel arrays.
    """
    coverage = np.zeros(size[::-1], np.float32)
    for shape, pose in instances:
        np.maximum(coverage, render_coverage(shape, pose, *size), out=coverage)
    return np.rint(background + (foreground - background) * coverage).astype(np.uint8)


def make_lesson(shape, side=80, scale=1):
    """Return the `image` and `origin` arguments of `teach` for `shape` centered in a `side` x `side` image."""
    center = (side - 1) / 2
    image = render_scene((shape, Pose(center, center, 0, scale)), size=(side, side))
    return {"image": image, "origin": (center, center)}


def make_recognizer(side=80, **shapes_by_label):
    """Return a recognizer with one `side` x `side` lesson for each label."""
    recognizer = foveate.Recognizer()
    for label, shape in shapes_by_label.items():
        recognizer.teach(label, **make_lesson(shape, side))
    return recognizer
