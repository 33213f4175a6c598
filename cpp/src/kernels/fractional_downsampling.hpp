#pragma once

#include "kernels/array_view.hpp"

namespace foveate::kernels {

/// Writes `output(x, y) = blurred(1.5 * (origin.x + x), 1.5 * (origin.y + y))`, where `blurred` is `input` with a
/// Gaussian blur of one pixel and a replicated border. `origin.x` is even. Writes each row of `output` up to the next
/// multiple of 2 * kLaneCount.
void downsample_by_three_halves(const ConstImageSpan& input, Pixel origin, const ImageSpan& output);

}  // namespace foveate::kernels
