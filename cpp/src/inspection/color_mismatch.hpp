// The illumination is fitted for each channel separately, so it also explains an object that has another color all
// over. This module compares the fitted color with the lesson's.
#pragma once

#include "inspection/aligned_pair.hpp"

namespace foveate {

/// Returns the part of the fitted chroma at `pixel` that no change of exposure, tone curve or background explains, as
/// a fraction of the contrast or of half the pixel's brightness if that is larger. It is 0 outside the object's
/// interior, and unless both images have color.
float compute_color_error(const AlignedPair& pair, Pixel pixel);

/// Returns the upper quartile of that error over the interior. The fit does not absorb a smaller area.
float compute_object_color_error(const AlignedPair& pair);

}  // namespace foveate
