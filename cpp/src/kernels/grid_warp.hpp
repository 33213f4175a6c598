// Bilinear warps by any smooth mapping, whose source positions are interpolated from a coarse grid.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/array_view.hpp"

namespace foveate::kernels {

inline constexpr int kWarpGridSpacing = 8;  ///< in output pixels

/// Node (i, j) holds the source position of the output pixel (i, j) * kWarpGridSpacing. The nodes enclose the output,
/// with its width rounded up to kLaneCount.
struct WarpGrid {
  ConstImageSpan x, y;
};

/// Writes the rows of `output` from `first_row` up to, but excluding, `end_row`. `input` has at least 2x2 pixels.
void warp_by_grid(const ConstImageSpan& input, const WarpGrid& grid, int first_row, int end_row,
                  const ImageSpan& output);

/// The largest differences in x and in y between horizontally adjacent nodes that the 8-bit overload accepts.
inline constexpr float kMaxByteWarpStepX = 13.5F, kMaxByteWarpStepY = 5.5F;
/// The 8-bit overload reads up to this many columns to the right of `input`, and rows below it.
inline constexpr int kByteWarpSlack = 16;

/// The same in fixed point, with positions rounded to 1/64 pixel. All nodes lie within `input`.
void warp_by_grid(const ArrayView2D<const std::uint8_t>& input, const WarpGrid& grid, int first_row, int end_row,
                  const ArrayView2D<std::uint8_t>& output);

/// outputs[c][i] = input[3 * i + c] for i < `pixel_count`. The outputs are not padded.
void split_three_channels(const std::uint8_t* input, int pixel_count, const std::array<std::uint8_t*, 3>& outputs);

}  // namespace foveate::kernels
