#pragma once

#include <vector>

#include "image/float_image.hpp"

namespace foveate {

using ConnectedComponent = std::vector<Pixel>;

/// Returns the components of the positive pixels of `mask`, in the raster order of their first pixels. Two pixels are
/// connected if their Chebyshev distance is at most `max_distance`, so 1 gives 8-connectivity.
std::vector<ConnectedComponent> find_connected_components(const ConstImageSpan& mask, int max_distance);
/// The same for a list of `pixels` of an image of `width` x `height`, in the order of their first pixels in that list.
std::vector<ConnectedComponent> find_connected_components(const std::vector<Pixel>& pixels, int width, int height,
                                                          int max_distance);

/// Returns whether the pixel (x, y) is on the border of `mask` or has a 4-neighbor that is 0.
inline bool is_on_mask_border(const ConstImageSpan& mask, int x, int y) {
  return x == 0 || y == 0 || x + 1 == mask.width || y + 1 == mask.height ||
         mask.at(x - 1, y) * mask.at(x + 1, y) * mask.at(x, y - 1) * mask.at(x, y + 1) == 0;
}

inline Point to_point(Pixel pixel) { return {static_cast<double>(pixel.x), static_cast<double>(pixel.y)}; }

}  // namespace foveate
