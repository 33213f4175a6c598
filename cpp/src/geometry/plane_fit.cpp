// Plane::from_points, and its tests for points that contradict each other.
#include <algorithm>
#include <cmath>
#include <string>

#include "foveate/plane.hpp"
#include "geometry/homography_fit.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

constexpr std::size_t kMinPointCount = 3;
constexpr std::size_t kMaxExactPointCount = 4;  // this many points always fit a homography exactly
// By default, a point's standardized residual may reach the larger of these: a fraction of the points' mean distance
// from their centroid, and a number of pixels. Points marked by hand, and slight lens distortion, stay below it.
constexpr double kMaxResidualRadiusFraction = 0.01;
constexpr double kMaxResidualPixels = 3;
// A smaller one is an outlier if it exceeds kMinOutlierPixels, and Gaussian noise like that of the other points would
// produce it with a probability below kOutlierSignificance.
constexpr double kMinOutlierPixels = 1;
constexpr double kOutlierSignificance = 1e-3;

std::string format_point(Point point) { return concatenate_message("(", point.x, ", ", point.y, ")"); }

void check_points(const std::vector<Point>& points, const char* parameter_name) {
  require(std::all_of(points.begin(), points.end(), [](Point p) { return std::isfinite(p.x + p.y); }), parameter_name,
          " contains NaN or infinity; all coordinates must be finite");
  require(compute_mean_radius(points) > 0, parameter_name, " contains only the same point, ", format_point(points[0]),
          "; pass points that span an area");
}

/// Returns whether `worst` passes the default test. `pixel_size` and `mean_radius` are in world units.
bool is_plausible_noise(const WorstCorrespondence& worst, std::size_t point_count, double pixel_size,
                        double mean_radius) {
  const double standardized_residual = std::sqrt(worst.sum_of_squares - worst.remaining_sum_of_squares);
  if (standardized_residual <= kMinOutlierPixels * pixel_size) return true;
  // The tail of the F distribution with 2 and 2 * (point_count - 5) degrees of freedom, for any one of the points.
  const auto count = static_cast<double>(point_count);
  const double probability =
      count * std::pow(worst.remaining_sum_of_squares / worst.sum_of_squares, count - 1 - kMaxExactPointCount);
  return probability >= kOutlierSignificance &&
         standardized_residual <= std::max(kMaxResidualRadiusFraction * mean_radius, kMaxResidualPixels * pixel_size);
}

/// Names the correspondence at `index` and its world position by the others. With 5, any one could be the wrong one.
std::string describe_outlier(const std::vector<Point>& pixels, std::vector<Point> undistorted_pixels,
                             std::vector<Point> world, std::size_t index) {
  const Point undistorted_pixel = undistorted_pixels[index], world_point = world[index];
  undistorted_pixels.erase(undistorted_pixels.begin() + static_cast<std::ptrdiff_t>(index));
  world.erase(world.begin() + static_cast<std::ptrdiff_t>(index));
  const std::optional<ProjectiveTransform> transform = fit_homography(undistorted_pixels, world);
  if (!transform || world.size() <= kMaxExactPointCount) return "";
  return concatenate_message(": pixel ", format_point(pixels[index]), " is given as world ", format_point(world_point),
                             ", but the other points map it to ", format_point((*transform)(undistorted_pixel)));
}

}  // namespace

Plane Plane::from_points(const std::vector<Point>& pixels, const std::vector<Point>& world,
                         std::optional<double> pixels_per_unit, const std::optional<Lens>& lens,
                         std::optional<ImageSize> image_size, std::optional<double> max_residual) {
  require(pixels.size() == world.size() && pixels.size() >= kMinPointCount, "pixels has ", pixels.size(),
          " points and world has ", world.size(), "; pass three or more, the same number in both");
  require(!max_residual || *max_residual > 0, "max_residual is ", max_residual.value_or(0),
          "; pass a distance above 0, in world units");
  check_points(pixels, "pixels");
  check_points(world, "world");
  std::vector<Point> undistorted_pixels = pixels;
  for (std::size_t i = 0; lens && i < pixels.size(); ++i) {
    undistorted_pixels[i] = lens->undistort(pixels[i]);
    require(lens->is_in_range(undistorted_pixels[i]), "pixels contains ", format_point(pixels[i]),
            ", where the distortion model of lens is not invertible; check the point, or calibrate the lens with "
            "images that cover it");
  }
  const std::optional<ProjectiveTransform> transform = fit_homography(undistorted_pixels, world);
  require(transform.has_value(),
          "pixels and world do not determine a homography, because too many points lie on one line or are out of "
          "order; pass points that span an area, in the same order in both");

  const Point anchor = compute_centroid(undistorted_pixels);
  const double pixel_size = compute_nearest_similarity(transform->linearize_at(anchor)).get_scale();
  double largest_residual = 0;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const bool is_in_front = transform->get_homogeneous_w(undistorted_pixels[i]) > 0;
    largest_residual =
        std::max(largest_residual, is_in_front ? length((*transform)(undistorted_pixels[i]) - world[i]) : HUGE_VAL);
  }
  bool is_consistent = largest_residual < max_residual.value_or(HUGE_VAL);
  WorstCorrespondence worst;
  if (pixels.size() > kMaxExactPointCount) {
    worst = find_worst_correspondence(undistorted_pixels, world);
    is_consistent &= max_residual || is_plausible_noise(worst, pixels.size(), pixel_size, compute_mean_radius(world));
  }
  if (!is_consistent) {
    throw_invalid_argument(
        "pixels and world are not consistent with one homography",
        describe_outlier(pixels, undistorted_pixels, world, worst.index),
        "; list the same points in the same order in both, and check each coordinate",
        std::isfinite(largest_residual)
            ? concatenate_message(". If they are right, ", lens ? "" : "calibrate the lens, or ",
                                  "pass a max_residual above the largest residual, ", largest_residual)
            : "");
  }
  return {transform->matrix, anchor, pixels_per_unit.value_or(1 / pixel_size), lens, image_size, pixels, world};
}

}  // namespace foveate
