#include "image/scale_space_image.hpp"

#include <algorithm>
#include <cmath>

#include "image/gaussian_filter.hpp"
#include "util/deadline.hpp"

namespace foveate {
namespace {

constexpr float kAntialiasingSigma = 0.7F;        // in pixels of the downsampled image
constexpr float kSpacingRoundingFactor = 1.001F;  // tolerates rounding error in a spacing that should be a power of 2

/// Push-pull interpolation. `image` holds value * weight on entry and values on return; the lower `weight` is around a
/// pixel, the coarser the level that its value comes from.
void interpolate_push_pull(const ImageSpan& image, const ConstImageSpan& weight) {
  constexpr float kSufficientWeight = 0.5F;  // the weight on a straight boundary of the valid region
  static const kernels::FilterKernel kernel = make_gaussian_kernel(1.0F);
  if (std::max(image.width, image.height) == 1) {
    image.at(0, 0) /= std::max(weight.at(0, 0), 1e-30F);
    return;
  }
  const FloatImage coarse = downsample_image(image, kernel);
  interpolate_push_pull(coarse, downsample_image(weight, kernel));
  const FloatImage upsampled = upsample_image(coarse);
  for (int y = 0; y < image.height; ++y) {
    check_cancellation_at_row(y);
    const float* coarse_values = upsampled.get_row(std::min(y, upsampled.height - 1));
    const float* weights = weight.get_row(y);
    float* values = image.get_row(y);
    const auto blend_pixel = [&](int x, float coarse_value) {
      const float missing_weight = std::max(kSufficientWeight - weights[x], 0.0F);
      values[x] = (values[x] + missing_weight * coarse_value) / (weights[x] + missing_weight);
    };
    for (int x = 0; x < upsampled.width; ++x) blend_pixel(x, coarse_values[x]);
    if (upsampled.width < image.width) blend_pixel(upsampled.width, coarse_values[upsampled.width - 1]);
  }
}

}  // namespace

ScaleSpaceImage blur_and_resample(const ScaleSpaceImage& input, float blur_sigma, float max_pixel_spacing) {
  max_pixel_spacing *= kSpacingRoundingFactor;
  ScaleSpaceImage output{{}, input.pixel_spacing, input.blur_sigma};
  const auto get_current = [&] {
    return output.image.data != nullptr ? ConstImageSpan(output.image) : ConstImageSpan(input.image);
  };
  while (output.pixel_spacing > max_pixel_spacing) {
    output = {upsample_image(get_current()), output.pixel_spacing / 2,
              std::sqrt(square(output.blur_sigma) + kUpsamplingVariance * square(output.pixel_spacing))};
  }
  while (2 * output.pixel_spacing <= max_pixel_spacing && std::min(get_current().width, get_current().height) > 2) {
    const bool is_last_octave = 4 * output.pixel_spacing > max_pixel_spacing;
    const float target_sigma =
        std::min(blur_sigma, (is_last_octave ? kMaxKernelSigma : 2 * kAntialiasingSigma) * output.pixel_spacing);
    output = {downsample_image(get_current(),
                               make_gaussian_kernel(compute_incremental_sigma(output.blur_sigma, target_sigma) /
                                                    output.pixel_spacing)),
              2 * output.pixel_spacing, std::max(output.blur_sigma, target_sigma)};
  }
  if (output.blur_sigma < blur_sigma || output.image.data == nullptr) {
    output = {
        blur_image(get_current(), compute_incremental_sigma(output.blur_sigma, blur_sigma) / output.pixel_spacing),
        output.pixel_spacing, std::max(output.blur_sigma, blur_sigma)};
  }
  return output;
}

void inpaint_invalid_pixels(const ImageSpan& image, const ConstImageSpan& valid_mask) {
  for (int y = 0; y < image.height; ++y) {
    check_cancellation_at_row(y);
    float* row = image.get_row(y);
    const float* weights = valid_mask.get_row(y);
    for (int x = 0; x < image.width; ++x) row[x] *= weights[x];
  }
  interpolate_push_pull(image, valid_mask);
}

}  // namespace foveate
