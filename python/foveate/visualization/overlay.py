"""Drawing of lines and label tags. Each line is light with a dark halo, so that it is visible on any background."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from foveate._util.formatting import truncate_label
from foveate._util.type_aliases import Box, FloatArray, PathLike
from foveate.match import Match
from foveate.visualization.fonts import read_font, select_font

DARK_COLOR = "#101216"  # of halos, and of the text and border of tags
_HALO_OPACITY = 190  # of 255
_MAX_TAG_AREA_FRACTION = 0.2  # of the bounding box of all matches
_MAX_LABEL_LENGTH = 40  # characters
_TAG_OCCUPANCY = 8  # a match has 1, so that a new tag covers an object rather than another tag


class Overlay:
    """Draws on `canvas`, which shows the searched image magnified by `zoom`."""

    def __init__(self, canvas: Image.Image, zoom: float, font_size: int, font_path: PathLike | None) -> None:
        self._canvas = canvas
        self._zoom = zoom
        self._font_size = font_size
        self._font = None if font_path is None else read_font(font_path, font_size)
        self._message_count = 0
        # A grid that accumulates the boxes of matches and tags. `draw_tag` chooses the least occupied position.
        self._cell_size = font_size // 2
        grid_shape = canvas.height // self._cell_size + 1, canvas.width // self._cell_size + 1
        self._occupancy = np.zeros(grid_shape, np.float32)

    def draw_match(self, match: Match, color: str) -> None:
        """Draw the contour, the lesson edges, the box and the axes of `match`."""
        corners, edge_points = self._to_canvas(match.corners), self._to_canvas(match.edge_points)
        size = math.sqrt(math.dist(corners[0], corners[1]) * math.dist(corners[1], corners[2]))
        line_width = max(1.0, min(self._font_size / 8, size / 80))
        axes = self._compute_axis_lines(match, max(0.3 * size, 5 * line_width), min(5 * line_width, size / 7))
        contour = self._to_canvas(np.vstack([match.contour, match.contour[:1]]))
        all_points = np.vstack([corners, edge_points, contour, *axes])
        bounds = self._compute_bounds(all_points.min(axis=0), all_points.max(axis=0), line_width)
        if bounds is None:
            return
        self._occupancy[self._get_cell_slices(*corners.min(axis=0), *corners.max(axis=0))] += 1
        self._draw_with_halo(bounds, color, line_width, [corners[[0, 1, 2, 3, 0]], contour], edge_points)
        self._draw_with_halo(bounds, "white", 1.3 * line_width, axes, edge_points[:0])

    def draw_crossed_box(self, box: Box, color: str) -> None:
        """Draw `box` and its diagonals."""
        line_width = self._font_size / 8
        start, end = self._zoom * np.array(box[:2], np.float64), self._zoom * np.add(box[:2], box[2:], dtype=np.float64)
        corners = np.array([start, (end[0], start[1]), end, (start[0], end[1])])
        if (bounds := self._compute_bounds(start, end, line_width)) is not None:
            self._draw_with_halo(bounds, color, line_width, [corners[[0, 1, 2, 3, 0, 2]], corners[[1, 3]]], corners[:0])

    def draw_polylines(self, polylines: list[FloatArray], color: str) -> None:
        """Draw open `polylines`, which are in the coordinates of the searched image."""
        line_width = max(1.0, self._font_size / 8)
        for line in map(self._to_canvas, polylines):
            if (bounds := self._compute_bounds(line.min(axis=0), line.max(axis=0), line_width)) is not None:
                self._draw_with_halo(bounds, color, line_width, [line], line[:0])

    def has_space_for_tags(self, matches: list[Match]) -> bool:
        """Return whether a tag for each of `matches` would cover less than _MAX_TAG_AREA_FRACTION of their region."""
        corners = self._to_canvas(np.vstack([match.corners for match in matches]))
        region_size = np.ptp(corners, axis=0) + 6 * self._font_size
        character_count = sum(min(len(match.label), _MAX_LABEL_LENGTH) + 7 for match in matches)
        return bool(0.8 * character_count * self._font_size**2 < _MAX_TAG_AREA_FRACTION * region_size.prod())

    def draw_tag(self, match: Match, suffix: str, color: str) -> None:
        """Draw the label of `match` and `suffix` next to its box, on the side with the lowest occupancy."""
        self.draw_text_beside(match.corners, match.label, suffix, color)

    def draw_message(self, message: str, color: str) -> None:
        """Draw `message` as a tag in the top left corner, below the earlier messages."""
        self._message_count += 1
        self.draw_text_beside(
            np.array([[0, 1.6 * self._font_size * self._message_count / self._zoom]]), message, "", color
        )

    def draw_text_beside(self, points: FloatArray, label: str, suffix: str, color: str) -> None:
        """Draw a tag with `label` and `suffix` next to the polygon `points`."""
        label = truncate_label(label, _MAX_LABEL_LENGTH)
        font, text = self._font or select_font(label, self._font_size), f"{label}  {suffix}".rstrip()
        width, height = font.getlength(text) + 0.8 * self._font_size, 1.45 * self._font_size

        positions = self._list_tag_positions(self._to_canvas(points), width, height)
        max_position = np.maximum(np.subtract(self._canvas.size, (width + 1, height + 1)), 0)
        boxes = [(x, y, x + width, y + height) for x, y in np.clip(positions, 0, max_position).round().tolist()]
        # Rounding the occupancy to halves makes near ties go to the earlier position.
        box = min(boxes, key=lambda bounds: round(2 * float(self._occupancy[self._get_cell_slices(*bounds)].mean())))
        self._occupancy[self._get_cell_slices(*box)] += _TAG_OCCUPANCY

        drawer = ImageDraw.Draw(self._canvas)
        drawer.rounded_rectangle([round(value) for value in box], round(height / 5), color, DARK_COLOR)
        drawer.text((box[0] + width / 2, box[1] + height / 2), text, DARK_COLOR, font, "mm")

    def _list_tag_positions(self, corners: FloatArray, width: float, height: float) -> list[tuple[float, float]]:
        """List the top left of a tag above, below, right of, left of and inside `corners`, in order of preference."""
        anchors = np.vstack([corners, (corners + np.roll(corners, 1, axis=0)) / 2])
        (_, top), (_, bottom), center = corners.min(axis=0), corners.max(axis=0), corners.mean(axis=0)
        # Anchors within `tolerance` of the top or bottom are averaged, which centers the tag on a horizontal side.
        tolerance = self._font_size / 4
        top_anchors = anchors[anchors[:, 1] < top + tolerance]
        bottom_anchors = anchors[anchors[:, 1] > bottom - tolerance]
        left, right = corners[corners[:, 0].argmin()], corners[corners[:, 0].argmax()]
        return [
            (top_anchors[:, 0].mean() - width / 2, top - height - 2),
            (bottom_anchors[:, 0].mean() - width / 2, bottom + 2),
            (right[0] + 2, right[1] - height / 2),
            (left[0] - width - 2, left[1] - height / 2),
            (center[0] - width / 2, center[1] + tolerance),
        ]

    def _compute_bounds(self, low: FloatArray, high: FloatArray, line_width: float) -> NDArray[np.int_] | None:
        """Pad the box from `low` to `high` for `line_width` and clip it to the canvas. Return None if it is empty."""
        start = np.maximum(np.floor(low - 3 * line_width), 0).astype(int)
        end = np.minimum(np.ceil(high + 3 * line_width), self._canvas.size).astype(int)
        return np.array([start, end]) if (end > start).all() else None

    def _draw_with_halo(
        self, bounds: NDArray[np.int_], color: str, line_width: float, lines: list[FloatArray], dots: FloatArray
    ) -> None:
        """Draw `lines` and `dots` over a dark halo of twice `line_width`, clipped to `bounds`."""
        start, end = bounds
        supersampling = max(1, round(4 / line_width))  # Pillow does not antialias lines
        for layer_color, opacity, thickness in ((DARK_COLOR, _HALO_OPACITY, 2 * line_width), (color, 255, line_width)):
            mask = Image.new("L", tuple((supersampling * (end - start)).tolist()))
            drawer, radius = ImageDraw.Draw(mask), supersampling * thickness * 0.55 - 0.5
            for x, y in (supersampling * (dots - start)).tolist():
                drawer.ellipse((x - radius, y - radius, x + radius, y + radius), opacity)
            for line in filter(len, lines):  # a match that did not come from a recognizer has no contour
                coordinates = (supersampling * (line - start)).ravel().tolist()
                drawer.line(coordinates, opacity, round(supersampling * thickness), "curve")
            self._canvas.paste(layer_color, (*start.tolist(), *end.tolist()), mask.reduce(supersampling))

    def _to_canvas(self, points: FloatArray) -> FloatArray:
        """Convert image coordinates to Pillow's canvas coordinates, in which the first pixel's center is (0.5, 0.5)."""
        return (points + 0.5) * self._zoom

    def _compute_axis_lines(self, match: Match, length: float, head_length: float) -> list[FloatArray]:
        origin = self._to_canvas(np.array([match.x, match.y]))
        x_axis, y_axis = (match.matrix[:, :2] / np.hypot(*match.matrix[:, :2])).T
        if match.symmetry == 0:  # a disk has no orientation, so it gets a cross
            return [origin + np.outer((-head_length, head_length), axis) for axis in (x_axis, y_axis)]
        tip = origin + length * x_axis
        arrowhead = [tip - head_length * (x_axis + 0.6 * y_axis), tip, tip - head_length * (x_axis - 0.6 * y_axis)]
        return [np.array([origin + length / 2 * y_axis, origin, tip]), np.array(arrowhead)]

    def _get_cell_slices(self, left: float, top: float, right: float, bottom: float) -> tuple[slice, slice]:
        left, top, right, bottom = (max(0, int(value) // self._cell_size) for value in (left, top, right, bottom))
        return slice(top, bottom + 1), slice(left, right + 1)
