#include "image/alpha_compositing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "image/gaussian_filter.hpp"
#include "image/scale_space_image.hpp"
#include "kernels/separable_filter.hpp"
#include "util/deadline.hpp"

namespace foveate {
namespace {

constexpr float kWhiteIntensity = 255;
// An alpha channel with no value below this fraction of its maximum counts as opaque: image editors leave such values
// along the border and between layers.
constexpr double kMinOpaqueAlphaFraction = 0.75;
// A fraction of the foreground's value range, chosen so that the contour is among the object's strong edges.
constexpr float kBackgroundContrastRatio = 0.7F;
constexpr float kMinBackgroundContrast = 64;  // applies to a uniform foreground

bool is_foreground_bright(const ConstImageSpan& gray, const ConstImageSpan& alpha) {
  double excess = 0;
  for (int y = 0; y < gray.height; ++y) {
    for (int x = 0; x < gray.width; ++x) excess += alpha.at(x, y) * (gray.at(x, y) - kWhiteIntensity / 2);
  }
  return excess >= 0;
}

}  // namespace

bool is_alpha_significant(const Range& range) {
  return range.low < range.high && range.low < kMinOpaqueAlphaFraction * range.high;
}

FloatImage read_alpha(const ImageView& image, const char* parameter_name) {
  if (!has_alpha(image)) return {};
  FloatImage alpha = read_validated_gray(get_channel(image, image.channels - 1), parameter_name);
  const kernels::ValueRange range = kernels::compute_value_range(alpha);
  if (!is_alpha_significant({range.low, range.high})) return {};
  for (int y = 0; y < alpha.height; ++y) {
    check_cancellation_at_row(y);
    for (int x = 0; x < alpha.width; ++x) alpha.at(x, y) = (alpha.at(x, y) - range.low) / (range.high - range.low);
  }
  return alpha;
}

FloatImage composite_on_background(const ConstImageSpan& gray, const ConstImageSpan& alpha, float background_sign) {
  FloatImage composite = copy_image(gray);
  kernels::ValueRange range = kernels::compute_value_range(composite);
  if (range.low < range.high) {
    inpaint_invalid_pixels(composite, alpha);
    range = kernels::compute_value_range(composite);
  }
  const float contrast =
      background_sign * std::max(kBackgroundContrastRatio * (range.high - range.low), kMinBackgroundContrast);
  for (int y = 0; y < composite.height; ++y) {
    check_cancellation_at_row(y);
    for (int x = 0; x < composite.width; ++x) composite.at(x, y) += contrast * (1 - alpha.at(x, y));
  }
  return composite;
}

float choose_background_sign(const ConstImageSpan& gray, const ConstImageSpan& alpha) {
  constexpr float kBorderSigma = 1.5F;             // in pixels
  constexpr double kMinRelativeDifference = 0.15;  // of the object's range of intensities
  const FloatImage blurred_alpha = blur_image(alpha, kBorderSigma);
  double border_weight = 1e-9, border_sum = 0, weight = 1e-9, sum = 0;
  float min_intensity = HUGE_VALF, max_intensity = -HUGE_VALF;
  for (int y = 0; y < gray.height; ++y) {
    for (int x = 0; x < gray.width; ++x) {
      if (alpha.at(x, y) < 0.5F) continue;
      const float intensity = gray.at(x, y);
      border_weight += 1 - blurred_alpha.at(x, y);
      border_sum += (1 - blurred_alpha.at(x, y)) * intensity;
      weight += 1;
      sum += intensity;
      min_intensity = std::min(min_intensity, intensity);
      max_intensity = std::max(max_intensity, intensity);
    }
  }
  const double difference = sum / weight - border_sum / border_weight;
  return difference > kMinRelativeDifference * (max_intensity - min_intensity) + kMinBackgroundContrast * 1e-3 ? 1 : -1;
}

FloatImage read_composited_intensity(const ImageView& image, const IntensityNormalization& normalization,
                                     const ChannelWeights& weights) {
  FloatImage intensity = read_intensity(image, normalization, weights);
  const FloatImage alpha = read_alpha(image, "image");
  return alpha.data == nullptr ? std::move(intensity) : composite_on_background(intensity, alpha, -1);
}

Image flatten_alpha(const ImageView& image, const char* parameter_name) {
  check_image(image, parameter_name);
  IntensityNormalization normalization = compute_normalization(image, parameter_name);
  // A silhouette with one constant value has an empty value range, so normalize the range [0, value] instead.
  if (normalization.offset > 0 && kernels::compute_value_range(read_intensity(image, normalization)).high == 0)
    normalization = {0, kWhiteIntensity / normalization.offset};
  const FloatImage alpha = read_alpha(image, parameter_name);
  const bool is_masked = alpha.data != nullptr;
  const float background =
      is_masked && is_foreground_bright(read_intensity(image, normalization), alpha) ? 0 : kWhiteIntensity;
  Image output = make_zero_image(image.width, image.height, has_color(image) ? 3 : 1);
  for (int c = 0; c < output.channels; ++c) {
    const FloatImage values = read_intensity(get_channel(image, c), normalization);
    for (int y = 0; is_masked && y < values.height; ++y) {
      for (int x = 0; x < values.width; ++x)
        values.at(x, y) = background + (values.at(x, y) - background) * alpha.at(x, y);
    }
    set_channel(output, c, values, normalization);
  }
  return output;
}

}  // namespace foveate
