#include <algorithm>
#include <cmath>

#include "foveate/match.hpp"
#include "geometry/projective_transform.hpp"

namespace foveate {

Box Match::box() const {
  constexpr double kMinOverlap = 0.25;    // in pixels; the pose error of a corner on a pixel boundary adds no pixel
  constexpr double kMaxCoordinate = 1e9;  // keeps the width and the height within the range of int
  const auto round_to_pixel = [=](double coordinate) {
    return static_cast<int>(std::lround(std::clamp(coordinate, -kMaxCoordinate, kMaxCoordinate)));
  };
  Bounds bounds;
  for (const Point corner : corners) bounds.include_point(corner);
  const int left = round_to_pixel(bounds.low.x + kMinOverlap);
  const int top = round_to_pixel(bounds.low.y + kMinOverlap);
  return {left, top, std::max(round_to_pixel(bounds.high.x - kMinOverlap) - left, 0) + 1,
          std::max(round_to_pixel(bounds.high.y - kMinOverlap) - top, 0) + 1};
}

}  // namespace foveate
