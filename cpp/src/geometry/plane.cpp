#include "foveate/plane.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "geometry/camera_transform.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

// Between the resolutions of the source image and the rectified view, in either direction.
constexpr double kMaxResolutionRatio = 10;
// The world's axes, as the camera matrix reconstructs them, are orthonormal within this. Noise stays far below it.
constexpr double kMaxAxisError = 0.05;

bool is_finite_point(Point p) { return std::isfinite(p.x + p.y); }

void check_point(Point point) {
  require(is_finite_point(point), "point is (", point.x, ", ", point.y, "); pass two finite numbers, (x, y)");
}

void check_visibility(bool is_visible, Point point) {
  require(is_visible, "point (", point.x, ", ", point.y,
          ") is outside the region of the plane that the camera can see; check its units");
}

/// Returns the similarity nearest to the pixel-to-world homography `matrix` at `anchor`, without its translation.
Similarity compute_local_world_similarity(const Homography& matrix, Point anchor) {
  return compute_nearest_similarity(ProjectiveTransform{matrix}.linearize_at(anchor));
}

/// Returns the camera's center for the homography `matrix` from undistorted pixels to the world. The inverse of
/// `matrix` times the camera matrix is proportional to [r1 r2 t] of the camera's pose, so the dot products of its
/// columns give the point of the plane nearest to the camera, and the distance.
std::array<double, 3> compute_camera_position(const Homography& matrix, Point anchor, const Lens& lens) {
  // Coordinates relative to the anchor avoid cancellation for a distant world origin.
  const Point origin = ProjectiveTransform{matrix}(anchor);
  const Homography pose = (ProjectiveTransform::from_translation(-1 * origin) * ProjectiveTransform{matrix} *
                           ProjectiveTransform{lens.camera_matrix()})
                              .inverse()
                              .matrix;
  const auto dot_columns = [&pose](int i, int j) {
    return pose[i] * pose[j] + pose[i + 3] * pose[j + 3] + pose[i + 6] * pose[j + 6];
  };
  const double xx = dot_columns(0, 0), xy = dot_columns(0, 1), yy = dot_columns(1, 1);
  const double axis_error = std::hypot(xx - yy, 2 * xy) / (xx + yy);
  require(axis_error < kMaxAxisError, "the points contradict lens: through it, the world's axes differ in length or ",
          "from a right angle by ", std::round(100 * axis_error),
          " %; check each coordinate, use 4 or more points for a tilted camera, and pass the lens of this camera at "
          "this resolution");
  const Point translation{dot_columns(0, 2), dot_columns(1, 2)};
  const double squared_area = xx * yy - xy * xy;
  const Point nearest =
      (-1 / squared_area) * Point{yy * translation.x - xy * translation.y, xx * translation.y - xy * translation.x};
  const double distance = std::sqrt((dot_columns(2, 2) + dot(nearest, translation)) / std::sqrt(squared_area));
  return {origin.x + nearest.x, origin.y + nearest.y, distance};
}

}  // namespace

Plane::Plane(const Homography& matrix, Point anchor, double pixels_per_unit, const std::optional<Lens>& lens,
             std::optional<ImageSize> image_size, std::vector<Point> pixel_points, std::vector<Point> world_points)
    : matrix_(matrix),
      anchor_(anchor),
      pixels_per_unit_(pixels_per_unit),
      lens_(lens),
      image_size_(image_size),
      pixel_points_(std::move(pixel_points)),
      world_points_(std::move(world_points)) {
  const double image_resolution = 1 / compute_local_world_similarity(matrix, anchor).get_scale();
  require(ProjectiveTransform{matrix}.get_homogeneous_w(anchor) > 0 && std::isfinite(image_resolution) &&
              image_resolution > 0 && is_finite_point(ProjectiveTransform{matrix}(anchor)),
          "matrix is not a valid homography at anchor (", anchor.x, ", ", anchor.y,
          "); create the plane with from_points");
  require(pixels_per_unit * kMaxResolutionRatio >= image_resolution &&
              pixels_per_unit <= kMaxResolutionRatio * image_resolution,
          "pixels_per_unit is ", pixels_per_unit, " and the image has ", image_resolution,
          "; pass a value within a factor of ", kMaxResolutionRatio, " of that, or omit it");
  require(pixel_points_.size() == world_points_.size(), "pixel_points has ", pixel_points_.size(),
          " points and world_points has ", world_points_.size(), "; pass the same number in both");
  if (image_size) {
    require(image_size->width > 0 && image_size->height > 0, "image_size is (", image_size->width, ", ",
            image_size->height, "); pass the positive (width, height) of the camera's images");
  }
  if (lens) compute_camera_position(matrix, anchor, *lens);  // throws if `matrix` contradicts `lens`
}

std::vector<double> Plane::residuals() const {
  std::vector<double> distances(pixel_points_.size());
  std::transform(pixel_points_.begin(), pixel_points_.end(), world_points_.begin(), distances.begin(),
                 [this](Point pixel, Point world) { return length(to_world(pixel) - world); });
  return distances;
}

Point Plane::to_world(Point pixel, double height) const {
  check_point(pixel);
  const ProjectiveTransform transform = compute_parallax_correction(*this, height) * ProjectiveTransform{matrix_};
  const Point undistorted = lens_ ? lens_->undistort(pixel) : pixel;
  check_visibility(transform.get_homogeneous_w(undistorted) > 0 && (!lens_ || lens_->is_in_range(undistorted)), pixel);
  return transform(undistorted);
}

Point Plane::to_pixels(Point world, double height) const {
  check_point(world);
  const CameraTransform transform((compute_parallax_correction(*this, height) * ProjectiveTransform{matrix_}).inverse(),
                                  lens_);
  check_visibility(transform.is_visible(world), world);
  return transform(world);
}

double Plane::to_world_angle(double angle) const {
  require(std::isfinite(angle), "angle is ", angle, "; pass a finite number of degrees");
  const Point axis =
      (compute_local_world_similarity(matrix_, anchor_) * Similarity::from_rotation(angle)).transform_vector({1, 0});
  return Similarity{axis.x, -axis.y, {}}.get_angle();
}

std::array<double, 3> Plane::camera_position() const {
  require(lens_.has_value(), "plane has no lens, so the camera's position is unknown; pass lens to from_points");
  return compute_camera_position(matrix_, anchor_, *lens_);
}

Plane Plane::offset_by(double height) const {
  const ProjectiveTransform correction = compute_parallax_correction(*this, height);
  std::vector<Point> world_points = world_points_;
  std::transform(world_points.begin(), world_points.end(), world_points.begin(), correction);
  const Homography matrix = (correction * ProjectiveTransform{matrix_}).matrix;
  return {matrix, anchor_, pixels_per_unit_, lens_, image_size_, pixel_points_, std::move(world_points)};
}

Homography Plane::from_above() const {
  Similarity world_to_rectified = compute_local_world_similarity(matrix_, anchor_).inverse();
  world_to_rectified = Similarity::from_scale(pixels_per_unit_ / world_to_rectified.get_scale()) * world_to_rectified;
  world_to_rectified.translation = anchor_ - world_to_rectified.transform_vector(ProjectiveTransform{matrix_}(anchor_));
  return (ProjectiveTransform::from_similarity(world_to_rectified) * ProjectiveTransform{matrix_}).matrix;
}

}  // namespace foveate
