#pragma once

#include "foveate/drawing.hpp"
#include "geometry/similarity.hpp"

namespace foveate {

/// The z component of the cross product.
inline double cross(Point p, Point q) { return p.x * q.y - p.y * q.x; }
/// Returns the unit normal of `direction` that points to its left on screen, or zero if `direction` is.
inline Point compute_left_normal(Point direction) {
  const double norm = length(direction);
  return norm > 0 ? Point{direction.y / norm, -direction.x / norm} : Point{};
}

/// Returns the x at which the line through `a` and `b` intersects the scanline `y`.
inline double intersect_scanline(Point a, Point b, double y) { return a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y); }

/// By the even-odd rule. `polygon` is not empty.
bool is_point_in_polygon(const Polygon& polygon, Point point);

/// The vertices of the result run clockwise on screen.
Polygon compute_convex_hull(std::vector<Point> points);

/// Returns a subset of the vertices from whose polygon none of the others is farther than `tolerance`, by the algorithm
/// of Douglas and Peucker.
Polygon simplify_polygon(const Polygon& polygon, double tolerance);

}  // namespace foveate
