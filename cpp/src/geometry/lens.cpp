#include "foveate/lens.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/projective_transform.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

constexpr std::array<std::size_t, 6> kPinholeCoefficientCounts{0, 4, 5, 8, 12, 14};
constexpr std::size_t kFisheyeCoefficientCount = 4;
// The range ends where the distorted radius grows by less than this per unit of the undistorted radius, or else at
// kMaxRangeDegrees from the optical axis.
constexpr double kMinRadialSlope = 0.02;
constexpr double kMaxRangeDegrees = 87;
constexpr double kRangeStepDegrees = 0.25;
constexpr int kMaxNewtonIterations = 60;
constexpr double kNewtonTolerance = 1e-12;  // in focal lengths
constexpr double kJacobianStep = 1e-7;      // in focal lengths

/// Returns the homography of a sensor rotated by `tau_x` and `tau_y` radians (Scheimpflug), in normalized coordinates.
ProjectiveTransform make_sensor_tilt(double tau_x, double tau_y) {
  const double cos_x = std::cos(tau_x), sin_x = std::sin(tau_x), cos_y = std::cos(tau_y), sin_y = std::sin(tau_y);
  return {{cos_x, 0, 0, -sin_x * sin_y, cos_y, 0, sin_y, -cos_y * sin_x, cos_y * cos_x}};
}

void check_lens_parameters(const Homography& matrix, const std::vector<double>& distortion, LensModel model) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  require(std::all_of(matrix.begin(), matrix.end(), is_finite) && matrix[0] > 0 && matrix[4] > 0 && matrix[3] == 0 &&
              matrix[6] == 0 && matrix[7] == 0 && matrix[8] == 1,
          "camera_matrix is not [[fx, skew, cx], [0, fy, cy], [0, 0, 1]] with finite values and positive fx and fy; "
          "transpose it if cx and cy are in its last row");
  require(std::all_of(distortion.begin(), distortion.end(), is_finite),
          "distortion contains NaN or infinity; all coefficients must be finite");
  require(model <= LensModel::Fisheye, "model has the value ", static_cast<int>(model),
          "; it must be pinhole or fisheye");
  const auto& counts = kPinholeCoefficientCounts;
  require(model == LensModel::Fisheye ? distortion.size() == kFisheyeCoefficientCount
                                      : std::find(counts.begin(), counts.end(), distortion.size()) != counts.end(),
          "distortion has ", distortion.size(),
          " coefficients; pass 0, 4, 5, 8, 12 or 14 for the pinhole model, or 4 for the fisheye model, in OpenCV's "
          "order");
}

}  // namespace

Lens::Lens(const Homography& camera_matrix, const std::vector<double>& distortion, LensModel model)
    : camera_matrix_(camera_matrix), coefficient_count_(static_cast<int>(distortion.size())), model_(model) {
  check_lens_parameters(camera_matrix, distortion, model);
  std::copy(distortion.begin(), distortion.end(), coefficients_.begin());
  sensor_matrix_ = (ProjectiveTransform{camera_matrix} * make_sensor_tilt(coefficients_[12], coefficients_[13])).matrix;
  if (!has_distortion()) return;
  max_radius_ = 0;
  double max_distorted_radius = 0;
  for (int step = 1; step * kRangeStepDegrees <= kMaxRangeDegrees; ++step) {
    const double radius = std::tan(to_radians(step * kRangeStepDegrees));
    const double distorted_radius = radius * compute_radial_factor(square(radius));
    if (!(distorted_radius - max_distorted_radius >= kMinRadialSlope * (radius - max_radius_))) break;
    max_radius_ = radius;
    max_distorted_radius = distorted_radius;
  }
  require(max_radius_ > 0, "distortion folds the image at its principal point (k1 is ", coefficients_[0],
          "); pass the coefficients as OpenCV's calibration returns them");
}

std::vector<double> Lens::distortion() const {
  return {coefficients_.begin(), coefficients_.begin() + coefficient_count_};
}

bool Lens::has_distortion() const { return model_ == LensModel::Fisheye || coefficients_ != decltype(coefficients_){}; }

bool Lens::is_in_range(Point undistorted_pixel) const {
  return length(normalize_pixel(undistorted_pixel)) <= max_radius_;
}

Point Lens::distort(Point undistorted_pixel) const {
  const Point ray = normalize_pixel(undistorted_pixel);
  const double extrapolation = dot(ray, ray) > square(max_radius_) ? length(ray) / max_radius_ : 1;
  const Point p = (1 / extrapolation) * ray;
  const double r2 = dot(p, p);
  Point distorted = compute_radial_factor(r2) * p;
  if (model_ == LensModel::Pinhole) {
    const auto& [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau_x, tau_y] = coefficients_;
    distorted = distorted + Point{2 * p1 * p.x * p.y + p2 * (r2 + 2 * p.x * p.x) + r2 * (s1 + r2 * s2),
                                  p1 * (r2 + 2 * p.y * p.y) + 2 * p2 * p.x * p.y + r2 * (s3 + r2 * s4)};
  }
  return ProjectiveTransform{sensor_matrix_}(extrapolation * distorted);
}

Point Lens::undistort(Point pixel) const {
  // Newton's method, with the step halved whenever it does not reduce the error.
  const double focal_length = camera_matrix_[0];
  Point estimate = pixel;
  Point error = distort(estimate) - pixel;
  double step_fraction = 1;
  for (int i = 0; i < kMaxNewtonIterations && length(error) > kNewtonTolerance * focal_length; ++i) {
    const double delta = kJacobianStep * focal_length;
    const Point dx = distort(estimate + Point{delta, 0}) - pixel - error;
    const Point dy = distort(estimate + Point{0, delta}) - pixel - error;
    const Point next = estimate - (step_fraction * delta / (dx.x * dy.y - dy.x * dx.y)) *
                                      Point{dy.y * error.x - dy.x * error.y, dx.x * error.y - dx.y * error.x};
    const Point next_error = distort(next) - pixel;
    if (length(next_error) < length(error)) {
      estimate = next;
      error = next_error;
      step_fraction = 1;
    } else {
      step_fraction /= 2;
    }
  }
  return estimate;
}

Point LensProjection::operator()(Point point) const { return lens.distort(ProjectiveTransform{homography}(point)); }

double Lens::compute_radial_factor(double squared_radius) const {
  const std::array<double, 14>& k = coefficients_;
  if (model_ == LensModel::Pinhole) {
    const double r2 = squared_radius;
    return (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  }
  const double radius = std::sqrt(squared_radius), theta = std::atan(radius), t2 = square(theta);
  return radius > 0 ? theta / radius * (1 + t2 * (k[0] + t2 * (k[1] + t2 * (k[2] + t2 * k[3])))) : 1;
}

Point Lens::normalize_pixel(Point pixel) const {
  const double y = (pixel.y - camera_matrix_[5]) / camera_matrix_[4];
  return {(pixel.x - camera_matrix_[2] - camera_matrix_[1] * y) / camera_matrix_[0], y};
}

}  // namespace foveate
