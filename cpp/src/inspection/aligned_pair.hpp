#pragma once

#include <array>
#include <vector>

#include "image/perspective_warp.hpp"
#include "inspection/comparison_region.hpp"
#include "kernels/image_comparison.hpp"

namespace foveate {

/// One channel of the searched image, and its prediction from the lesson under the same illumination and focus. The
/// images cover the window of the comparison, and are slightly smoothed.
struct ComparedChannel {
  FloatImage observed;
  FloatImage predicted;
  /// The lesson's intensities, or for an alpha-masked lesson its alpha and its premultiplied intensities.
  std::array<FloatImage, 2> lesson;
  kernels::BasisImages basis;  ///< refers to `lesson`
  float first_background = 0;  ///< the first basis value of the background
  kernels::IlluminationModel illumination;

  float get_residual(Pixel pixel) const { return observed.at(pixel.x, pixel.y) - predicted.at(pixel.x, pixel.y); }
  float predict_background(Pixel pixel) const {
    return illumination.predict_intensity(pixel, first_background,
                                          kernels::BasisImages::compute_tone_term(first_background));
  }
};

/// A searched image warped into the frame of a lesson, with the lesson's prediction of it.
class AlignedPair {
 public:
  /// Throws std::invalid_argument if `image` or `requested_region` is invalid, or if `match` does not overlap `image`.
  AlignedPair(const LessonModelPointer& lesson_model, const ImageView& image, const Match& match,
              const std::optional<Region>& requested_region);

  /// Returns the largest difference of a channel between the predictions of the object and of the background.
  float compute_predicted_foreground(Pixel pixel) const;
  bool is_foreground(Pixel pixel) const;
  /// Returns the largest absolute residual of a channel.
  float compute_residual(Pixel pixel) const;

  LessonModelPointer model;
  float coarse_pixel_size;  ///< the pixel size of the lower-resolution of the two images, in lesson pixels
  ComparisonRegion region;
  PlanarImage aligned;                    ///< covers the lesson's `stored_box`, with all channels of the searched image
  std::vector<ComparedChannel> channels;  ///< red, green and blue if both images have color, and otherwise gray
  std::vector<Pixel> samples;             ///< on which the illumination is fitted
  std::vector<Pixel> edge_pixels;         ///< on strong edges of the lesson; any prefix is spread over the object
  float contrast = 0;                     ///< the largest range of a channel's prediction, relative to its background

 private:
  AlignedPair(LessonModelPointer lesson_model, const ImageView& image, const CameraTransform& to_image,
              const std::optional<Region>& requested_region);
  void select_samples();
  void read_channels();
  void fit_channels();
  /// Blurs the sharper of the two images to the focus of the other.
  void equalize_blur();
};

}  // namespace foveate
