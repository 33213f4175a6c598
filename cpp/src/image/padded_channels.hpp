#pragma once

#include <cstdint>

#include "image/pixel_conversion.hpp"
#include "util/aligned_buffer.hpp"
#include "util/thread_pool.hpp"

namespace foveate {

/// The border around the source of a warp. It continues the image smoothly, so that the image's edge does not appear in
/// the output: each ring is the image's outermost pixels, blurred in proportion to the distance that it stands for.
/// The first `linear_width` rings are 1 pixel apart, and a few more stand for all larger distances.
struct Padding {
  static constexpr int kCompressedWidth = 8;
  int linear_width = 0;

  int get_width() const { return linear_width + kCompressedWidth; }
  /// Maps a coordinate of an image with `size` pixels along that axis, however far outside, into the padded image.
  float to_padded_coordinate(float coordinate, int size) const {
    const auto linear = static_cast<float>(linear_width);
    const float clamped = std::min(std::max(coordinate, -linear), static_cast<float>(size - 1) + linear);
    const float excess = coordinate - clamped;
    return static_cast<float>(get_width()) + clamped + kCompressedWidth * excess / (std::abs(excess) + kHalfDistance);
  }
  /// Returns the distance from the image, in pixels, that ring `index` stands for. Ring 0 is the image's own.
  float get_ring_distance(int index) const {
    const auto compressed = static_cast<float>(std::max(index - linear_width, 0));
    return static_cast<float>(std::min(index, linear_width)) +
           kHalfDistance * compressed / (kCompressedWidth + 0.5F - compressed);
  }

 private:
  static constexpr float kHalfDistance = 64;  // beyond the linear rings, of the middle compressed ring
};

/// An owning image of bytes or floats in planar layout, with `margin` pixels around each channel. It has the alignment
/// and the slack that the kernels need. The pixels are uninitialized.
class PaddedChannels {
 public:
  PaddedChannels() = default;
  PaddedChannels(PixelType type, int width, int height, int channel_count, int margin = 0);

  /// Returns the pixels without the margin.
  const ImageView& get_view() const { return view_; }
  /// Returns one channel with its margin. `T` is the type of the pixels.
  template <class T>
  ArrayView2D<T> get_channel(int index) const {
    const std::ptrdiff_t stride = view_.row_stride / view_.pixel_stride;
    return {reinterpret_cast<T*>(buffer_.data()) + index * (view_.channel_stride / view_.pixel_stride),
            view_.width + 2 * margin_, view_.height + 2 * margin_, stride};
  }

  /// Calls `visitor` with a zero of the type of the pixels.
  template <class Visitor>
  void dispatch_by_type(const Visitor& visitor) const {
    view_.type == PixelType::UInt8 ? visitor(std::uint8_t{}) : visitor(float{});
  }

  /// Copies `image`, which has this size and channel count, in RGB order. Bytes need a UInt8 image, and only floats are
  /// normalized.
  void copy_pixels(const ImageView& image, const std::array<IntensityNormalization, 4>& normalizations,
                   ThreadPool& thread_pool);
  /// Copies `rows`, which have this width, to channel `index` from `first_row` on.
  void copy_float_rows(const ConstImageSpan& rows, int index, int first_row);
  /// Fills the margin, which is that of `padding`.
  void fill_margin(const Padding& padding);

 private:
  AlignedBuffer buffer_;
  ImageView view_;
  int margin_ = 0;
};

}  // namespace foveate
