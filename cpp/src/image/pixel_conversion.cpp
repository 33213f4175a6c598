#include "image/pixel_conversion.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "image/pixel_dispatch.hpp"
#include "util/argument_checks.hpp"
#include "util/deadline.hpp"

namespace foveate {
namespace {

bool is_bgr(const ImageView& image) { return has_color(image) && image.channel_order == ChannelOrder::Bgr; }

const char* get_row_address(const ImageView& image, int y) {
  return static_cast<const char*>(image.data) + y * image.row_stride;
}

/// Calls `visitor` with the pixel stride. For contiguous rows it is a compile-time constant, so the loop vectorizes.
template <class T, class Visitor>
void dispatch_by_pixel_stride(const ImageView& image, const Visitor& visitor) {
  if (image.pixel_stride == sizeof(T)) return visitor(std::integral_constant<std::ptrdiff_t, sizeof(T)>{});
  visitor(image.pixel_stride);
}

/// There is one accumulator per column, because compilers do not vectorize a single running minimum of floats.
template <class T>
Range compute_typed_pixel_range(const ImageView& image) {
  std::vector<T> minima(image.width, std::numeric_limits<T>::max());
  std::vector<T> maxima(image.width, std::numeric_limits<T>::lowest());
  for (int y = 0; y < image.height; ++y) {
    check_cancellation_at_row(y);
    for (int c = 0; c < (has_color(image) ? 3 : 1); ++c) {
      const char* row = get_row_address(image, y) + c * image.channel_stride;
      dispatch_by_pixel_stride<T>(
          image, [row, low = minima.data(), high = maxima.data(), width = image.width](auto stride) {
            for (int x = 0; x < width; ++x) {
              const T value = load_unaligned<T>(row + x * stride);
              low[x] = std::min(low[x], value);
              high[x] = std::max(high[x], value) + 0 * value;  // a non-finite value makes high[x] NaN permanently
            }
          });
    }
  }
  if (std::any_of(maxima.begin(), maxima.end(), [](T high) { return std::isnan(static_cast<double>(high)); }))
    return {0, std::nan("")};
  return {static_cast<double>(*std::min_element(minima.begin(), minima.end())),
          static_cast<double>(*std::max_element(maxima.begin(), maxima.end()))};
}

template <class T>
void convert_pixel_rows(const ImageView& image, const IntensityNormalization& normalization,
                        const ChannelWeights& weights, const ImageSpan& output) {
  using Intermediate = std::conditional_t<sizeof(T) <= 2, float, double>;
  const auto offset = static_cast<Intermediate>(normalization.offset);
  const auto gain = static_cast<Intermediate>(normalization.gain);
  const auto load_normalized = [=](const char* address) {
    return static_cast<float>((static_cast<Intermediate>(load_unaligned<T>(address)) - offset) * gain);
  };
  const ImageView first_channel = get_channel(image, 0);
  const std::ptrdiff_t channel_stride = is_bgr(image) ? -image.channel_stride : image.channel_stride;
  for (int y = 0; y < image.height; ++y) {
    check_cancellation_at_row(y);
    dispatch_by_pixel_stride<T>(image, [&, row = get_row_address(first_channel, y), destination = output.get_row(y),
                                        width = image.width](auto stride) {
      if (!has_color(image)) {
        for (int x = 0; x < width; ++x) destination[x] = load_normalized(row + x * stride);
        return;
      }
      for (int x = 0; x < width; ++x) {
        const char* red = row + x * stride;
        destination[x] = weights[0] * load_normalized(red) + weights[1] * load_normalized(red + channel_stride) +
                         weights[2] * load_normalized(red + 2 * channel_stride);
      }
    });
  }
}

}  // namespace

void check_image(const ImageView& image, const char* parameter_name) {
  require(image.width > 0 && image.height > 0 && image.data != nullptr, parameter_name, " is empty (", image.width,
          " x ", image.height, " pixels); pass an image of at least 1 pixel");
  require(image.channels >= 1 && image.channels <= 4, parameter_name, " has ", image.channels,
          " channels; pass grayscale, RGB or RGBA with the channels last");
  require(std::int64_t{image.width} * image.height <= kMaxPixelCount &&
              std::max(image.width, image.height) <= kMaxImageSide,
          parameter_name, " has ", image.width, " x ", image.height, " pixels, and the limits are ",
          kMaxPixelCount / 1'000'000, " megapixels and ", kMaxImageSide,
          " a side; downscale it or split it into tiles");
  get_element_size(image.type);  // throws for an invalid type
}

std::size_t get_element_size(PixelType type) {
  return dispatch_by_pixel_type(type, [](auto value) { return sizeof value; });
}

Box clip_roi(const Box& roi, const ImageView& image) {
  const int left = std::max(roi.x, 0);
  const int top = std::max(roi.y, 0);
  const auto right = std::min<std::int64_t>(std::int64_t{roi.x} + roi.width, image.width);
  const auto bottom = std::min<std::int64_t>(std::int64_t{roi.y} + roi.height, image.height);
  require(left < right && top < bottom, "roi (", roi.x, ", ", roi.y, ", ", roi.width, ", ", roi.height,
          ") contains no pixel of the ", image.width, " x ", image.height, " image; pass (x, y, width, height)");
  return {left, top, static_cast<int>(right - left), static_cast<int>(bottom - top)};
}

ImageView crop_image(const ImageView& image, const Box& box) {
  ImageView cropped = image;
  cropped.data = get_row_address(image, box.y) + box.x * image.pixel_stride;
  cropped.width = box.width;
  cropped.height = box.height;
  return cropped;
}

ImageView get_channel(const ImageView& image, int index) {
  ImageView channel = image;
  channel.data = get_row_address(image, 0) + (is_bgr(image) && index < 3 ? 2 - index : index) * image.channel_stride;
  channel.channels = 1;
  return channel;
}

Range compute_pixel_range(const ImageView& image) {
  return dispatch_by_pixel_type(image.type,
                                [&](auto value) { return compute_typed_pixel_range<decltype(value)>(image); });
}

IntensityNormalization compute_normalization(const Range& range) {
  const double gain = 255 / (range.high - range.low);
  return {range.low, std::isfinite(gain) ? gain : 1};
}

IntensityNormalization compute_normalization(const ImageView& image, const char* parameter_name) {
  if (image.type == PixelType::UInt8) return {};
  const Range range = compute_pixel_range(image);
  require(std::isfinite(range.high - range.low), parameter_name,
          " contains NaN or infinite values; replace them first, for example with numpy.nan_to_num");
  return compute_normalization(range);
}

FloatImage read_intensity(const ImageView& image, const IntensityNormalization& normalization,
                          const ChannelWeights& weights) {
  FloatImage intensity(image.width, image.height);
  dispatch_by_pixel_type(
      image.type, [&](auto value) { convert_pixel_rows<decltype(value)>(image, normalization, weights, intensity); });
  return intensity;
}

FloatImage read_validated_gray(const ImageView& image, const char* parameter_name) {
  check_image(image, parameter_name);
  compute_normalization(image, parameter_name);  // throws for a non-finite value
  return read_intensity(image);
}

Image make_zero_image(int width, int height, int channel_count) {
  return {width, height, channel_count, std::vector<float>(static_cast<std::size_t>(width) * height * channel_count)};
}

void set_channel(Image& image, int index, const ConstImageSpan& values, const IntensityNormalization& normalization) {
  const std::ptrdiff_t pixel_stride = image.channels;
  const double inverse_gain = 1 / normalization.gain;
  for (int y = 0; y < values.height; ++y) {
    float* row = &image.pixels[pixel_stride * y * values.width + index];
    for (int x = 0; x < values.width; ++x)
      row[x * pixel_stride] = static_cast<float>(values.at(x, y) * inverse_gain + normalization.offset);
  }
}

}  // namespace foveate
