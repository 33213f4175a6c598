// Chroma samples of a lesson, which distinguish objects of equal shape. Not used for grayscale images.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "image/pixel_conversion.hpp"
#include "shape/shape_model.hpp"

namespace foveate {

struct ColorSample {
  float x, y;  ///< in object coordinates
  /// The two opponent channels, invariant to gain and offset. The norm is about 1 for a saturated color and 0 for gray.
  std::array<float, 2> chroma;
};
using ColorSamples = std::vector<ColorSample>;

/// Samples the foreground of `shape` in `lesson_image`. Returns no samples for a grayscale image.
/// `top_left` is the position of the first pixel of `lesson_image`, in lesson coordinates.
ColorSamples extract_color_samples(const ImageView& lesson_image, const ShapeModel& shape, Point top_left = {});

/// The ways in which the same color may have other values in the image than in the lesson.
struct ColorAmbiguity {
  bool may_be_swapped = false;   ///< red and blue, because only one of the two channel orders is known
  bool may_be_negative = false;  ///< because the contrast is not that of the lesson
};

/// Mean distances of the chroma, from 0 to 2.
struct ColorDistance {
  float direct = 0;   ///< of the values as they are
  float minimum = 0;  ///< over what the ambiguity allows; 0 if the lesson or the image is monochrome
};

/// Compares the chroma of `samples` with that of `image` at their positions. `pose` maps object to image coordinates.
/// Samples outside the image, or for which `is_visible` is false, are left out.
ColorDistance compute_color_distance(const ColorSamples& samples, const ImageView& image, const Similarity& pose,
                                     ColorAmbiguity ambiguity = {}, const std::function<bool(Point)>& is_visible = {});

}  // namespace foveate
