#include "image/hot_pixels.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/separable_filter.hpp"

namespace foveate {

void remove_hot_pixels(const ImageSpan& image) {
  if (std::min(image.width, image.height) < 3) return;
  const FloatImage clamped(image.width, image.height);
  for (int y = 0; y < image.height; ++y) {
    // The border is reflected, so that no pixel is its own neighbor.
    const float* above = image.get_row(y > 0 ? y - 1 : 1);
    const float* row = image.get_row(y);
    const float* below = image.get_row(y + 1 < image.height ? y + 1 : y - 1);
    const auto clamp_to_neighbors = [=](int left, int x, int right) {
      const auto reduce_neighbors = [&](auto combine) {
        return combine(combine(combine(above[left], above[x]), combine(above[right], row[left])),
                       combine(combine(below[left], below[x]), combine(below[right], row[right])));
      };
      return std::min(std::max(row[x], reduce_neighbors([](float a, float b) { return std::min(a, b); })),
                      reduce_neighbors([](float a, float b) { return std::max(a, b); }));
    };
    float* output = clamped.get_row(y);
    const int last = image.width - 1;
    output[0] = clamp_to_neighbors(1, 0, 1);
    for (int x = 1; x < last; ++x) output[x] = clamp_to_neighbors(x - 1, x, x + 1);
    output[last] = clamp_to_neighbors(last - 1, last, last - 1);
  }
  const kernels::ValueRange range = kernels::compute_value_range(clamped);
  const float max_difference = range.high - range.low;
  for (int y = 0; max_difference > 0 && y < image.height; ++y) {
    std::transform(image.get_row(y), image.get_row(y) + image.width, clamped.get_row(y), image.get_row(y),
                   [=](float value, float bound) { return std::abs(value - bound) > max_difference ? bound : value; });
  }
}

}  // namespace foveate
