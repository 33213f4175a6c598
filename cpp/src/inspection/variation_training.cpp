#include "inspection/variation_training.hpp"

#include <algorithm>
#include <cmath>

#include "inspection/color_mismatch.hpp"

namespace foveate {
namespace {

/// A few samples underestimate the range of the variation, so their residuals are multiplied by this.
constexpr float kVariationMargin = 1.2F;

std::int8_t quantize_residual(float residual) {
  return static_cast<std::int8_t>(
      std::lrint(std::clamp(residual * VariationModel::kStepsPerContrast, -127.0F, 127.0F)));
}

VariationModel make_zero_variation(std::uint32_t lesson_checksum, const Box& window) {
  const std::vector<std::int8_t> zeros(static_cast<std::size_t>(window.width) * window.height);
  return {lesson_checksum, 0, window, zeros, zeros, 0};
}

/// Widens the range of `variation` at `pixel`, in lesson coordinates, to include `low` and `high`.
void widen_variation(VariationModel& variation, Pixel pixel, std::int8_t low, std::int8_t high) {
  const std::size_t index = variation.get_index(pixel);
  variation.low[index] = std::min(variation.low[index], low);
  variation.high[index] = std::max(variation.high[index], high);
}

}  // namespace

VariationModel measure_variation(const AlignedPair& pair) {
  const Box& window = pair.region.get_window();
  VariationModel variation = make_zero_variation(pair.model->source.checksum, window);
  variation.sample_count = 1;
  variation.color_error = kVariationMargin * compute_object_color_error(pair);
  const float gain = kVariationMargin / pair.contrast;
  for (int y = 0; y < window.height; ++y) {
    for (int x = 0; x < window.width; ++x) {
      float low = 0, high = 0;
      for (const ComparedChannel& channel : pair.channels) {
        low = std::min(low, channel.get_residual({x, y}));
        high = std::max(high, channel.get_residual({x, y}));
      }
      const std::int8_t quantized_low = quantize_residual(gain * low), quantized_high = quantize_residual(gain * high);
      if (quantized_low == quantized_high || !pair.region.is_inspected({x, y})) continue;
      for (int row = std::max(y - 1, 0); row <= std::min(y + 1, window.height - 1); ++row) {
        for (int column = std::max(x - 1, 0); column <= std::min(x + 1, window.width - 1); ++column)
          widen_variation(variation, {window.x + column, window.y + row}, quantized_low, quantized_high);
      }
    }
  }
  return variation;
}

VariationModel merge_variations(const VariationModel& a, const VariationModel& b) {
  const int left = std::min(a.window.x, b.window.x), top = std::min(a.window.y, b.window.y);
  VariationModel merged = make_zero_variation(
      a.lesson_checksum, {left, top, std::max(a.window.x + a.window.width, b.window.x + b.window.width) - left,
                          std::max(a.window.y + a.window.height, b.window.y + b.window.height) - top});
  merged.sample_count = a.sample_count + b.sample_count;
  merged.color_error = std::max(a.color_error, b.color_error);
  for (const VariationModel* part : {&a, &b}) {
    const Box& window = part->window;
    std::size_t index = 0;
    for (int y = window.y; y < window.y + window.height; ++y) {
      for (int x = window.x; x < window.x + window.width; ++x, ++index)
        widen_variation(merged, {x, y}, part->low[index], part->high[index]);
    }
  }
  return merged;
}

}  // namespace foveate
