// Difference-of-Gaussians (DoG) bands, computed from one pyramid level.
#pragma once

#include <array>

#include "image/float_image.hpp"

namespace foveate {

inline constexpr int kBandsPerOctave = 3;

/// The bands of one octave, plus one below and one above for extremum detection. Bright blobs are positive.
using DogStack = std::array<FloatImage, kBandsPerOctave + 2>;

/// `level` is a pyramid level or a subview of one.
DogStack compute_dog_stack(const ConstImageSpan& level);

/// Returns the sigma, in level pixels, of the Laplacian of Gaussian that a band approximates. `band_index` may be
/// fractional.
float compute_band_sigma(float band_index);

/// Returns band 0 of compute_dog_stack.
FloatImage compute_finest_band(const ConstImageSpan& level);

/// Returns the absolute value of the finest band of `level` (Meierfrankenfeld and Kopecz, equation 1).
FloatImage compute_rectified_band(const ConstImageSpan& level);

}  // namespace foveate
