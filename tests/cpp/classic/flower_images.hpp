#pragma once

#include <cmath>

#include "foveate/geometry.hpp"
#include "foveate/image.hpp"
#include "util/math.hpp"

namespace foveate {

/// Renders a flower of intensity 200 on a black image of 256 x 256 pixels. Its radius is at most 24 * `scale`, and a
/// first harmonic in its contour removes the rotational symmetry.
inline Image render_flower(int petal_count, double angle = 0, double scale = 1, Point center = {127.5, 127.5}) {
  Image image{256, 256, 1, {}};
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const double theta = std::atan2(center.y - y, x - center.x) - to_radians(angle);
      const double radius = scale * (17 + 4 * std::cos(petal_count * theta) + 3 * std::sin(theta + 1));
      image.pixels.push_back(
          200 * linear_step(static_cast<float>(radius - std::hypot(x - center.x, y - center.y)), -0.5F, 0.5F));
    }
  }
  return image;
}

}  // namespace foveate
