#pragma once

#include <cmath>

#include "foveate/geometry.hpp"
#include "kernels/bilinear_sampling.hpp"
#include "util/math.hpp"

namespace foveate {

inline Point operator+(Point p, Point q) { return {p.x + q.x, p.y + q.y}; }
inline Point operator-(Point p, Point q) { return {p.x - q.x, p.y - q.y}; }
inline Point operator*(double k, Point p) { return {k * p.x, k * p.y}; }
inline double dot(Point p, Point q) { return p.x * q.x + p.y * q.y; }
inline double length(Point p) { return std::sqrt(dot(p, p)); }

/// A 2D similarity transform: negates x if `mirrored`, multiplies x + iy by a + ib, and adds `translation`.
/// Angles are in degrees, counterclockwise in an image whose y axis points down.
struct Similarity {
  double a = 1;
  double b = 0;
  Point translation;
  bool mirrored = false;

  static Similarity from_rotation(double degrees, double scale = 1) {
    return {scale * std::cos(to_radians(degrees)), -scale * std::sin(to_radians(degrees)), {}};
  }
  static Similarity from_scale(double scale, Point translation = {}) { return {scale, 0, translation}; }

  double get_scale() const { return length({a, b}); }
  /// In (-180, 180].
  double get_angle() const {
    const double degrees = to_degrees(std::atan2(-b, a));
    return degrees <= -180 ? 180 : degrees + 0.0;  // adding 0.0 converts -0.0 to +0.0
  }

  /// Applies the linear part only, without `translation`.
  Point transform_vector(Point p) const {
    const double x = mirrored ? -p.x : p.x;
    return {a * x - b * p.y, b * x + a * p.y};
  }
  Point operator()(Point p) const { return transform_vector(p) + translation; }

  /// Applies `inner` first, then this transform.
  Similarity operator*(const Similarity& inner) const {
    const double inner_b = mirrored ? -inner.b : inner.b;
    return {a * inner.a - b * inner_b, b * inner.a + a * inner_b, (*this)(inner.translation),
            mirrored != inner.mirrored};
  }

  Similarity inverse() const {
    const double squared_scale = a * a + b * b;
    Similarity result{a / squared_scale, (mirrored ? b : -b) / squared_scale, {}, mirrored};
    result.translation = -1 * result.transform_vector(translation);
    return result;
  }

  Affine to_affine() const {
    const double x_sign = mirrored ? -1 : 1;
    return {x_sign * a, -b, translation.x, x_sign * b, a, translation.y};
  }

  kernels::AffineTransform to_kernel_transform() const {
    const Affine affine = to_affine();
    const auto to_float = [&affine](int i) { return static_cast<float>(affine[i]); };
    return {to_float(0), to_float(1), to_float(2), to_float(3), to_float(4), to_float(5)};
  }
};

/// Returns the RMS distance between p(x) and q(x) over the circle |x| = `radius`, which is within a factor of sqrt(2)
/// of the maximum over the disk. It is infinite if exactly one of the poses is mirrored.
inline double compute_pose_distance(const Similarity& p, const Similarity& q, double radius) {
  if (p.mirrored != q.mirrored) return HUGE_VAL;
  const Point offset = p.translation - q.translation;
  return std::sqrt(dot(offset, offset) + square(radius) * (square(p.a - q.a) + square(p.b - q.b)));
}

}  // namespace foveate
