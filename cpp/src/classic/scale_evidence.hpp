// Scale selection from the filter bank's response around a point: Meierfrankenfeld and Kopecz, sections 2 and 3.
#pragma once

#include <cstddef>
#include <vector>

#include "foveate/attention.hpp"
#include "image/float_image.hpp"

namespace foveate {

/// Implements prominent_scales, for the first `max_count` visits. `contours` is the result of sum_rectified_bands for a
/// normalized image.
std::vector<ProminentScale> find_prominent_scales(FloatImage contours, Point center, const ScaleOptions& options,
                                                  std::size_t max_count = SIZE_MAX);

}  // namespace foveate
