// Line and circle fits to edge points, and the rejection of their outliers.
#pragma once

#include <vector>

#include "geometry/polygon.hpp"

namespace foveate {

struct FittedLine {
  static constexpr std::size_t kMinPointCount = 2;
  Point center;     ///< the centroid of the points
  Point direction;  ///< a unit vector, from the first point toward the last

  /// Minimizes the squared perpendicular distances.
  static FittedLine from_points(const std::vector<Point>& points);
  double compute_signed_distance(Point point) const { return cross(direction, point - center); }
};

struct FittedCircle {
  static constexpr std::size_t kMinPointCount = 3;
  Point center;  ///< not finite if the points are collinear
  double radius = 0;

  /// Minimizes the squared radial distances.
  static FittedCircle from_points(const std::vector<Point>& points);
  double compute_signed_distance(Point point) const { return length(point - center) - radius; }
};

/// Returns the indices of the `points` that lie on one FittedLine or FittedCircle, which is found by least median of
/// squares. `points` are ordered along the shape. The inlier threshold follows the scatter, within `threshold_range`.
template <class Shape>
std::vector<std::size_t> select_inliers(const std::vector<Point>& points, Range threshold_range);

}  // namespace foveate
