#include "inspection/color_mismatch.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "util/quantile.hpp"

namespace foveate {
namespace {

constexpr float kMinColorInteriorFraction = 0.6F;  // of the contrast; nearer the contour, the background is mixed in
constexpr float kMaxSaturationRatio = 1.4F;        // by which a tone curve may scale the chroma
constexpr float kColorErrorBrightnessFraction = 0.5F;
constexpr double kObjectColorErrorQuantile = 0.75;

Eigen::Array3f extract_chroma(const Eigen::Array3f& color) { return color - color.mean(); }

/// Returns the largest difference of a channel between `actual` and the nearest multiple of `expected` whose factor is
/// within `factors`.
float compute_chroma_distance(const Eigen::Array3f& actual, const Eigen::Array3f& expected,
                              kernels::ValueRange factors) {
  const float factor = (actual * expected).sum() / std::max(expected.square().sum(), 1e-6F);
  return (actual - std::clamp(factor, factors.low, factors.high) * expected).abs().maxCoeff();
}

bool has_comparable_color(const AlignedPair& pair) { return pair.channels.size() == 3 && !pair.model->source.drawing; }

bool is_color_interior(const AlignedPair& pair, Pixel pixel) {
  const FloatImage& premultiplied = pair.channels[0].lesson[1];
  return premultiplied.data != nullptr
             ? pair.channels[0].lesson[0].at(pixel.x, pixel.y) > kMinColorInteriorFraction
             : pair.compute_predicted_foreground(pixel) > kMinColorInteriorFraction * pair.contrast;
}

}  // namespace

float compute_color_error(const AlignedPair& pair, Pixel pixel) {
  if (!has_comparable_color(pair) || !is_color_interior(pair, pixel)) return 0;
  const bool is_alpha_masked = pair.channels[0].lesson[1].data != nullptr;
  Eigen::Array3f taught, taught_background, fitted, fitted_background;
  for (int c = 0; c < 3; ++c) {
    const ComparedChannel& channel = pair.channels[c];
    taught[c] = channel.lesson[is_alpha_masked ? 1 : 0].at(pixel.x, pixel.y);
    taught_background[c] = channel.basis.first_offset + channel.first_background / channel.basis.first_gain;
    fitted_background[c] = channel.predict_background(pixel);
    fitted[c] = channel.predicted.at(pixel.x, pixel.y);
    if (is_alpha_masked) fitted[c] -= (1 - channel.lesson[0].at(pixel.x, pixel.y)) * fitted_background[c];
  }
  // The chroma scales with the brightness under another exposure, and with the contrast under another black level.
  const float brightness_ratio = fitted.mean() / std::max(taught.mean(), 1e-3F * taught.abs().maxCoeff() + 1e-6F);
  float contrast_ratio = brightness_ratio;
  if (!is_alpha_masked) {
    contrast_ratio = pair.contrast * pair.channels[0].basis.first_gain;
    const Eigen::Array3f taught_step = taught - taught_background, fitted_step = fitted - fitted_background;
    // In a negative, every channel of the step from the background is reversed.
    if ((taught_step * fitted_step <= 0).all()) contrast_ratio = -contrast_ratio;
  }
  const auto [low, high] = std::minmax(brightness_ratio, contrast_ratio);
  const kernels::ValueRange factors{std::min(low / kMaxSaturationRatio, low * kMaxSaturationRatio),
                                    std::max(high * kMaxSaturationRatio, high / kMaxSaturationRatio)};
  // The absolute color is preserved on another background, and the relative one under tinted light.
  float error = compute_chroma_distance(extract_chroma(fitted), extract_chroma(taught), factors);
  if (!is_alpha_masked) {
    error = std::min(error, compute_chroma_distance(extract_chroma(fitted - fitted_background),
                                                    extract_chroma(taught - taught_background), factors));
  }
  return error / std::max(pair.contrast, kColorErrorBrightnessFraction * fitted.mean());
}

float compute_object_color_error(const AlignedPair& pair) {
  std::vector<float> errors;
  for (const Pixel pixel : pair.samples) {
    if (has_comparable_color(pair) && is_color_interior(pair, pixel))
      errors.push_back(compute_color_error(pair, pixel));
  }
  return errors.empty() ? 0 : compute_quantile(errors, kObjectColorErrorQuantile);
}

}  // namespace foveate
