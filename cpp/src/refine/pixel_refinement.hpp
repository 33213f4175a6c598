#pragma once

#include "refine/pose_state.hpp"
#include "shape/pixel_samples.hpp"
#include "shape/shape_model.hpp"

namespace foveate {

/// Refines `state`, a pose of `shape` in the roi of `image`, by Gauss-Newton steps on the differences between `samples`
/// and the image. Returns the correlation at the result. It stops as soon as that no longer converges toward 1, and
/// returns 0 if over a tenth of the samples lie outside the image or on invalid pixels.
double refine_by_pixels(const PixelSamples& samples, const ShapeModel& shape, const SanitizedImage& image,
                        PoseState& state);

}  // namespace foveate
