#include "image/padded_channels.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "image/tiling.hpp"
#include "kernels/grid_warp.hpp"

namespace foveate {
namespace {

constexpr int kCopiedRowsPerTask = 32;
constexpr float kRingSigmaPerDistance = 0.7F;

/// Filters the cyclic `input` with [1 2 1] / 4, whose taps are `spacing` apart, which adds a variance of spacing^2 / 2.
void blur_ring(const std::vector<float>& input, int spacing, std::vector<float>& output) {
  const int count = static_cast<int>(input.size());
  spacing = std::min(spacing, count / 2);
  const auto filter_range = [&](int begin, int end, int previous_offset, int next_offset) {
    for (int i = begin; i < end; ++i)
      output[i] = 0.25F * (input[i + previous_offset] + input[i + next_offset]) + 0.5F * input[i];
  };
  filter_range(0, spacing, count - spacing, spacing);
  filter_range(spacing, count - spacing, -spacing, spacing);
  filter_range(count - spacing, count, -spacing, spacing - count);
}

template <class T>
void fill_channel_margin(const ArrayView2D<T>& channel, const Padding& padding) {
  const int margin = padding.get_width();
  const ArrayView2D<T> image =
      channel.get_subview(margin, margin, channel.width - 2 * margin, channel.height - 2 * margin);
  const int width = image.width, height = image.height;
  // Clockwise from the top left, with each corner in both of its sides.
  std::vector<float> ring(2 * static_cast<std::size_t>(width + height)), blurred(ring.size());
  const int right = width, bottom = width + height, left = 2 * width + height;
  std::copy_n(image.get_row(0), width, ring.begin());
  std::reverse_copy(image.get_row(height - 1), image.get_row(height - 1) + width, ring.begin() + bottom);
  for (int y = 0; y < height; ++y) {
    ring[right + y] = image.at(width - 1, y);
    ring[left + height - 1 - y] = image.at(0, y);
  }

  const auto to_pixel = [](float value) { return static_cast<T>(std::is_integral_v<T> ? value + 0.5F : value); };
  for (int k = 1; k <= margin; ++k) {
    const float variance = square(padding.get_ring_distance(k)) - square(padding.get_ring_distance(k - 1));
    blur_ring(ring, static_cast<int>(std::lround(kRingSigmaPerDistance * std::sqrt(2 * variance))), blurred);
    ring.swap(blurred);
    const float* values = ring.data();
    std::transform(values, values + right, image.get_row(-k), to_pixel);
    std::transform(std::make_reverse_iterator(values + left), std::make_reverse_iterator(values + bottom),
                   image.get_row(height - 1 + k), to_pixel);
    for (const int y : {-k, height - 1 + k}) {
      std::fill_n(image.get_row(y) - k, k, image.at(0, y));
      std::fill_n(image.get_row(y) + width, k, image.at(width - 1, y));
    }
    for (int y = 1 - k; y < height - 1 + k; ++y) {
      const int row = std::clamp(y, 0, height - 1);
      image.at(-k, y) = to_pixel(values[left + height - 1 - row]);
      image.at(width - 1 + k, y) = to_pixel(values[right + row]);
    }
  }
}

/// Copies row `y` of the UInt8 `image` to `outputs`, which has a row for each channel.
void copy_byte_row(const ImageView& image, int y, const ArrayView2D<std::uint8_t>& outputs) {
  const ImageView row = crop_image(image, {0, y, image.width, 1});
  const auto get_input = [&row](int c) { return static_cast<const std::uint8_t*>(get_channel(row, c).data); };
  if (outputs.height == 3 && image.pixel_stride == 3 && std::abs(image.channel_stride) == 1) {
    const int first = get_input(0) < get_input(2) ? 0 : 2;
    return kernels::split_three_channels(get_input(first), image.width,
                                         {outputs.get_row(first), outputs.get_row(1), outputs.get_row(2 - first)});
  }
  for (int c = 0; c < outputs.height; ++c) {
    const std::uint8_t* input = get_input(c);
    std::uint8_t* output = outputs.get_row(c);
    if (image.pixel_stride == 1) {
      std::copy_n(input, image.width, output);
    } else {
      const std::ptrdiff_t stride = image.pixel_stride;
      for (int x = 0, width = image.width; x < width; ++x) output[x] = input[x * stride];
    }
  }
}

}  // namespace

PaddedChannels::PaddedChannels(PixelType type, int width, int height, int channel_count, int margin) : margin_(margin) {
  constexpr int kCacheLineSize = 64;
  const auto element_size = static_cast<int>(get_element_size(type));
  // An odd number of cache lines, so that the pixels of one column map to different cache sets.
  const std::ptrdiff_t row_stride = round_up((width + 2 * margin) * element_size, kCacheLineSize) | kCacheLineSize;
  const std::ptrdiff_t channel_stride = row_stride * (height + 2 * margin);
  buffer_ = AlignedBuffer((channel_stride * channel_count + row_stride * kernels::kByteWarpSlack) / sizeof(float));
  const char* first_pixel = reinterpret_cast<const char*>(buffer_.data()) + margin * (row_stride + element_size);
  view_ = {first_pixel, type, width, height, channel_count, row_stride, element_size, channel_stride};
}

void PaddedChannels::copy_pixels(const ImageView& image, const std::array<IntensityNormalization, 4>& normalizations,
                                 ThreadPool& thread_pool) {
  for_each_tile(get_image_box(image), image.width, kCopiedRowsPerTask, thread_pool, [&](int, const Box& tile) {
    if (view_.type == PixelType::UInt8) {
      const ArrayView2D<std::uint8_t> first_channel = get_channel<std::uint8_t>(0);
      for (int y = tile.y; y < tile.y + tile.height; ++y)
        copy_byte_row(image, y,
                      {&first_channel.at(margin_, margin_ + y), image.width, view_.channels, view_.channel_stride});
      return;
    }
    for (int c = 0; c < view_.channels; ++c)
      copy_float_rows(read_intensity(foveate::get_channel(crop_image(image, tile), c), normalizations[c]), c, tile.y);
  });
}

void PaddedChannels::copy_float_rows(const ConstImageSpan& rows, int index, int first_row) {
  for (int y = 0; y < rows.height; ++y)
    std::copy_n(rows.get_row(y), rows.width, &get_channel<float>(index).at(margin_, margin_ + first_row + y));
}

void PaddedChannels::fill_margin(const Padding& padding) {
  for (int c = 0; c < view_.channels; ++c)
    dispatch_by_type([&](auto zero) { fill_channel_margin(get_channel<decltype(zero)>(c), padding); });
}

}  // namespace foveate
