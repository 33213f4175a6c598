#pragma once

#include "image/float_image.hpp"

namespace foveate {

/// Clamps a pixel of `image` to the range of its 8 neighbors if it lies outside that by more than the value range of
/// the image without such isolated extrema.
void remove_hot_pixels(const ImageSpan& image);

}  // namespace foveate
