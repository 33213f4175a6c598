#include "image/point_sampling.hpp"

#include <algorithm>
#include <array>

#include "image/pixel_conversion.hpp"
#include "image/pixel_dispatch.hpp"

namespace foveate {
namespace {

template <class T, Interpolation kInterpolation>
void sample_typed_image(const ImageView& image, const std::vector<Point>& points, int channel_count, double* values) {
  std::array<const char*, 4> channels{};
  for (int c = 0; c < channel_count; ++c) channels[c] = static_cast<const char*>(get_channel(image, c).data);
  const double max_x = image.width - 1, max_y = image.height - 1;
  const std::ptrdiff_t row_stride = image.row_stride, pixel_stride = image.pixel_stride;
  const std::size_t count = points.size();
  const auto read_value = [](const char* address) { return static_cast<double>(load_unaligned<T>(address)); };
  for (std::size_t i = 0; i < count; ++i) {
    // This order of the arguments also clamps NaN.
    const double x = std::min(std::max(0.0, points[i].x), max_x), y = std::min(std::max(0.0, points[i].y), max_y);
    constexpr double kRounding = kInterpolation == Interpolation::Nearest ? 0.5 : 0;
    const auto column = static_cast<int>(x + kRounding), row = static_cast<int>(y + kRounding);
    const std::ptrdiff_t offset = row * row_stride + column * pixel_stride;
    for (int c = 0; c < channel_count; ++c) {
      const char* pixel = channels[c] + offset;
      if constexpr (kInterpolation == Interpolation::Nearest) {
        values[c * count + i] = read_value(pixel);
      } else {
        const std::ptrdiff_t right = x < max_x ? pixel_stride : 0, below = y < max_y ? row_stride : 0;
        const auto interpolate_row = [&](const char* left) {
          return read_value(left) + (x - column) * (read_value(left + right) - read_value(left));
        };
        const double top = interpolate_row(pixel);
        values[c * count + i] = top + (y - row) * (interpolate_row(pixel + below) - top);
      }
    }
  }
}

}  // namespace

void sample_image(const ImageView& image, const std::vector<Point>& points, int channel_count,
                  Interpolation interpolation, std::vector<double>& values) {
  values.resize(points.size() * channel_count);
  dispatch_by_pixel_type(image.type, [&](auto value) {
    using T = decltype(value);
    const auto sample = interpolation == Interpolation::Nearest ? sample_typed_image<T, Interpolation::Nearest>
                                                                : sample_typed_image<T, Interpolation::Bilinear>;
    sample(image, points, channel_count, values.data());
  });
}

}  // namespace foveate
