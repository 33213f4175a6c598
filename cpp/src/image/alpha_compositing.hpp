// Reads an alpha channel, and composites alpha-masked images onto a background.
#pragma once

#include "image/pixel_conversion.hpp"

namespace foveate {

/// Returns whether an alpha channel with values in `range` is neither constant nor nearly opaque everywhere.
bool is_alpha_significant(const Range& range);

/// Returns the alpha channel scaled to [0, 1]. The result is empty if `image` has no alpha channel, or one that is
/// not significant. `parameter_name` is for error messages.
FloatImage read_alpha(const ImageView& image, const char* parameter_name);

/// Composites `gray` onto a background that contrasts with the foreground along its whole boundary, for edge
/// extraction. The background is darker if `background_sign` is -1 and brighter if it is 1.
FloatImage composite_on_background(const ConstImageSpan& gray, const ConstImageSpan& alpha, float background_sign);

/// Returns the `background_sign` against which the object's border stands out: 1 if that border is darker than the rest
/// of the object, as a sprite's outline is, and otherwise -1.
float choose_background_sign(const ConstImageSpan& gray, const ConstImageSpan& alpha);

/// Like read_intensity, but composites an alpha-masked image onto a darker background.
FloatImage read_composited_intensity(const ImageView& image, const IntensityNormalization& normalization,
                                     const ChannelWeights& weights = kLumaWeights);

/// Returns `image` without its alpha channel, in its original value range, for display and for the classic systems.
/// A mostly bright foreground is composited onto black, and any other onto white.
Image flatten_alpha(const ImageView& image, const char* parameter_name);

}  // namespace foveate
