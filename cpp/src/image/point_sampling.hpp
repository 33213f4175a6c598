// Reads scattered points of a caller's image, of any pixel type and strides, without converting a whole region.
#pragma once

#include <vector>

#include "foveate/geometry.hpp"
#include "foveate/image.hpp"

namespace foveate {

enum class Interpolation : std::uint8_t { Nearest, Bilinear };

/// Returns whether `point` lies on a pixel of `image`.
inline bool is_in_image(const ImageView& image, Point point) {
  return point.x >= -0.5 && point.y >= -0.5 && point.x <= image.width - 0.5 && point.y <= image.height - 0.5;
}

/// Returns the number of channels without alpha: 1 or 3.
inline int count_color_channels(const ImageView& image) { return image.channels >= 3 ? 3 : 1; }

/// Sets `values[c * points.size() + i]` to channel c of `image` at `points[i]`, for the first `channel_count` channels
/// in the order red, green, blue, alpha. The values are not normalized, and the border is replicated.
void sample_image(const ImageView& image, const std::vector<Point>& points, int channel_count,
                  Interpolation interpolation, std::vector<double>& values);

}  // namespace foveate
