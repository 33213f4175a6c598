// Resampling between a Cartesian image and its log-polar image: Wechsler and Zimmerman, section 1.1.
#pragma once

#include "foveate/log_polar.hpp"
#include "image/float_image.hpp"

namespace foveate {

/// Returns the radius in pixels of ring `ring_index`, where 0 is the innermost.
double compute_ring_radius(const LogPolarOptions& map, int ring_index);

/// Samples that fall outside `image` take `fill_value`.
FloatImage warp_to_log_polar(const FloatImage& image, const LogPolarOptions& map, Point center, float fill_value);

/// Pixels inside the first ring or outside the last take that ring's mean.
FloatImage warp_from_log_polar(const ConstImageSpan& samples, const LogPolarOptions& map, Point center, int width,
                               int height);

}  // namespace foveate
