// Test images of analytic shapes, rendered at exactly known poses.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "foveate/recognizer.hpp"
#include "geometry/similarity.hpp"

namespace foveate::synthetic {

/// Maps a point in the shape's own coordinates to its distance from the contour: negative inside, positive outside.
using SignedDistanceFunction = double (*)(Point);

inline double compute_box_distance(Point p, double left, double right, double top, double bottom) {
  return std::max({left - p.x, p.x - right, top - p.y, p.y - bottom});
}

/// An asymmetric C shape of 48 x 40 pixels.
inline constexpr SignedDistanceFunction kHook = [](Point p) {
  return std::min({compute_box_distance(p, -24, 24, -20, -9), compute_box_distance(p, -24, -13, -20, 20),
                   compute_box_distance(p, -24, 6, 10, 20)});
};

/// An asymmetric arm of 59 x 29 pixels, with a hole of radius 6 at (-15, 0).
inline constexpr SignedDistanceFunction kLever = [](Point p) {
  const double hub_distance = length(p - Point{-15, 0});
  return std::max(
      std::min({hub_distance - 14, compute_box_distance(p, -15, 30, -5, 5), compute_box_distance(p, 20, 28, -15, 0)}),
      6 - hub_distance);
};

/// A square of 40 x 40 pixels.
inline constexpr SignedDistanceFunction kPlate = [](Point p) { return compute_box_distance(p, -20, 20, -20, 20); };

/// Returns the transform that rotates by `angle` degrees, scales by `scale` and moves the origin to `position`.
inline Similarity make_pose(Point position, double angle = 0, double scale = 1) {
  return Similarity::from_scale(1, position) * Similarity::from_rotation(angle, scale);
}

/// An 8-bit grayscale image with anti-aliased shapes of intensity 205 on a background of 40.
struct Scene {
  int width;
  int height;
  std::vector<std::uint8_t> pixels = std::vector<std::uint8_t>(static_cast<std::size_t>(width) * height, 40);

  Scene& add_shape(SignedDistanceFunction shape, const Similarity& pose) {
    const Similarity image_to_shape = pose.inverse();
    for (int i = 0; i < width * height; ++i) {
      const int x = i % width;
      const int y = i / width;
      const double distance =
          pose.get_scale() * shape(image_to_shape({static_cast<double>(x), static_cast<double>(y)}));
      pixels[i] = std::max(pixels[i], static_cast<std::uint8_t>(40 + 165 * std::clamp(0.5 - distance, 0.0, 1.0)));
    }
    return *this;
  }
  ImageView get_view() const { return ImageView::of(pixels.data(), width, height); }
};

/// Teaches `shape` at angle 0, centered in a square of 80 * `scale` pixels. The lesson's origin is the shape's.
inline void teach_shape(Recognizer& recognizer, const char* label, SignedDistanceFunction shape, double scale = 1,
                        const Limits& limits = {}) {
  const int side = static_cast<int>(80 * scale);
  TeachOptions options;
  options.origin = Point{(side - 1) / 2.0, (side - 1) / 2.0};
  options.limits = limits;
  recognizer.teach(label, Scene{side, side}.add_shape(shape, make_pose(*options.origin, 0, scale)).get_view(), options);
}

}  // namespace foveate::synthetic
