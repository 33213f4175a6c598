"""The 12 parts of the demo, rendered at any pose: keys, machine parts and leaves, as in Wechsler and Zimmerman."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

# A point is x + iy, with y down, so that a rotation is a multiplication. Every part fits in the unit circle.
type Polygon = NDArray[np.complex128]
type Color = tuple[int, int, int]
type Layer = tuple[Polygon, Color | None]  # layers are painted in order; a color of None makes a hole

TRAY: Color = (30, 34, 42)
_BRASS: Color = (226, 184, 92)
_NICKEL: Color = (208, 204, 192)
_STEEL: Color = (172, 188, 206)
_GREEN: Color = (116, 180, 88)
_ORANGE: Color = (226, 140, 66)
_SUPERSAMPLING = 4


def _make_polygon(*points: complex) -> Polygon:
    return np.array(points, np.complex128)


def _make_circle(radius: float | NDArray[np.float64], center: complex = 0, vertex_count: int = 360) -> Polygon:
    return _make_polygon(*(center + radius * np.exp(2j * np.pi * np.arange(vertex_count) / vertex_count)))


def _make_capsule(start: complex, end: complex, start_radius: float, end_radius: float | None = None) -> Polygon:
    """Return a line segment with semicircular caps. `end_radius` defaults to `start_radius`."""
    cap = np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 40)) * (end - start) / abs(end - start)
    return _make_polygon(*(end + (end_radius or start_radius) * cap), *(start - start_radius * cap))


def _make_rectangle(left: float, right: float, top: float, bottom: float) -> Polygon:
    return _make_polygon(left + top * 1j, right + top * 1j, right + bottom * 1j, left + bottom * 1j)


def _darken_color(color: Color, factor: float = 0.72) -> Color:
    return round(color[0] * factor), round(color[1] * factor), round(color[2] * factor)


def _make_cut_key(bow: Polygon, hole: Polygon, cuts: Sequence[float], color: Color) -> list[Layer]:
    cut_positions = np.linspace(0.02, 0.8, len(cuts))
    blade = _make_polygon(
        -0.3 - 0.14j, 0.84 - 0.14j, 0.97 - 0.02j, *(cut_positions + 1j * np.array(cuts))[::-1], -0.3 + 0.16j
    )
    shoulder, groove = _make_rectangle(-0.3, -0.06, -0.21, 0.23), _make_capsule(-0.05j, 0.78 - 0.05j, 0.025)
    return [(bow, color), (blade, color), (shoulder, color), (groove, _darken_color(color)), (hole, None)]


def _make_lever_key(bow: list[Layer], notches: Sequence[Polygon], color: Color) -> list[Layer]:
    shank = [
        _make_capsule(-0.35, 0.92, 0.065),
        _make_capsule(-0.2 - 0.08j, -0.2 + 0.08j, 0.05),
        _make_rectangle(0.42, 0.84, 0, 0.42),
    ]
    return [*((polygon, color) for polygon in shank), *bow, *((notch, None) for notch in notches)]


def _make_skeleton_key() -> list[Layer]:
    loops = [-0.56 - 0.22 * np.exp(2j * np.pi * index / 3) for index in range(3)]
    bow: list[Layer] = [(_make_circle(0.21, loop), _BRASS) for loop in (*loops, -0.56)]
    bow += [(_make_circle(0.11, loop), None) for loop in loops]
    return _make_lever_key(bow, [_make_rectangle(0.57, 0.69, 0.2, 0.5)], _BRASS)


def _make_gear() -> list[Layer]:
    teeth = 0.76 + 0.1 * np.clip(1.8 * np.cos(12 * np.linspace(0, 2 * np.pi, 720, endpoint=False)), -1, 1)
    layers: list[Layer] = [
        (_make_circle(teeth, vertex_count=720), _STEEL),
        (_make_circle(0.54), _darken_color(_STEEL)),
        (_make_circle(0.36), _STEEL),
    ]
    return [
        *layers,
        (_make_circle(0.19), None),
        (_make_rectangle(0, 0.28, -0.065, 0.065), None),
        (_make_circle(0.09, -0.54j), None),
    ]


def _make_spanner() -> list[Layer]:
    jaw = _make_capsule(-0.68 + 0.01j, -1.1 - 0.13j, 0.135)
    solids = [_make_capsule(-0.6, 0.7, 0.115, 0.095), _make_circle(0.31, -0.67), _make_circle(0.24, 0.73)]
    recess = (_make_capsule(-0.22, 0.34, 0.04), _darken_color(_STEEL))
    return [*((polygon, _STEEL) for polygon in solids), recess, (jaw, None), (_make_circle(0.15, 0.73, 6), None)]


def _make_bracket() -> list[Layer]:
    knee, foot, top = -0.42 + 0.42j, 0.62 + 0.42j, -0.42 - 0.52j
    solids = [
        _make_capsule(knee, foot, 0.23),
        _make_capsule(knee, top, 0.23),
        _make_polygon(knee, 0.15 + 0.2j, -0.2 - 0.15j),
    ]
    holes = [_make_circle(0.13, knee), _make_circle(0.1, top), _make_capsule(foot - 0.4, foot, 0.085)]
    return [*((polygon, _STEEL) for polygon in solids), *((hole, None) for hole in holes)]


def _make_piston_rod() -> list[Layer]:
    lugs = _make_capsule(-0.55 - 0.44j, -0.55 + 0.44j, 0.1)
    solids = [_make_capsule(-0.5, 0.75, 0.19, 0.09), _make_circle(0.41, -0.55), _make_circle(0.21, 0.76), lugs]
    web = (_make_capsule(0, 0.44, 0.065, 0.035), _darken_color(_STEEL))
    return [
        *((polygon, _STEEL) for polygon in solids),
        web,
        (_make_circle(0.27, -0.55), None),
        (_make_circle(0.115, 0.76), None),
    ]


def _make_leaf(blade: Polygon, base: complex, veins: Sequence[tuple[complex, complex]], color: Color) -> list[Layer]:
    ribs = [(_make_capsule(start, end, 0.022, 0.008), _darken_color(color)) for start, end in veins]
    return [(_make_capsule(0.95j, base, 0.036, 0.028), _darken_color(color, 0.9)), (blade, color), *ribs]


def _make_pinnate_leaf(half_width: Callable[[NDArray[np.float64]], NDArray[np.float64]], color: Color) -> list[Layer]:
    """Return a leaf with a midrib. `half_width` maps a position on it, 0 at the stalk to 1 at the tip, to a width."""
    positions = np.linspace(0, 1, 401)
    midrib, width = 1j * (0.62 - 1.58 * positions), half_width(positions)
    veins = [(midrib[i - 56], midrib[i] + side * 0.7 * width[i]) for i in (110, 198, 286) for side in (-1, 1)]
    blade = _make_polygon(*(midrib + width), *(midrib - width)[::-1])
    return _make_leaf(blade, midrib[20], [(midrib[10], midrib[365]), *veins], color)


def _make_maple_leaf() -> list[Layer]:
    base, lobes = 0.3j, {-1.75: 0.72, -0.85: 1.04, 0.0: 1.26, 0.85: 1.04, 1.75: 0.72}
    lobe = [(-0.42, 0.52), (-0.25, 0.82), (-0.15, 0.76), (0, 1), (0.15, 0.76), (0.25, 0.82), (0.42, 0.52)]
    outline = [
        base - 1j * length * radius * np.exp(1j * (direction + angle))
        for direction, length in lobes.items()
        for angle, radius in lobe
    ]
    veins = [(base, base - 0.82j * length * np.exp(1j * direction)) for direction, length in lobes.items()]
    return _make_leaf(_make_polygon(base + 0.14j, *outline), base, veins, _ORANGE)


def _make_ginkgo_leaf() -> list[Layer]:
    base, angles = 0.36j, np.linspace(-1.12, 1.12, 241)
    radii = 1.04 - 0.1 * angles**2 - 0.42 * np.exp(-np.abs(angles) / 0.06) + 0.018 * np.cos(20 * angles)
    outline = base - 1j * radii * np.exp(1j * angles)
    veins = [(base, base + 0.85 * (outline[index] - base)) for index in (25, 62, 99, 141, 178, 215)]
    return _make_leaf(_make_polygon(0.52j, -0.1 + 0.34j, *outline, 0.1 + 0.34j), base, veins, (204, 200, 84))


PARTS: dict[str, list[Layer]] = {
    "door key": _make_cut_key(
        _make_circle(0.4, -0.57), _make_circle(0.1, -0.75), (0.16, 0.05, 0.17, 0.09, 0.17, 0.03, 0.13), _BRASS
    ),
    "locker key": _make_cut_key(
        _make_circle(0.46, -0.53, 6),
        _make_capsule(-0.68 - 0.13j, -0.68 + 0.13j, 0.075),
        (0.16, 0.16, 0.03, 0.17, 0.06),
        _NICKEL,
    ),
    "mortice key": _make_lever_key(
        [
            (_make_capsule(-0.62 - 0.16j, -0.62 + 0.16j, 0.3), _NICKEL),
            (_make_capsule(-0.62 - 0.16j, -0.62 + 0.16j, 0.18), None),
        ],
        [_make_rectangle(0.4, 0.55, 0.17, 0.28), _make_rectangle(0.7, 0.9, 0.28, 0.5)],
        _NICKEL,
    ),
    "skeleton key": _make_skeleton_key(),
    "gear": _make_gear(),
    "spanner": _make_spanner(),
    "bracket": _make_bracket(),
    "piston rod": _make_piston_rod(),
    "oak leaf": _make_pinnate_leaf(
        lambda t: 0.52 * np.sin(np.pi * t**1.25) ** 0.6 * (0.5 + 0.5 * np.abs(np.sin(4.5 * np.pi * (t + 0.06))) ** 0.8),
        _GREEN,
    ),
    "birch leaf": _make_pinnate_leaf(lambda t: 0.56 * np.sin(np.pi * t**0.62) * (0.9 + 0.1 * (13 * t % 1)), _GREEN),
    "maple leaf": _make_maple_leaf(),
    "ginkgo leaf": _make_ginkgo_leaf(),
}


class PartPose(NamedTuple):
    """A part's label, its center, its rotation in degrees counter-clockwise, and its radius in pixels."""

    label: str
    x: float
    y: float
    angle: float
    radius: float


