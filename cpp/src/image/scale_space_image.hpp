#pragma once

#include "image/float_image.hpp"

namespace foveate {

/// A single-channel image with its sample spacing and Gaussian blur, both in pixels of the source image. Resampling
/// keeps the position of pixel (0, 0).
struct ScaleSpaceImage {
  FloatImage image;
  float pixel_spacing = 1;
  float blur_sigma = 0;
};

/// Blurs `input` to `blur_sigma` if it is sharper, and resamples it by powers of 2 to at most `max_pixel_spacing`.
ScaleSpaceImage blur_and_resample(const ScaleSpaceImage& input, float blur_sigma, float max_pixel_spacing);

/// Replaces the pixels of `image` where `valid_mask` is 0 with a smooth extrapolation of those where it is 1.
void inpaint_invalid_pixels(const ImageSpan& image, const ConstImageSpan& valid_mask);

}  // namespace foveate
