#pragma once

#include "kernels/array_view.hpp"

namespace foveate::kernels {

inline constexpr int kErosionRadius = 3;
inline constexpr int kMaxErosionWidth = 272;

/// Grayscale erosion: output(x, y) is the minimum of `sign * input` over the square of side 2 * kErosionRadius + 1
/// whose top-left pixel is (x, y). `input` is therefore 2 * kErosionRadius wider and taller than `output`, whose width
/// is at most kMaxErosionWidth.
void erode_image(const ConstImageSpan& input, float sign, const ImageSpan& output);

}  // namespace foveate::kernels
