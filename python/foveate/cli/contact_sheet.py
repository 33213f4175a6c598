"""A contact sheet of lessons: each lesson image with its edges, origin and symmetry."""

import math

import numpy as np
from PIL import Image, ImageDraw

from foveate._util.formatting import escape_unprintable, format_symmetry
from foveate.lessons import Lesson
from foveate.match import Match
from foveate.recognizer import Recognizer
from foveate.visualization.display import to_display_image
from foveate.visualization.fonts import select_font
from foveate.visualization.overlay import Overlay

_TILE_SIZE, _CAPTION_HEIGHT, _MARGIN, _FONT_SIZE = 300, 46, 8, 15  # pixels
_FILL_FRACTION = 0.84  # of _TILE_SIZE, spanned by the object and its origin
_DIMMING_FACTOR = 0.62  # of the lesson image, so that the overlay is visible on a white part
_BACKGROUND_COLOR, _PADDING_COLOR, _TEXT_COLOR, _SECONDARY_TEXT_COLOR = "#16181d", "#3c414c", "#f2f2f2", "#a9afba"
_EDGE_COLOR, _SYMMETRY_COLOR = "#00e5ff", "#ffd400"
_CIRCULAR_SYMMETRY_DOT_COUNT = 36


def draw_contact_sheet(recognizer: Recognizer, lessons: list[Lesson]) -> Image.Image:
    column_count = min(len(lessons), math.ceil(math.sqrt(4 / 3 * len(lessons))))
    row_count = math.ceil(len(lessons) / column_count)
    cell_width, cell_height = _TILE_SIZE + _MARGIN, _TILE_SIZE + _CAPTION_HEIGHT + _MARGIN
    sheet = Image.new("RGB", (column_count * cell_width + _MARGIN, row_count * cell_height), _BACKGROUND_COLOR)
    drawer = ImageDraw.Draw(sheet)
    for index, lesson in enumerate(lessons):
        left, top = _MARGIN + index % column_count * cell_width, _MARGIN + index // column_count * cell_height
        sheet.paste(_draw_tile(recognizer, lesson), (left, top))
        _draw_caption(drawer, escape_unprintable(lesson.label), left, top + _TILE_SIZE + 4, _FONT_SIZE, _TEXT_COLOR)
        x, y = lesson.origin
        details = f"view {lesson.view}    origin {x:.1f}, {y:.1f}    symmetry: {format_symmetry(lesson.symmetry)}"
        _draw_caption(drawer, details, left, top + _TILE_SIZE + 25, _FONT_SIZE - 3, _SECONDARY_TEXT_COLOR)
    return sheet


def _draw_tile(recognizer: Recognizer, lesson: Lesson) -> Image.Image:
    points = np.vstack([lesson.corners, lesson.origin])
    zoom = _FILL_FRACTION * _TILE_SIZE / float(np.ptp(points, axis=0).max())
    translation = (_TILE_SIZE - 1) / 2 - zoom * (points.min(axis=0) + points.max(axis=0)) / 2
    (x, y), matrix = zoom * np.array(lesson.origin) + translation, np.c_[zoom * np.eye(2), translation]
    # A synthetic match of the lesson in the tile, so that Overlay can draw it.
    pose = (lesson.label, lesson.view, x, y, lesson.reference_angle, zoom, False)
    match = Match(*pose, 1, 1, 0, 0, lesson.symmetry, None, matrix, zoom * lesson.corners + translation)
    vars(match)["_edge_points"] = recognizer._state.edge_points

    image = Image.fromarray(to_display_image(recognizer.reconstruct(match))).convert("RGB")
    reduction = max(1, int(1 / zoom))  # `transform` does not antialias, so `reduce` does the integer part first
    top_left = (0.5 - (translation + 0.5) / zoom) / reduction
    extent = (*top_left, *(top_left + _TILE_SIZE / zoom / reduction))
    resampling = Image.Resampling.NEAREST if zoom > 4 else Image.Resampling.BICUBIC
    tile = image.reduce(reduction).transform(
        (_TILE_SIZE, _TILE_SIZE), Image.Transform.EXTENT, extent, resampling, fillcolor=_PADDING_COLOR
    )
    tile = tile.point(lambda intensity: round(_DIMMING_FACTOR * intensity))
    Overlay(tile, 1, _FONT_SIZE, None).draw_match(match, _EDGE_COLOR)
    _draw_symmetry(ImageDraw.Draw(tile), match)
    return tile


def _draw_symmetry(drawer: ImageDraw.ImageDraw, match: Match) -> None:
    """Draw a dot at each symmetric rotation of the outermost edge point, or a ring of dots for a disk."""
    if match.symmetry == 1:
        return
    points = match.edge_points @ (1, 1j) + (0.5 + 0.5j)
    center, dot_count = points.mean(), match.symmetry or _CIRCULAR_SYMMETRY_DOT_COUNT
    offset = points[np.abs(points - center).argmax()] - center
    for dot in center + offset * np.exp(2j * np.pi * np.arange(dot_count) / dot_count):
        drawer.ellipse((dot.real - 5, dot.imag - 5, dot.real + 5, dot.imag + 5), _SYMMETRY_COLOR, _BACKGROUND_COLOR)


def _draw_caption(drawer: ImageDraw.ImageDraw, text: str, left: int, top: int, font_size: int, color: str) -> None:
    """Draw `text`, truncated to _TILE_SIZE pixels."""
    text = text[:_TILE_SIZE]
    font = select_font(text, font_size)
    while font.getlength(text) > _TILE_SIZE:
        text = text[:-4] + "..."
    drawer.text((left, top), text, color, font)
