#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "foveate/geometry.hpp"

namespace foveate {

/// Model files store the numeric values, so the order is fixed.
enum class LensModel : std::uint8_t {
  Pinhole,  ///< of cv::calibrateCamera: k1, k2, p1, p2 [, k3 [, k4, k5, k6 [, s1, s2, s3, s4 [, tau_x, tau_y]]]]
  Fisheye,  ///< of cv::fisheye::calibrate: k1, k2, k3, k4
};

/// A camera's intrinsic parameters, in OpenCV's conventions. An undistorted pixel is one of an ideal pinhole camera
/// with the same camera matrix.
class Lens {
 public:
  /// `camera_matrix` is {fx, skew, cx, 0, fy, cy, 0, 0, 1}. `distortion` has 0, 4, 5, 8, 12 or 14 coefficients, or 4
  /// for LensModel::Fisheye. Throws std::invalid_argument otherwise.
  Lens(const Homography& camera_matrix, const std::vector<double>& distortion, LensModel model = LensModel::Pinhole);
  /// The identity camera matrix, without distortion.
  Lens() = default;

  const Homography& camera_matrix() const { return camera_matrix_; }
  std::vector<double> distortion() const;
  LensModel model() const { return model_; }
  bool has_distortion() const;

  /// Returns whether the distortion model is invertible from the principal point out to `undistorted_pixel`. A fitted
  /// polynomial folds back outside the area that its calibration images covered.
  bool is_in_range(Point undistorted_pixel) const;
  /// The two conversions are inverse to each other everywhere: outside the range, they extrapolate linearly.
  Point distort(Point undistorted_pixel) const;
  Point undistort(Point pixel) const;

 private:
  double compute_radial_factor(double squared_radius) const;
  Point normalize_pixel(Point pixel) const;

  Homography camera_matrix_{1, 0, 0, 0, 1, 0, 0, 0, 1};
  Homography sensor_matrix_ = camera_matrix_;  // camera_matrix_ times the projection onto the tilted sensor
  std::array<double, 14> coefficients_{};
  int coefficient_count_ = 0;
  LensModel model_ = LensModel::Pinhole;
  double max_radius_ = 1e100;  // of the range, in focal lengths
};

/// A homography to undistorted pixels, followed by the distortion of `lens`.
struct LensProjection {
  Homography homography{};
  Lens lens;

  Point operator()(Point point) const;
};

}  // namespace foveate
