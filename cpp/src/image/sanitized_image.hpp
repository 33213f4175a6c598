// Removes from an image the values that the filters cannot process: masked, non-finite and extreme pixels.
#pragma once

#include <optional>

#include "image/owned_image.hpp"
#include "image/padded_channels.hpp"

namespace foveate {

/// A region of an image in which every value is finite. Invalid pixels, which are those that are masked, NaN or
/// infinite, are inpainted, so that their border is no edge. Outliers, which are values far outside the range of all
/// others, are clamped. An image without either is not copied.
class SanitizedImage {
 public:
  /// `image` must outlive this object. `mask` has the size of `image`, and `roi` lies within it. Throws
  /// std::invalid_argument if non-finite values are all that the unmasked pixels of `roi` show.
  SanitizedImage(const ImageView& image, const std::optional<ImageView>& mask, const Box& roi);

  /// Returns an image of the size of the source, of which only the roi may be read. A copy is Float32 and normalized.
  const ImageView& get_view() const { return view_; }
  ImageView get_roi_view() const { return crop_image(view_, roi_); }
  const Box& get_roi() const { return roi_; }
  /// Returns the normalization of get_roi_view().
  const IntensityNormalization& get_normalization() const { return normalization_; }

  /// Returns an image of the size of the roi that is 1 at valid pixels and 0 at invalid ones; empty if all are valid.
  ConstImageSpan get_valid_mask() const { return valid_mask_; }
  /// Returns the same values as an 8-bit image of the size of the source, or nothing if all pixels are valid.
  std::optional<OwnedImage> make_byte_mask() const;

 private:
  void copy_sanitized_pixels(const Range& clamping_range);

  ImageView view_;
  Box roi_;
  IntensityNormalization normalization_;
  FloatImage valid_mask_;
  PaddedChannels copy_;
};

/// Returns whether a value of `image` is NaN or infinite.
bool has_non_finite_values(const ImageView& image);

}  // namespace foveate
