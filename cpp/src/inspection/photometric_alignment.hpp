// Fits the illumination under which a lesson best predicts another image.
#pragma once

#include <vector>

#include "kernels/image_comparison.hpp"

namespace foveate {

/// Returns a model for each channel that predicts `observed` from `bases` at `samples`, which is not empty. The basis
/// values range from about 0 to 1. The fit is robust to a minority of outliers, which the channels share.
std::vector<kernels::IlluminationModel> fit_illumination(const std::vector<kernels::BasisImages>& bases,
                                                         const std::vector<ConstImageSpan>& observed,
                                                         const std::vector<Pixel>& samples);

}  // namespace foveate
