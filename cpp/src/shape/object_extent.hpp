// Locates the object in a lesson image by its strong edges.
#pragma once

#include "geometry/projective_transform.hpp"
#include "image/scale_space_image.hpp"

namespace foveate {

/// In the pixels of the lesson image.
struct ObjectExtent {
  Bounds bounds;
  Point center;  ///< the centroid of the edges
  float radius = 0;
  float elongation = 1;   ///< the ratio of the edges' standard deviations along their principal axes
  float noise_sigma = 0;  ///< the standard deviation of the noise of one pixel
};

/// Returns the extent of the strong edges of `intensity`, without specks. `valid_mask` may be empty. Throws
/// std::invalid_argument if there are no edges above the noise level.
ObjectExtent locate_object(const ScaleSpaceImage& intensity, const ConstImageSpan& valid_mask);

/// Returns the pixel box of `extent.bounds` expanded by `margin`. It is not clipped to the image.
Box expand_object_extent(const ObjectExtent& extent, double margin);

Box intersect_patch_boxes(const Box& a, const Box& b);

/// Returns the standard deviation of the per-pixel gradient of unit-variance noise after a blur of `sigma` pixels.
inline float compute_gradient_noise(float sigma) { return 0.2F / square(sigma); }

}  // namespace foveate
