#include "classic/octave_stack.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "image/gaussian_filter.hpp"

namespace foveate {
namespace {

constexpr float kOctaveReductionSigma = 1;  // in pixels of the finer level

}  // namespace

OctaveStack::OctaveStack(FloatImage image) { levels_.push_back(std::move(image)); }

const FloatImage& OctaveStack::get_level(int index) {
  static const kernels::FilterKernel kernel = make_gaussian_kernel(kOctaveReductionSigma);
  while (static_cast<int>(levels_.size()) <= index) levels_.push_back(downsample_image(levels_.back(), kernel));
  return levels_[index];
}

int OctaveStack::find_level_within(int max_side) const {
  constexpr int kMinSide = 4;
  const auto [shorter_side, longer_side] = std::minmax(levels_[0].width, levels_[0].height);
  int index = 0;
  while (ceil_div(longer_side, 1 << index) > max_side && (shorter_side >> (index + 1)) >= kMinSide) ++index;
  return index;
}

double OctaveStack::compute_level_variance(int index) {
  return square(kOctaveReductionSigma) * (std::ldexp(1.0, 2 * index) - 1) / 3;
}

}  // namespace foveate
