#pragma once

#include <array>

#include "geometry/projective_transform.hpp"
#include "shape/shape_model.hpp"

namespace foveate {

/// An outer approximation of a convex hull, stored as its support function in kSideCount fixed directions. The
/// `margin` of each query moves every side outward by that distance.
class BoundingPolygon {
 public:
  /// Creates an empty polygon.
  BoundingPolygon() { support_.fill(-HUGE_VAL); }
  /// Encloses the edge points of `shape`, in the coordinates of its lesson image.
  explicit BoundingPolygon(const ShapeModel& shape);

  void include_point(Point point);
  bool contains(Point point, double margin) const;
  bool contains(const BoundingPolygon& other, double margin) const;
  Bounds get_bounds(double margin) const;
  /// Returns the interval of x that the polygon covers at `y`. If it is empty, `low` exceeds `high`.
  Range compute_row_span(double y, double margin) const;

 private:
  static constexpr int kSideCount = 24;  // approximates a circle to within 1% of its radius
  /// Returns the outward unit normals of the sides, starting at +x and rotating toward +y.
  static const std::array<Point, kSideCount>& get_normals();

  std::array<double, kSideCount> support_{};  // the maximum of dot(normal, point) for each normal
};

}  // namespace foveate
