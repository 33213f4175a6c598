#pragma once

#include <vector>

#include "kernels/array_view.hpp"

namespace foveate::kernels {

/// Appends to `output` the interior pixels of `band` whose magnitude exceeds `threshold` and that are extrema among
/// their 8 neighbors and the same pixel of the bands `below` and `above`.
void find_extrema(const ConstImageSpan& below, const ConstImageSpan& band, const ConstImageSpan& above, float threshold,
                  std::vector<Pixel>& output);

}  // namespace foveate::kernels
