"""Synthetic datasets with exact ground-truth poses, rendered from icon shapes and photographs."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import skimage.data

from support.dataset_types import Dataset, GroundTruth, Lesson, Query
from support.icon_shapes import SHAPE_CENTER, SHAPE_RADIUS, SHAPE_SIZE, compute_symmetry_mask, load_shapes

LESSON_RADIUS = 44  # pixels, at scale 1
IMAGE_SIZE = 256
BACKGROUND_INTENSITY = 30.0
PHOTO_NAMES = (
    "astronaut.png brick.png camera.png chelsea.png coffee.png grass.png gravel.png motorcycle_left.png rocket.jpg"
)


@dataclass
class Sprite:
    label: str
    alpha: np.ndarray  # coverage in [0, 1]
    texture: np.ndarray  # intensity factor; 1 for an untextured object
    symmetry_mask: np.ndarray | None


@functools.cache
def load_photos() -> list[np.ndarray]:
    paths = [Path(skimage.data.data_dir, name) for name in PHOTO_NAMES.split()]
    return [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE).astype(np.float32) for path in paths]


def sample_photo_patch(size: int, rng: np.random.Generator) -> np.ndarray:
    photo = load_photos()[rng.integers(len(load_photos()))]
    y, x = rng.integers(0, np.array(photo.shape) - size)
    return photo[y : y + size, x : x + size]


def load_sprite(shape_source: str, index: int) -> Sprite:
    alpha, texture = load_shapes(shape_source)[index], np.ones((SHAPE_SIZE, SHAPE_SIZE), np.float32)
    return Sprite(f"shape-{index}", alpha / np.float32(255), texture, compute_symmetry_mask(alpha))


def sample_texture(rng: np.random.Generator) -> np.ndarray:
    patch = cv2.equalizeHist(sample_photo_patch(SHAPE_SIZE // 2, rng).astype(np.uint8))
    return 0.4 + 0.7 * cv2.resize(patch, (SHAPE_SIZE, SHAPE_SIZE), interpolation=cv2.INTER_CUBIC) / np.float32(255)


def sample_sprites(shape_source: str, count: int, is_textured: bool, rng: np.random.Generator) -> list[Sprite]:
    sprites = [load_sprite(shape_source, index) for index in rng.permutation(len(load_shapes(shape_source)))[:count]]
    if is_textured:
        for sprite in sprites:
            sprite.texture = sample_texture(rng)
    return sprites


def draw_sprite(
    canvas: np.ndarray, sprite: Sprite, intensity: float, x: float, y: float, angle: float, radius: float
) -> np.ndarray:
    """Draw `sprite` on `canvas`, rotated counterclockwise by `angle` degrees, and return its coverage map."""
    scale = radius / SHAPE_RADIUS
    matrix = cv2.getRotationMatrix2D((SHAPE_CENTER, SHAPE_CENTER), angle, scale)
    matrix[:, 2] += (x - SHAPE_CENTER, y - SHAPE_CENTER)
    channels = cv2.GaussianBlur(np.dstack([sprite.alpha, sprite.alpha * sprite.texture]), (0, 0), 0.5 / scale)
    coverage, premultiplied_texture = cv2.split(cv2.warpAffine(channels, matrix, canvas.shape[::-1]))
    canvas[:] = canvas * (1 - coverage) + premultiplied_texture * intensity
    return coverage


def add_sensor_noise(canvas: np.ndarray, noise_sigma: float, rng: np.random.Generator) -> np.ndarray:
    return np.clip(np.rint(canvas + rng.normal(0, noise_sigma, canvas.shape)), 0, 255).astype(np.uint8)


def simulate_camera(canvas: np.ndarray, noise_sigma: float, rng: np.random.Generator) -> np.ndarray:
    """Apply a random defocus blur, a random gamma, sensor noise and JPEG compression."""
    blurred = cv2.GaussianBlur(np.clip(canvas, 0, 255), (0, 0), rng.uniform(0.3, 0.9))
    image = add_sensor_noise(255 * (blurred / 255) ** rng.uniform(0.85, 1.15), noise_sigma, rng)
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 92])[1], cv2.IMREAD_GRAYSCALE)


def sample_foreground_intensity(
    canvas: np.ndarray, x: float, y: float, radius: float, rng: np.random.Generator
) -> float:
    """Return an intensity above the mean of the local background, but not necessarily above its maximum."""
    background = canvas[max(int(y - radius), 0) : int(y + radius), max(int(x - radius), 0) : int(x + radius)]
    return min(background.mean() + background.std() + rng.uniform(50, 130), 235)


def render_lesson(sprite: Sprite, rng: np.random.Generator) -> Lesson:
    size = IMAGE_SIZE // 2
    canvas, center = np.full((size, size), BACKGROUND_INTENSITY, np.float32), (size - 1) / 2
    draw_sprite(canvas, sprite, 200, center, center, 0, LESSON_RADIUS)
    return Lesson(sprite.label, add_sensor_noise(canvas, 1, rng), (center, center), sprite.symmetry_mask)


def occlude_quarter(canvas: np.ndarray, coverage: np.ndarray, rng: np.random.Generator) -> None:
    """Fill a random half-plane of `canvas` that contains 25% of the area of `coverage`."""
    direction = rng.uniform(0, 2 * np.pi)
    ys, xs = np.indices(canvas.shape)
    projection = xs * np.cos(direction) + ys * np.sin(direction)
    canvas[projection > np.quantile(projection[coverage > 0.5], 0.75)] = rng.choice([BACKGROUND_INTENSITY, 70, 250])


def apply_uneven_illumination(canvas: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    direction = rng.uniform(0, 2 * np.pi)
    ys, xs = np.indices(canvas.shape) / IMAGE_SIZE - 0.5
    gain = rng.uniform(0.25, 0.8) * np.exp(1.5 * (xs * np.cos(direction) + ys * np.sin(direction)))
    return cv2.GaussianBlur(canvas, (0, 0), rng.uniform(0.5, 1.3)) * gain + rng.uniform(0, 60)


def make_ground_truth(sprite: Sprite, x: float, y: float, angle: float, scale: float) -> GroundTruth:
    return GroundTruth(sprite.label, x, y, max(3.0, 0.1 * LESSON_RADIUS * scale), angle, scale)


def render_single_object(sprite: Sprite, condition: str, is_cluttered: bool, rng: np.random.Generator) -> Query:
    """Render `sprite` at any angle, at scale 0.5 to 2, and up to 30 pixels from the center."""
    if is_cluttered:
        canvas = 0.7 * sample_photo_patch(IMAGE_SIZE, rng)
    else:
        canvas = np.full((IMAGE_SIZE, IMAGE_SIZE), BACKGROUND_INTENSITY, np.float32)
    x, y = IMAGE_SIZE / 2 + rng.uniform(-30, 30, 2)
    angle, scale = rng.uniform(-180, 180), 2 ** rng.uniform(-1, 1)
    radius = LESSON_RADIUS * scale
    coverage = draw_sprite(canvas, sprite, sample_foreground_intensity(canvas, x, y, radius, rng), x, y, angle, radius)
    if condition == "occluded":
        occlude_quarter(canvas, coverage, rng)
    if condition == "dim":
        canvas = apply_uneven_illumination(canvas, rng)
    ground_truths = [] if condition == "unknown" else [make_ground_truth(sprite, x, y, angle, scale)]
    capture_image = simulate_camera if condition else add_sensor_noise
    return Query(capture_image(canvas, 30 if condition == "noise" else 2, rng), ground_truths)


def build_single_object_dataset(
    shape_source: str,
    seed: int,
    object_count: int,
    *,
    lesson_count: int,
    condition: str = "",
    is_textured: bool = False,
) -> Dataset:
    rng = np.random.default_rng(seed)
    sprites = sample_sprites(shape_source, lesson_count + 100, is_textured, rng)
    trained_sprites, unknown_sprites = sprites[:lesson_count], sprites[lesson_count:]
    dataset = Dataset("recognize", [render_lesson(sprite, rng) for sprite in trained_sprites], [])
    is_unknown = condition == "unknown"
    for index in range(object_count):
        sprite = rng.choice(unknown_sprites if is_unknown else trained_sprites)
        is_cluttered = condition == "clutter" or (is_unknown and index % 2 == 1)
        dataset.queries.append(render_single_object(sprite, condition, is_cluttered, rng))
    return dataset


def sample_circles(
    condition: str, rng: np.random.Generator, width: int, height: int
) -> list[tuple[float, float, float]]:
    """Return 25 (x, y, radius) circles in the image: overlapping chains of 5 for condition "pile", else disjoint."""
    circles: list[tuple[float, float, float]] = []
    min_spacing = 0.7 if condition == "pile" else 1.05
    while len(circles) < 25:
        radius = LESSON_RADIUS * 2 ** rng.uniform(-1, 1)
        x, y = rng.uniform(radius, width - radius), rng.uniform(radius, height - radius)
        if condition == "pile" and len(circles) % 5 and rng.random() < 0.99:
            (previous_x, previous_y, previous_radius), direction = circles[-1], rng.uniform(0, 2 * np.pi)
            distance = 0.75 * (previous_radius + radius)
            x, y = previous_x + distance * np.cos(direction), previous_y + distance * np.sin(direction)
        is_inside = radius < x < width - radius and radius < y < height - radius
        if is_inside and all(
            np.hypot(x - other_x, y - other_y) > min_spacing * (radius + other_radius)
            for other_x, other_y, other_radius in circles
        ):
            circles.append((x, y, radius))
    return circles


def render_scene(
    trained_sprites: list[Sprite], unknown_sprites: list[Sprite], condition: str, rng: np.random.Generator
) -> Query:
    """Render a 1280x960 image with 20 trained objects and 5 unknown objects."""
    canvas = np.full((960, 1280), BACKGROUND_INTENSITY, np.float32)
    if condition == "clutter":
        photos = load_photos()
        tiles = [cv2.resize(photos[index], (640, 480)) for index in rng.integers(len(photos), size=4)]
        canvas = 0.7 * np.block([tiles[:2], tiles[2:]])
    ground_truths, background = [], canvas.copy()
    for index, (x, y, radius) in enumerate(sample_circles(condition, rng, 1280, 960)):
        is_trained = index % 5 != 4
        sprite, angle = rng.choice(trained_sprites if is_trained else unknown_sprites), rng.uniform(-180, 180)
        draw_sprite(canvas, sprite, sample_foreground_intensity(background, x, y, radius, rng), x, y, angle, radius)
        if is_trained:
            ground_truths.append(make_ground_truth(sprite, x, y, angle, radius / LESSON_RADIUS))
    return Query(simulate_camera(canvas, 3, rng), ground_truths)


def build_scene_dataset(
    shape_source: str,
    seed: int,
    object_count: int,
    *,
    lesson_count: int,
    condition: str = "",
    is_textured: bool = False,
) -> Dataset:
    rng = np.random.default_rng(seed)
    sprites = sample_sprites(shape_source, lesson_count + 100, is_textured, rng)
    trained_sprites, unknown_sprites = sprites[:lesson_count], sprites[lesson_count:]
    lessons = [render_lesson(sprite, rng) for sprite in trained_sprites]
    scene_count = max(object_count // 20, 1)
    return Dataset(
        "find", lessons, [render_scene(trained_sprites, unknown_sprites, condition, rng) for _ in range(scene_count)]
    )


SINGLE_OBJECT_CONDITIONS_BY_SUFFIX = {
    "-clean": "",
    "-noise": "noise",
    "-dim": "dim",
    "-hidden": "occluded",
    "-clutter": "clutter",
    "-strangers": "unknown",
}
# For each suite name of docs/performance.md, a function of (shape_source, seed, object_count).
DATASET_BUILDERS: dict[str, Callable[[str, int, int], Dataset]] = {
    **{
        f"single-{lesson_count}{suffix}": functools.partial(
            build_single_object_dataset, lesson_count=lesson_count, condition=condition
        )
        for lesson_count in (100, 1000)
        for suffix, condition in SINGLE_OBJECT_CONDITIONS_BY_SUFFIX.items()
    },
    "single-100-textured": functools.partial(
        build_single_object_dataset, lesson_count=100, condition="clutter", is_textured=True
    ),
    "scene-1-plain": functools.partial(build_scene_dataset, lesson_count=1),
    "scene-10-plain": functools.partial(build_scene_dataset, lesson_count=10),
    **{
        f"scene-100-{condition or 'plain'}": functools.partial(
            build_scene_dataset, lesson_count=100, condition=condition
        )
        for condition in ("", "pile", "clutter")
    },
    "scene-100-textured": functools.partial(
        build_scene_dataset, lesson_count=100, condition="clutter", is_textured=True
    ),
    "scene-1000-plain": functools.partial(build_scene_dataset, lesson_count=1000),
}
