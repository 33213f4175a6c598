#pragma once

#include <cstdint>

#include "geometry/similarity.hpp"

namespace foveate {

/// The sign of an object's edge gradients in the image, relative to their sign in the lesson.
enum class ContrastPolarity : std::int8_t {
  Inverted = -1,  ///< every edge has the opposite sign, as in a negative
  Invariant = 0,  ///< each edge may have either sign
  Normal = 1,     ///< every edge has the lesson's sign
};

/// Returns the factor that the kernels apply to a gradient: -1, 0 or 1.
constexpr float to_sign(ContrastPolarity polarity) { return static_cast<float>(static_cast<int>(polarity)); }

/// The pose of a shape in an image, with the assumptions under which it is refined.
struct PoseState {
  Similarity pose;  ///< from object coordinates to image coordinates
  ContrastPolarity polarity = ContrastPolarity::Normal;
  bool is_scale_fixed = false;
  bool is_angle_fixed = false;
  float defocus = 0;  ///< the local blur assumed beyond that of a sharp image, as a sigma in image pixels
};

}  // namespace foveate