def render_parts(poses: Sequence[PartPose], width: int, height: int, background: Color = TRAY) -> NDArray[np.uint8]:
    """Render an RGB image of parts on a uniform `background`. Later `poses` occlude earlier ones."""
    canvas = Image.new("RGB", (width, height), background)
    for label, x, y, angle, radius in poses:
        left, top, side = math.floor(x - radius) - 1, math.floor(y - radius) - 1, math.ceil(2 * radius) + 4
        patch = Image.new("RGBA", (side * _SUPERSAMPLING,) * 2)
        drawer, scaled_rotation = ImageDraw.Draw(patch), radius * np.exp(-1j * math.radians(angle))
        for polygon, color in PARTS[label]:
            # Pillow truncates coordinates, so its pixel i spans i to i + 1.
            points = (polygon * scaled_rotation + complex(x - left + 0.5, y - top + 0.5)) * _SUPERSAMPLING
            drawer.polygon(points.view(np.float64).tolist(), (0, 0, 0, 0) if color is None else color)
        patch = patch.reduce(_SUPERSAMPLING)
        canvas.paste(patch, (left, top), patch)
    return np.array(canvas)


def portrait(
    label: str, side: int = 160, angle: float = 0, scale: float = 1, background: Color = TRAY
) -> NDArray[np.uint8]:
    """Render a square RGB image of one centered part. At `scale` 1, the part spans 80 % of `side`."""
    center = (side - 1) / 2
    return render_parts([PartPose(label, center, center, angle, 0.4 * side * scale)], side, side, background)


