// The checks and the variation models of a label. They refer to a lesson by LessonSource::checksum, which unlike its
// view index does not change when another view is removed, and does change when the lesson is replaced.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "foveate/checks.hpp"
#include "kernels/separable_filter.hpp"

namespace foveate {

struct LessonCheck {
  std::string name;
  std::uint32_t lesson_checksum = 0;
  Check check;
};

/// The range of the residuals of a comparison that good samples of one lesson had at each pixel.
struct VariationModel {
  static constexpr float kStepsPerContrast = 50;

  std::uint32_t lesson_checksum = 0;
  std::uint32_t sample_count = 0;
  Box window;                          ///< in lesson coordinates; the range is empty outside it
  std::vector<std::int8_t> low, high;  ///< over all channels, row by row, in units of 1 / kStepsPerContrast
  double color_error = 0;              ///< the largest result of compute_object_color_error, with a margin

  std::size_t get_index(Pixel pixel) const {
    return static_cast<std::size_t>(pixel.y - window.y) * window.width + (pixel.x - window.x);
  }
  /// `pixel` is in lesson coordinates, and the result in fractions of the contrast.
  kernels::ValueRange get_residual_range(Pixel pixel) const {
    if (pixel.x < window.x || pixel.y < window.y || pixel.x - window.x >= window.width ||
        pixel.y - window.y >= window.height)
      return {0, 0};
    const std::size_t index = get_index(pixel);
    return {static_cast<float>(low[index]) / kStepsPerContrast, static_cast<float>(high[index]) / kStepsPerContrast};
  }
};

}  // namespace foveate
