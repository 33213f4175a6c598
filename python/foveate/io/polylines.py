"""Joining of polylines into closed contours."""

from collections import Counter
from typing import Any

import numpy as np
import shapely

from foveate._util.type_aliases import FloatArray

# As fractions of the drawing's longer side: a gap up to the first is closed, and one up to the second is reported.
_MAX_CLOSED_GAP, _MAX_REPORTED_GAP = 0.002, 0.05


def join_polylines(polylines: list[FloatArray]) -> list[FloatArray]:
    """Return the contours that `polylines` form end to end, without duplicates, dangling lines and dividing lines."""
    size = float(np.max(np.ptp(np.concatenate(polylines or [np.zeros((1, 2))]), axis=0))) or 1
    grid_size = 10 ** np.floor(np.log10(size) - 5)  # equalizes points that differ by rounding errors
    chains = _merge_lines(shapely.set_precision([shapely.linestrings(points) for points in polylines], grid_size))
    chains = _merge_lines([*chains, *_bridge_gaps(chains, _MAX_CLOSED_GAP * size)])
    # A closed chain is a contour even if others cross it. The other chains are open, or meet at junctions.
    branches = chains[~shapely.is_closed(chains)]
    rings = shapely.get_rings(shapely.get_parts(shapely.build_area(shapely.GeometryCollection([*branches]))))
    contours = map(shapely.get_coordinates, _merge_lines([*chains[shapely.is_closed(chains)], *rings]))
    polygons = [points[:-1] for points in contours if len(points) > 3]
    _check_gaps(branches, max(map(shapely.Polygon, polygons), key=shapely.area, default=None), _MAX_REPORTED_GAP * size)
    if not polygons:
        raise ValueError("it contains no closed outline; close the gaps between its lines, or select other layers")
    return polygons


def _merge_lines(lines: Any) -> Any:
    return shapely.get_parts(shapely.line_merge(shapely.GeometryCollection([*dict.fromkeys(shapely.normalize(lines))])))


def _bridge_gaps(chains: Any, max_gap: float) -> Any:
    """Return a line from each end that no other chain shares to the nearest end within `max_gap`."""
    end_counts = Counter(shapely.get_parts(shapely.boundary(chains)))
    ends, is_free = np.array([*end_counts], object), np.equal([*end_counts.values()], 1)
    sources, targets = shapely.STRtree(ends).query_nearest(ends[is_free], max_gap, exclusive=True)
    return np.array([*dict.fromkeys(shapely.normalize(shapely.shortest_line(ends[is_free][sources], ends[targets])))])


def _check_gaps(chains: Any, largest_polygon: Any, max_gap: float) -> None:
    """Raise if `chains` form a loop but for a narrow gap, or if one surrounds `largest_polygon`, which is a hole."""
    bridges = _bridge_gaps(chains, max_gap).astype(object)
    faces, _, _, self_intersecting_rings = map(shapely.get_parts, shapely.polygonize_full([*chains, *bridges]))
    loops = np.append(shapely.get_exterior_ring(faces), self_intersecting_rings)
    loop_indices, bridge_indices = shapely.STRtree(bridges).query(loops, "covers")
    hulls, bridges = shapely.convex_hull(loops)[loop_indices], bridges[bridge_indices]
    gaps = bridges[shapely.length(bridges) * shapely.length(hulls) < shapely.area(hulls)]  # for a circle, radius / 2
    if broken_lines := [*gaps, *chains[shapely.contains_properly(shapely.convex_hull(chains), largest_polygon)]]:
        x, y = broken_lines[0].coords[0]
        raise ValueError(f"a contour is open at ({x:g}, {y:g}), with y down; close the gap, or select other layers")
