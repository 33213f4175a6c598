#pragma once

#include "image/float_image.hpp"

namespace foveate {

/// A tight crop truncates the blurred edge profiles of an object. If the region `frame` of `image` is such a crop on a
/// uniform background, this extrapolates the profiles to the background intensity in the pixels just outside `frame`.
/// Returns the box of valid pixels, which is `frame` if nothing was extrapolated.
Box extrapolate_cropped_edges(const ImageSpan& image, const Box& frame);

}  // namespace foveate
