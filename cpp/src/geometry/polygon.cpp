#include "geometry/polygon.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace foveate {
namespace {

double compute_distance_to_segment(Point point, Point start, Point end) {
  const Point direction = end - start;
  const double squared_length = dot(direction, direction);
  const double fraction = squared_length > 0 ? std::clamp(dot(point - start, direction) / squared_length, 0.0, 1.0) : 0;
  return length(point - start - fraction * direction);
}

}  // namespace

bool is_point_in_polygon(const Polygon& polygon, Point point) {
  bool is_inside = false;
  Point previous = polygon.back();
  for (const Point next : polygon) {
    if ((previous.y > point.y) != (next.y > point.y) && point.x < intersect_scanline(previous, next, point.y))
      is_inside = !is_inside;
    previous = next;
  }
  return is_inside;
}

Polygon compute_convex_hull(std::vector<Point> points) {
  if (points.size() < 3) return points;
  std::sort(points.begin(), points.end(), [](Point a, Point b) { return std::tie(a.x, a.y) < std::tie(b.x, b.y); });
  Polygon hull;
  for (int chain = 0; chain < 2; ++chain) {  // Andrew's monotone chains
    const std::size_t min_size = hull.size() + 2;
    for (const Point point : points) {
      while (hull.size() >= min_size && cross(hull.back() - hull[hull.size() - 2], point - hull.back()) <= 0)
        hull.pop_back();
      hull.push_back(point);
    }
    hull.pop_back();
    std::reverse(points.begin(), points.end());
  }
  return hull;
}

Polygon simplify_polygon(const Polygon& polygon, double tolerance) {
  Polygon simplified;
  if (polygon.empty()) return simplified;
  std::vector<std::pair<std::size_t, std::size_t>> pending{{0, polygon.size()}};
  while (!pending.empty()) {
    const auto [first, last] = pending.back();
    pending.pop_back();
    std::size_t farthest = first;
    double max_distance = tolerance;
    for (std::size_t i = first + 1; i < last; ++i) {
      const double distance = compute_distance_to_segment(polygon[i], polygon[first], polygon[last % polygon.size()]);
      if (distance > max_distance) std::tie(farthest, max_distance) = std::pair{i, distance};
    }
    if (farthest == first) {
      simplified.push_back(polygon[first]);
    } else {
      pending.insert(pending.end(), {{farthest, last}, {first, farthest}});
    }
  }
  return simplified;
}

}  // namespace foveate
