#pragma once

#include <array>
#include <cstdint>

#include "foveate/geometry.hpp"
#include "kernels/array_view.hpp"

namespace foveate::kernels {

/// A symmetric 1D convolution kernel: `weights[k]` applies at the offsets +k and -k.
struct FilterKernel {
  static constexpr int kMaxRadius = 8;
  std::array<float, kMaxRadius + 1> weights{};
  int radius = 0;
};

/// Convolves the rows and columns of `input` with `kernel`, replicating the border, and subsamples by `decimation`
/// (1 or 2). Writes only the pixels of `output` within `window`. The left side of `window` is a multiple of kLaneCount;
/// so is its right side, unless that is the right side of `output`.
void filter_separable(const ConstImageSpan& input, const FilterKernel& kernel, int decimation, const Box& window,
                      const ImageSpan& output);
void filter_separable(const ArrayView2D<const std::uint8_t>& input, const FilterKernel& kernel, int decimation,
                      const Box& window, const ImageSpan& output);

/// output = a - b
void subtract_images(const ConstImageSpan& a, const ConstImageSpan& b, const ImageSpan& output);
/// output = |a - b|
void compute_absolute_difference(const ConstImageSpan& a, const ConstImageSpan& b, const ImageSpan& output);

struct ValueRange {
  float low, high;
};
/// Returns the minimum and the maximum of `input`.
ValueRange compute_value_range(const ConstImageSpan& input);

}  // namespace foveate::kernels
