// The input of the published systems: one object on a uniform background that extends beyond the image.
#pragma once

#include <optional>

#include "image/pixel_conversion.hpp"

namespace foveate {

/// Intensity differences below this, on the normalized range of [0, 255], are rounding errors.
inline constexpr float kMinSignificantContrast = 0.01F;

struct GrayscaleInput {
  /// Validates and converts `image`. An image with alpha is composited onto a background that contrasts with it.
  GrayscaleInput(const ImageView& image, const char* parameter_name);

  /// Returns `center`, by default the image center. Throws std::invalid_argument if it lies outside the image.
  Point resolve_center(const std::optional<Point>& center) const;

  IntensityNormalization normalization;
  FloatImage intensity;  ///< normalized to [0, 255]
  float background = 0;  ///< the median of the border pixels of `intensity`
};

inline Point get_image_center(int width, int height) { return {(width - 1) / 2.0, (height - 1) / 2.0}; }

/// Inverts `normalization`: returns `intensity` in the value range of the caller's image.
Image denormalize_image(const ConstImageSpan& intensity, const IntensityNormalization& normalization);

}  // namespace foveate
