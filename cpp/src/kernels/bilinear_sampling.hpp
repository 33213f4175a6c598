#pragma once

#include "foveate/geometry.hpp"
#include "kernels/array_view.hpp"

namespace foveate::kernels {

/// A single-precision affine transform: x' = xx * x + xy * y + x0 and y' = yx * x + yy * y + y0.
struct AffineTransform {
  float xx = 1, xy = 0, x0 = 0;
  float yx = 0, yy = 1, y0 = 0;
};

// The next three functions interpolate bilinearly and replicate the border of `input`, which has at least 2x2 pixels.

/// output[i] = input(transform(x[i], y[i])). The three arrays are padded to a multiple of kLaneCount.
void sample_points(const ConstImageSpan& input, const AffineTransform& transform, const float* x, const float* y,
                   int count, float* output);
/// output(x, y) = input(transform(x, y))
void warp_affine(const ConstImageSpan& input, const AffineTransform& transform, const ImageSpan& output);
void warp_perspective(const ConstImageSpan& input, const Homography& transform, const ImageSpan& output);

/// output(x, y) = 1 where transform(x, y) has a positive homogeneous w and lies on a pixel of a `width` x `height`
/// image, and 0 elsewhere.
void compute_valid_mask(int width, int height, const Homography& transform, const ImageSpan& output);

}  // namespace foveate::kernels
