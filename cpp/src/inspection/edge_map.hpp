#pragma once

#include "image/float_image.hpp"

namespace foveate {

/// The gradient magnitudes of an image, at a resolution that suits a minimum object size.
struct EdgeMap {
  FloatImage magnitude;     ///< the maximum over the color channels
  FloatImage thin_edges;    ///< `magnitude` after non-maximum suppression along the gradient; 0 elsewhere
  float pixel_spacing = 1;  ///< in pixels of the source image
  float min_magnitude = 0;  ///< of an object's edge
};

/// `min_size` is the size of the smallest object to detect, in pixels of `image`.
EdgeMap compute_edge_map(const ImageView& image, double min_size);

}  // namespace foveate
