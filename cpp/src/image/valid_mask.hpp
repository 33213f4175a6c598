// The masks that mark the valid pixels of a lesson image or of a searched image.
#pragma once

#include "image/float_image.hpp"
#include "image/owned_image.hpp"

namespace foveate {

/// Throws std::invalid_argument unless `mask` is a valid image of the size of `image`.
void check_mask(const ImageView& mask, const ImageView& image);

/// Returns 1 for the pixels of `mask` that are nonzero and mostly opaque, and 0 for the others. If all opaque pixels
/// are zero, as in a black shape on a transparent background, the alpha channel alone decides.
FloatImage read_valid_mask(const ImageView& mask);

/// Returns the same values as a single-channel 8-bit image.
OwnedImage binarize_mask(const ImageView& mask);

/// Overwrites each pixel of `image` that is more than `margin` pixels from all nonzero pixels of `binary_mask`, in x or
/// in y, with a copy of the first valid pixel. Unlike zero, that leaves the range of the valid values unchanged.
void erase_masked_pixels(OwnedImage& image, const OwnedImage& binary_mask, int margin);

}  // namespace foveate
