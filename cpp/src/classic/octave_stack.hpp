#pragma once

#include <deque>

#include "image/float_image.hpp"

namespace foveate {

/// An image and its lazily computed reductions by powers of 2. Unlike in a Pyramid, level 0 is the unfiltered image.
/// Pixel i of level n lies at pixel i * 2^n of level 0.
class OctaveStack {
 public:
  explicit OctaveStack(FloatImage image);

  /// The reference remains valid for the lifetime of the stack.
  const FloatImage& get_level(int index);

  /// Returns the index of the finest level with no side above `max_side`, or of the coarsest one with no side below 4.
  int find_level_within(int max_side) const;

  /// Returns the variance of the blur that the reduction to level `index` adds, in squared pixels of level 0.
  static double compute_level_variance(int index);

 private:
  std::deque<FloatImage> levels_;
};

}  // namespace foveate
