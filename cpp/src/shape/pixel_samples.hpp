// Match::correlation, estimated from a fixed subset of a lesson's pixels.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "geometry/projective_transform.hpp"
#include "image/sanitized_image.hpp"

namespace foveate {

struct PixelSample {
  std::uint16_t x, y;  ///< in multiples of PixelSamples::pixel_step
  /// Red, green and blue, or three times the gray value, stretched to the range 0 to 255. The last is padding.
  std::array<std::uint8_t, 4> values;
};

/// Evenly distributed pixels among the valid and opaque ones of a lesson.
struct PixelSamples {
  Point top_left;  ///< the position of (0, 0), in lesson coordinates
  int pixel_step = 1;
  bool has_color = false;
  /// The opaque pixels are uniform, so the values are those of the alpha channel, and their sign is arbitrary.
  bool is_silhouette = false;
  std::vector<PixelSample> samples;

  /// In lesson coordinates.
  Point get_position(int index) const {
    return top_left + pixel_step * Point{1.0 * samples[index].x, 1.0 * samples[index].y};
  }
};

/// The values of a lesson's samples and of an image at their positions, one channel after the other. Each channel has
/// its mean subtracted. If only one of the two has color, it is converted to luma.
struct PixelPairs {
  std::vector<float> weights;  ///< for each sample: 1, or 0 outside the image and on an invalid pixel
  float valid_count = 0;
  std::vector<float> lesson_values, image_values;  ///< 0 where the weight is 0

  /// Returns the normalized cross-correlation, or 0 if the values of either are uniform.
  double compute_correlation() const;
};

/// `top_left` is the position of the first pixel of `lesson_image`, in lesson coordinates.
PixelSamples extract_pixel_samples(const SanitizedImage& lesson_image, Point top_left);

/// Reads the roi of `image`. `transform` maps lesson coordinates to the pixels of `image`.
PixelPairs sample_pixel_pairs(const PixelSamples& samples, const SanitizedImage& image,
                              const ProjectiveTransform& transform);

/// Returns Match::correlation for the same arguments.
double measure_correlation(const PixelSamples& samples, const SanitizedImage& image,
                           const ProjectiveTransform& transform);

}  // namespace foveate
