#include "shape/bounding_polygon.hpp"

#include <algorithm>

namespace foveate {

const std::array<Point, BoundingPolygon::kSideCount>& BoundingPolygon::get_normals() {
  static const auto normals = [] {
    std::array<Point, kSideCount> result;
    for (int side = 0; side < kSideCount; ++side)
      result[side] = Similarity::from_rotation(-360.0 * side / kSideCount).transform_vector({1, 0});
    return result;
  }();
  return normals;
}

BoundingPolygon::BoundingPolygon(const ShapeModel& shape) : BoundingPolygon() {
  const EdgeTemplate& edges = shape.templates_by_scale.front();
  for (int i = 0; i < edges.point_count; ++i) include_point(edges.get_position(i) + shape.center);
}

void BoundingPolygon::include_point(Point point) {
  std::transform(support_.begin(), support_.end(), get_normals().begin(), support_.begin(),
                 [point](double support, Point normal) { return std::max(support, dot(normal, point)); });
}

bool BoundingPolygon::contains(Point point, double margin) const {
  return std::equal(support_.begin(), support_.end(), get_normals().begin(),
                    [=](double support, Point normal) { return dot(normal, point) <= support + margin; });
}

bool BoundingPolygon::contains(const BoundingPolygon& other, double margin) const {
  return std::equal(support_.begin(), support_.end(), other.support_.begin(),
                    [=](double support, double other_support) { return other_support <= support + margin; });
}

Range BoundingPolygon::compute_row_span(double y, double margin) const {
  constexpr double kVerticalTolerance = 1e-9;  // bounds the rounding error in the x of a vertical normal
  Range span{-HUGE_VAL, HUGE_VAL};
  for (int side = 0; side < kSideCount; ++side) {
    const Point normal = get_normals()[side];
    const double bound = support_[side] + margin - normal.y * y;  // this side requires normal.x * x <= bound
    if (normal.x > kVerticalTolerance) span.high = std::min(span.high, bound / normal.x);
    if (normal.x < -kVerticalTolerance) span.low = std::max(span.low, bound / normal.x);
    if (std::abs(normal.x) <= kVerticalTolerance && bound < 0) return {HUGE_VAL, -HUGE_VAL};
  }
  return span;
}

Bounds BoundingPolygon::get_bounds(double margin) const {
  return {{-support_[kSideCount / 2] - margin, -support_[3 * kSideCount / 4] - margin},
          {support_[0] + margin, support_[kSideCount / 4] + margin}};
}

}  // namespace foveate
