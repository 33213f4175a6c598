#pragma once

#include <algorithm>

#include "foveate/geometry.hpp"
#include "foveate/image.hpp"
#include "kernels/array_view.hpp"
#include "util/aligned_buffer.hpp"
#include "util/math.hpp"

namespace foveate {

/// An owning single-channel image with rows padded for the kernels. Without `value`, the pixels are uninitialized.
class FloatImage : public ImageSpan {
 public:
  FloatImage() = default;
  FloatImage(int column_count, int row_count)
      : ImageSpan{nullptr, column_count, row_count, compute_stride(column_count)} {
    buffer_ = AlignedBuffer(static_cast<std::size_t>(stride) * row_count + 2 * kLaneCount);
    data = buffer_.data();
  }
  FloatImage(int column_count, int row_count, float value) : FloatImage(column_count, row_count) {
    std::fill_n(data, stride * row_count, value);
  }

  Box get_box() const { return {0, 0, width, height}; }

 private:
  /// Wide rows take an odd number of cache lines, so that the pixels of one column map to different cache sets.
  static int compute_stride(int column_count) {
    return round_up(column_count, kLaneCount) | (column_count > 4 * kLaneCount ? kLaneCount : 0);
  }

  AlignedBuffer buffer_;
};

inline FloatImage copy_image(const ConstImageSpan& input) {
  FloatImage copy(input.width, input.height);
  for (int y = 0; y < input.height; ++y) std::copy_n(input.get_row(y), input.width, copy.get_row(y));
  return copy;
}

inline Image to_image(const ConstImageSpan& input) {
  Image image{input.width, input.height, 1, {}};
  image.pixels.reserve(static_cast<std::size_t>(input.width) * input.height);
  for (int y = 0; y < input.height; ++y)
    image.pixels.insert(image.pixels.end(), input.get_row(y), input.get_row(y) + input.width);
  return image;
}

}  // namespace foveate
