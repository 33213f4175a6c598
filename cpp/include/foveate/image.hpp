#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

namespace foveate {

/// Model files store the numeric values, so the order is fixed.
enum class PixelType : std::uint8_t { UInt8, Int8, UInt16, Int16, UInt32, Int32, UInt64, Int64, Float32, Float64 };

/// The order of the color channels in memory. Alpha is last in both. Model files store the numeric values.
enum class ChannelOrder : std::uint8_t { Rgb, Bgr };

template <class T>
constexpr PixelType pixel_type_of() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "the pixel type T must be an integer type, float or double");
  if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? PixelType::Float32 : PixelType::Float64;
  } else {
    constexpr int log2_size = sizeof(T) == 8 ? 3 : static_cast<int>(sizeof(T)) / 2;
    return static_cast<PixelType>(2 * log2_size + (std::is_signed_v<T> ? 1 : 0));
  }
}

/// A non-owning view of the caller's pixels. The library never modifies them and keeps no pointer after a call returns.
struct ImageView {
  const void* data = nullptr;
  PixelType type = PixelType::UInt8;
  int width = 0;
  int height = 0;
  int channels = 1;  ///< 1: gray; 2: gray and alpha; 3: color; 4: color and alpha
  /// Strides are in bytes and may be negative.
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t pixel_stride = 0;
  std::ptrdiff_t channel_stride = 0;
  /// Of a color image. If it is not set, the recognizer's declared order applies, and otherwise RGB.
  std::optional<ChannelOrder> channel_order = std::nullopt;

  /// Returns a view of interleaved pixels. `row_stride` is in bytes; 0 means that the rows have no padding.
  template <class T>
  static ImageView of(const T* pixels, int width, int height, int channels = 1, std::ptrdiff_t row_stride = 0) {
    constexpr auto size = static_cast<std::ptrdiff_t>(sizeof(T));
    return {pixels,          pixel_type_of<T>(),
            width,           height,
            channels,        row_stride != 0 ? row_stride : size * channels * width,
            size * channels, size};
  }
};

/// An image that the library returns. It owns its pixels: interleaved floats in row-major order.
struct Image {
  int width = 0;
  int height = 0;
  int channels = 1;
  std::vector<float> pixels;

  ImageView view() const { return ImageView::of(pixels.data(), width, height, channels); }
};

}  // namespace foveate
