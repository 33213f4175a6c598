"""The visible part of a match as a polygon and as boxes, in pixels from the image's top left corner."""

from typing import Any

import numpy as np
import shapely

from foveate._util.type_aliases import FloatArray
from foveate.match import Match

_PIXEL_CENTER_OFFSET = 0.5  # a match counts its coordinates from the center of the first pixel
_SIMPLIFICATION_TOLERANCE = 0.2  # pixels


def compute_visible_region(match: Match, width: int, height: int) -> Any:
    """Return the part of the contour's area that is in the image, as a Shapely MultiPolygon."""
    return _clip_to_image(shapely.Polygon(match.contour).simplify(_SIMPLIFICATION_TOLERANCE), width, height)


def compute_oriented_box(match: Match, width: int, height: int) -> FloatArray:
    """Return `corners`, or if they cross the image border, the rectangle at their angle around their visible part.

    That rectangle's corners may lie outside the image: moving them inside would change its angle.
    """
    corners = match.corners + _PIXEL_CENTER_OFFSET
    points = shapely.get_coordinates(_clip_to_image(shapely.Polygon(match.corners), width, height))
    if len(points) == 0 or ((corners >= 0) & (corners <= (width, height))).all():
        return corners
    x, y = (corners[1] - corners[0]) / np.linalg.norm(corners[1] - corners[0])
    axes = np.array([(x, y), (-y, x)])
    axes[1] *= np.sign(axes[1] @ (corners[3] - corners[0]))  # keeps the order of the corners of a mirrored match
    (left, top), (right, bottom) = (points @ axes.T).min(axis=0), (points @ axes.T).max(axis=0)
    box: FloatArray = np.array([(left, top), (right, top), (right, bottom), (left, bottom)]) @ axes
    # Ultralytics rejects an image if a box is wider or taller than it.
    center, excess_ratio = box.mean(axis=0), max(1, *np.ptp(box, axis=0) / (width, height))
    box = center + (box - center) / excess_ratio
    return box


def _clip_to_image(region: Any, width: int, height: int) -> Any:
    region = shapely.make_valid(shapely.transform(region, lambda points: points + _PIXEL_CENTER_OFFSET))
    parts = shapely.get_parts(shapely.get_parts(region & shapely.box(0, 0, width, height)))
    return shapely.MultiPolygon([part for part in parts if part.area > 0])
