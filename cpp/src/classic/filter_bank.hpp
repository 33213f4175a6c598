#pragma once

#include "foveate/attention.hpp"
#include "image/float_image.hpp"

namespace foveate {

/// Returns the sum of F(x, sigma) over sigma (Meierfrankenfeld and Kopecz, equation 2), at the resolution of
/// `intensity`.
FloatImage sum_rectified_bands(FloatImage intensity, const FilterBank& bank);

}  // namespace foveate
