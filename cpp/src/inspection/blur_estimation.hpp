#pragma once

#include "kernels/array_view.hpp"

namespace foveate {

/// Returns the sigma of the Gaussian blur of `sharp` that maximizes its gradient correlation with `blurred` where
/// `valid_mask` is 1, or 0 if no blur improves the correlation. The candidates range from `min_sigma` to 8 times that.
float estimate_relative_blur(const ConstImageSpan& sharp, const ConstImageSpan& blurred,
                             const ConstImageSpan& valid_mask, float min_sigma);

}  // namespace foveate
