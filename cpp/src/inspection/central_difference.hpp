#pragma once

#include "foveate/geometry.hpp"
#include "kernels/array_view.hpp"

namespace foveate {

/// Returns the gradient of `image` at (x, y), in intensity per pixel. It is zero on the border.
inline Point compute_central_difference(const ConstImageSpan& image, int x, int y) {
  if (x < 1 || y < 1 || x + 1 >= image.width || y + 1 >= image.height) return {};
  return {(image.at(x + 1, y) - image.at(x - 1, y)) / 2, (image.at(x, y + 1) - image.at(x, y - 1)) / 2};
}

}  // namespace foveate