def scatter(seed: int = 0) -> list[PartPose]:
    """Return 18 random poses in staggered rows: each part at least once, at 0.7 to 1.4 times its size in `portrait`."""
    generator = np.random.default_rng(seed)
    positions = [
        (120 + 180 * column + 90 * (row % 2), 110 + 153 * row) for row in range(4) for column in range(5 - row % 2)
    ]
    repeated_labels = generator.choice(list(PARTS), len(positions) - len(PARTS), replace=False)
    labels = generator.permutation([*PARTS, *repeated_labels])
    poses = []
    for label, position in zip(labels.tolist(), positions, strict=True):
        radius = generator.uniform(45, 88)
        x, y = (position + generator.uniform(-0.7, 0.7, 2) * (89 - radius)).tolist()
        poses.append(PartPose(label, x, y, generator.uniform(-180, 180), radius))
    return poses


def tray(poses: Sequence[PartPose]) -> NDArray[np.uint8]:
    """Render `poses` in a 960 x 680 RGB image, with nonuniform illumination and sensor noise."""
    width, height = 960, 680
    rows, columns = np.ogrid[:height, :width]
    illumination = 1.08 - 0.36 * ((columns / width - 0.4) ** 2 + (rows / height - 0.35) ** 2)
    noise = np.random.default_rng(0).normal(0, 2, (height, width, 1))
    image: NDArray[np.float64] = render_parts(poses, width, height) * illumination[..., None] + noise
    return image.round().clip(0, 255).astype(np.uint8)
