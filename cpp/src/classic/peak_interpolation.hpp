#pragma once

#include <vector>

#include "util/math.hpp"

namespace foveate {

/// Ascends from `values[index]` to a local maximum, and returns its fractional index by parabolic interpolation.
inline double find_uphill_peak(const std::vector<double>& values, std::size_t index) {
  while (index + 1 < values.size() && values[index + 1] >= values[index]) ++index;
  while (index > 0 && values[index - 1] > values[index]) --index;
  if (index == 0 || index + 1 == values.size()) return static_cast<double>(index);
  const auto subtract_peak = [&](std::size_t other) { return static_cast<float>(values[other] - values[index]); };
  return static_cast<double>(index) + interpolate_parabolic_peak(subtract_peak(index - 1), 0, subtract_peak(index + 1));
}

}  // namespace foveate
