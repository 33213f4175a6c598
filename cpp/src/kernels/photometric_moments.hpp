// Moments for a per-pixel linear regression of an image on a template.
#pragma once

#include <array>

#include "kernels/array_view.hpp"

namespace foveate::kernels {

/// The regressors model what may differ between two images of one object: gain, blur (variance times gain), the gain's
/// slope in x and in y, and the four pose parameters. The last term is the image itself.
inline constexpr int kPhotometricTermCount = 9;
using PhotometricMoments = std::array<float, std::size_t{kPhotometricTermCount} * kPhotometricTermCount>;

/// Returns the Gram matrix of the terms over the interior pixels where `valid_mask` exceeds `mask_threshold`.
PhotometricMoments compute_photometric_moments(const ConstImageSpan& template_image, const ConstImageSpan& image,
                                               const ConstImageSpan& valid_mask, float mask_threshold);

/// Adds the squared gradient magnitude of `input` to the interior pixels of `accumulator`.
void add_gradient_energy(const ConstImageSpan& input, const ImageSpan& accumulator);

}  // namespace foveate::kernels
