#pragma once

#include <optional>
#include <vector>

#include "foveate/plane.hpp"
#include "geometry/projective_transform.hpp"

namespace foveate {

/// A mapping from a plane to the pixels of a camera: a homography, followed by the distortion of a lens if there is
/// one.
struct CameraTransform {
  // NOLINTNEXTLINE(google-explicit-constructor)
  CameraTransform(const ProjectiveTransform& to_undistorted = {}, const std::optional<Lens>& camera_lens = std::nullopt)
      : projective(to_undistorted), lens(camera_lens && camera_lens->has_distortion() ? camera_lens : std::nullopt) {}

  Point operator()(Point p) const { return lens ? lens->distort(projective(p)) : projective(p); }
  /// Applies `inner` first, then this transform.
  CameraTransform operator*(const ProjectiveTransform& inner) const { return {projective * inner, lens}; }

  Point undistort(Point pixel) const { return lens ? lens->undistort(pixel) : pixel; }
  Point apply_inverse(Point pixel) const { return projective.inverse()(undistort(pixel)); }
  /// Returns whether `p` is in front of the camera and within the range of the lens.
  bool is_visible(Point p) const {
    return projective.get_homogeneous_w(p) > 0 && (!lens || lens->is_in_range(projective(p)));
  }
  /// Returns the affine transform with the same value and Jacobian at `p`.
  Affine linearize_at(Point p) const;
  /// Returns points along the perimeter of `bounds`, in order: the corners, and with a lens, which bends the sides,
  /// enough points between them to bound the sides' images within a pixel.
  std::vector<Point> sample_perimeter(const Bounds& bounds) const;

  ProjectiveTransform projective;
  std::optional<Lens> lens;  ///< empty if there is no distortion
};

/// Returns the factor by which an object `height` above `plane` appears larger than on it. Throws
/// std::invalid_argument if `height` is not 0 and `plane` has no lens, or `height` is not below the camera.
double compute_magnification(const Plane& plane, double height);

/// Returns the transform from the world point at which a camera ray meets `plane` to the one at which it has `height`:
/// a scaling about the point below the camera. Throws as compute_magnification does.
ProjectiveTransform compute_parallax_correction(const Plane& plane, double height);

}  // namespace foveate
