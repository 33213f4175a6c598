#pragma once

#include <optional>
#include <vector>

#include "foveate/geometry.hpp"
#include "foveate/lens.hpp"

namespace foveate {

struct ImageSize {
  int width = 0;
  int height = 0;
};

/// The calibration of one camera to the world plane on which the objects lie. It converts between pixels and world
/// coordinates, and lets a search run in the rectified view: the image of an ideal camera perpendicular to the plane.
class Plane {
 public:
  /// Fits an affine transform to 3 correspondences, or a homography to 4 or more by least squares. `world` may be left-
  /// or right-handed. `pixels_per_unit` is the resolution of the rectified view, to which Match::scale refers; it
  /// defaults to the image's resolution at the centroid of `pixels`. With `image_size`, an image of any other size is
  /// rejected.
  ///
  /// Throws std::invalid_argument if the points are degenerate, contradict `lens`, or disagree with each other: by more
  /// than `max_residual` world units if that is set, and otherwise by the default test of docs/calibration.md.
  static Plane from_points(const std::vector<Point>& pixels, const std::vector<Point>& world,
                           std::optional<double> pixels_per_unit = std::nullopt,
                           const std::optional<Lens>& lens = std::nullopt,
                           std::optional<ImageSize> image_size = std::nullopt,
                           std::optional<double> max_residual = std::nullopt);

  /// Restores a plane from the values of the accessors of the same names, which are its entire state. Throws
  /// std::invalid_argument if they are degenerate.
  Plane(const Homography& matrix, Point anchor, double pixels_per_unit, const std::optional<Lens>& lens = std::nullopt,
        std::optional<ImageSize> image_size = std::nullopt, std::vector<Point> pixel_points = {},
        std::vector<Point> world_points = {});

  /// Returns the homography from pixels to world coordinates. With a lens, it takes undistorted pixels.
  const Homography& matrix() const { return matrix_; }
  /// Returns the (undistorted) pixel at which the rectification neither translates nor rotates the image.
  Point anchor() const { return anchor_; }
  double pixels_per_unit() const { return pixels_per_unit_; }
  const std::optional<Lens>& lens() const { return lens_; }
  std::optional<ImageSize> image_size() const { return image_size_; }
  /// These two return the arguments `pixels` and `world` of from_points.
  const std::vector<Point>& pixel_points() const { return pixel_points_; }
  const std::vector<Point>& world_points() const { return world_points_; }
  /// Returns the distance of each world point from to_world of its pixel point, in world units.
  std::vector<double> residuals() const;

  /// `height` is the point's distance from the plane toward the camera, in world units; unless it is 0, it needs a
  /// lens. Both conversions throw std::invalid_argument for a point beyond the horizon, behind the camera, or outside
  /// the range of the lens.
  Point to_world(Point pixel, double height = 0) const;
  Point to_pixels(Point world, double height = 0) const;
  /// Converts the `angle` of a match found with this plane to the direction of the lesson's x axis in the world, in
  /// degrees from the world x axis toward the world y axis.
  double to_world_angle(double angle) const;

  /// Returns the world coordinates (x, y, height) of the camera's center. Throws std::invalid_argument without a lens.
  std::array<double, 3> camera_position() const;
  /// Returns the calibration of the parallel plane at `height`, with the same world x and y and `pixels_per_unit`.
  Plane offset_by(double height) const;

  /// Returns the homography from (undistorted) image pixels to pixels of the rectified view.
  Homography from_above() const;

 private:
  Homography matrix_;
  Point anchor_;
  double pixels_per_unit_;
  std::optional<Lens> lens_;
  std::optional<ImageSize> image_size_;
  std::vector<Point> pixel_points_;
  std::vector<Point> world_points_;
};

}  // namespace foveate
