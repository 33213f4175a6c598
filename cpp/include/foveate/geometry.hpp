// Conventions of the whole library: x points right and y down; integer coordinates are pixel centers; angles are in
// degrees, counter-clockwise on screen, in (-180, 180].
#pragma once

#include <array>

namespace foveate {

struct Point {
  double x = 0;
  double y = 0;
};

/// The pixels from (x, y) to (x + width - 1, y + height - 1), inclusive.
struct Box {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

/// A closed interval.
struct Range {
  double low = 0;
  double high = 0;
};

/// A 2x3 matrix in row-major order.
using Affine = std::array<double, 6>;

/// A 3x3 matrix in row-major order.
using Homography = std::array<double, 9>;

}  // namespace foveate
