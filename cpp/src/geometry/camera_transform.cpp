#include "geometry/camera_transform.hpp"

#include <cmath>

#include "util/argument_checks.hpp"

namespace foveate {
namespace {

constexpr double kDifferenceStep = 0.01;  // in undistorted pixels
constexpr int kSamplesPerDistortedSide = 32;

}  // namespace

Affine CameraTransform::linearize_at(Point p) const {
  if (!lens) return projective.linearize_at(p);
  const Point q = projective(p);
  const auto differentiate = [&](Point step) {
    return (0.5 / kDifferenceStep) * (lens->distort(q + step) - lens->distort(q - step));
  };
  const Point dx = differentiate({kDifferenceStep, 0}), dy = differentiate({0, kDifferenceStep});
  const Point offset = lens->distort(q) - q.x * dx - q.y * dy;
  return (ProjectiveTransform::from_affine({dx.x, dy.x, offset.x, dx.y, dy.y, offset.y}) * projective).linearize_at(p);
}

std::vector<Point> CameraTransform::sample_perimeter(const Bounds& bounds) const {
  const int count_per_side = lens ? kSamplesPerDistortedSide : 1;
  const std::array<Point, 4> corners = bounds.get_corners();
  std::vector<Point> points;
  points.reserve(corners.size() * count_per_side);
  for (std::size_t side = 0; side < corners.size(); ++side) {
    const Point step = (1.0 / count_per_side) * (corners[(side + 1) % corners.size()] - corners[side]);
    for (int i = 0; i < count_per_side; ++i) points.push_back(corners[side] + i * step);
  }
  return points;
}

double compute_magnification(const Plane& plane, double height) {
  if (height == 0) return 1;
  require(plane.lens().has_value(), "height is ", height,
          ", but plane has no lens, so the parallax is unknown; calibrate the plane with a lens");
  const double distance = plane.camera_position()[2];
  require(std::isfinite(height) && height < distance, "height is ", height, ", but the camera is ", distance,
          " above the plane; pass a finite height below that, in world units");
  return distance / (distance - height);
}

ProjectiveTransform compute_parallax_correction(const Plane& plane, double height) {
  if (height == 0) return {};
  const double scale = 1 / compute_magnification(plane, height);
  const auto [x, y, distance] = plane.camera_position();
  return ProjectiveTransform::from_similarity(Similarity::from_scale(scale, (1 - scale) * Point{x, y}));
}

}  // namespace foveate
