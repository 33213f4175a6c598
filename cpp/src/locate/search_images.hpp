// The template and the searched image, converted to one channel with a common range of 0 to 255.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "geometry/similarity.hpp"
#include "image/pixel_conversion.hpp"

namespace foveate::locate {

/// The Gaussian blur of each pyramid level, in its own pixels.
inline constexpr float kLevelSigma = 0.8F;
/// The largest difference from an exact copy, in intensity levels. It covers rounding errors.
inline constexpr float kExactTolerance = 0.02F;

struct SourceImage {
  ImageView view;
  IntensityNormalization normalization;
  FloatImage intensity;  ///< luma, or a color channel in which the template has much more contrast
};

/// A pose maps template pixels, relative to get_center(), to pixels of `image`.
struct SearchImages {
  SourceImage pattern;  ///< the template, cropped to `opaque_box`
  SourceImage image;
  Box opaque_box;      ///< bounds the opaque pixels of the uncropped template
  FloatImage opacity;  ///< 1 for the opaque pixels of `pattern`, and 0 for the others
  /// Whether the template is large and has few uniform areas, like a game's artwork and unlike text or a control.
  bool is_textured = false;

  SearchImages(const ImageView& template_view, const ImageView& image_view);

  Point get_center() const { return {(opacity.width - 1) / 2.0, (opacity.height - 1) / 2.0}; }
  double get_radius() const { return std::max(opacity.width, opacity.height) / 2.0; }
  bool compares_color() const { return has_color(pattern.view) && has_color(image.view); }
  /// Returns half the width and half the height of the bounding box of the template at `pose`.
  Point compute_half_extent(const Similarity& pose) const;
  /// Returns the pixels of `image` whose centers are in that bounding box, enlarged by `margin`.
  Box compute_covered_box(const Similarity& pose, double margin = 0) const;
};

/// Returns `level_count` levels. Pixel i of level n lies at pixel i * 2^n of `intensity`.
std::vector<FloatImage> build_levels(const ConstImageSpan& intensity, int level_count);

/// Interpolates bilinearly. A position outside `image` is clamped to its border.
inline float interpolate_pixel(const ConstImageSpan& image, float x, float y) {
  x = std::min(std::max(0.0F, x), static_cast<float>(image.width - 1));
  y = std::min(std::max(0.0F, y), static_cast<float>(image.height - 1));
  const int column = static_cast<int>(x), row = static_cast<int>(y);
  const float fx = x - column, fy = y - row;
  const float* top = &image.at(column, row);
  const float* bottom = row + 1 < image.height ? top + image.stride : top;
  const int right = column + 1 < image.width ? 1 : 0;
  const float upper = top[0] + fx * (top[right] - top[0]);
  return upper + fy * (bottom[0] + fx * (bottom[right] - bottom[0]) - upper);
}
inline float interpolate_pixel(const ConstImageSpan& image, Point position) {
  return interpolate_pixel(image, static_cast<float>(position.x), static_cast<float>(position.y));
}

/// Returns the pixels to the left of, to the right of, above and below (x, y), with the border replicated.
inline std::array<float, 4> get_neighbors(const ConstImageSpan& image, int x, int y) {
  return {image.at(std::max(x - 1, 0), y), image.at(std::min(x + 1, image.width - 1), y),
          image.at(x, std::max(y - 1, 0)), image.at(x, std::min(y + 1, image.height - 1))};
}

/// Returns `operation(a, b)` for each pair of pixels.
template <class Operation>
FloatImage combine_images(const ConstImageSpan& a, const ConstImageSpan& b, const Operation& operation) {
  FloatImage result(a.width, a.height);
  for (int y = 0; y < a.height; ++y)
    std::transform(a.get_row(y), a.get_row(y) + a.width, b.get_row(y), result.get_row(y), operation);
  return result;
}

inline FloatImage average_images(const ConstImageSpan& a, const ConstImageSpan& b) {
  return combine_images(a, b, [](float first, float second) { return (first + second) / 2; });
}

/// Completes a normalized convolution: divides the blurred product of an image and its opacity by the blurred opacity.
FloatImage divide_by_opacity(const ConstImageSpan& product, const ConstImageSpan& opacity);

/// Returns the standard deviation of the pixels of `values` at which `mask` is not zero.
double compute_masked_stddev(const ConstImageSpan& values, const ConstImageSpan& mask);

}  // namespace foveate::locate
