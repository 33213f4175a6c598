#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "geometry/similarity.hpp"

namespace foveate {

/// A homography with composition and inversion. The sign of `matrix` is significant: points in front of the camera
/// have a positive homogeneous w.
struct ProjectiveTransform {
  Homography matrix{1, 0, 0, 0, 1, 0, 0, 0, 1};

  static ProjectiveTransform from_affine(const Affine& a) { return {{a[0], a[1], a[2], a[3], a[4], a[5], 0, 0, 1}}; }
  static ProjectiveTransform from_similarity(const Similarity& pose) { return from_affine(pose.to_affine()); }
  static ProjectiveTransform from_translation(Point translation) {
    return from_similarity(Similarity::from_scale(1, translation));
  }

  double get_homogeneous_w(Point p) const { return matrix[6] * p.x + matrix[7] * p.y + matrix[8]; }
  Point operator()(Point p) const {
    return (1 / get_homogeneous_w(p)) *
           Point{matrix[0] * p.x + matrix[1] * p.y + matrix[2], matrix[3] * p.x + matrix[4] * p.y + matrix[5]};
  }

  /// Applies `inner` first, then this transform.
  ProjectiveTransform operator*(const ProjectiveTransform& inner) const;
  ProjectiveTransform inverse() const;
  /// Returns the same mapping, scaled so that the homogeneous w at `p` is 1.
  ProjectiveTransform normalize_at(Point p) const;
  /// Returns the affine transform with the same value and Jacobian at `p`.
  Affine linearize_at(Point p) const;
};

inline double determinant(const Affine& a) { return a[0] * a[4] - a[1] * a[3]; }

/// Returns the similarity with the mean rotation and the determinant of `transform`, and no translation.
Similarity compute_nearest_similarity(const Affine& transform);

/// The axis-aligned bounding box of a set of points; empty by default.
struct Bounds {
  Point low{HUGE_VAL, HUGE_VAL};
  Point high{-HUGE_VAL, -HUGE_VAL};

  void include_point(Point p) {
    low = {std::min(low.x, p.x), std::min(low.y, p.y)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y)};
  }
  /// In order along the perimeter, starting at `low`.
  std::array<Point, 4> get_corners() const { return {{low, {high.x, low.y}, high, {low.x, high.y}}}; }
};

/// Returns the bounds of the pixel centers of `box`.
inline Bounds to_bounds(const Box& box) {
  return {{1.0 * box.x, 1.0 * box.y}, {box.x + box.width - 1.0, box.y + box.height - 1.0}};
}
/// Returns the pixels of `frame` that `bounds` overlaps, or a box of width 0 if there are none.
Box to_clipped_box(const Bounds& bounds, const Box& frame);

inline Point compute_centroid(const std::vector<Point>& points) {
  Point sum;
  for (const Point point : points) sum = sum + point;
  return (1 / static_cast<double>(points.size())) * sum;
}

}  // namespace foveate
