// The spectra of one log-polar image of an object: Wechsler and Zimmerman, figure 1.
#pragma once

#include "classic/attention_loop.hpp"
#include "classic/fourier_transform.hpp"
#include "classic/grayscale_input.hpp"
#include "foveate/log_polar.hpp"

namespace foveate {

struct LogPolarFeatures {
  LogPolarOptions map;  ///< with its radius in pixels of the input image
  Point center;
  HalfSpectrum image_spectrum;           ///< of the log-polar image, standardized to mean 0 and variance 1
  HalfSpectrum laplacian_spectrum;       ///< of the log-polar image's Laplacian
  IntensityNormalization normalization;  ///< from the caller's intensities to the standardized ones
};

/// Samples `input` directly. Throws std::invalid_argument if it is uniform within `map.radius` of `center`.
LogPolarFeatures extract_log_polar_features(const GrayscaleInput& input, const LogPolarOptions& map, Point center);

/// Routing magnifies the blur of a small object, and features are comparable only at equal blur. Routed features are
/// therefore extracted at discrete blur levels: at level k, the routed image has a blur of 2^k of its pixels.
inline constexpr int kRoutedBlurLevelCount = 4;

/// Returns the sharpest blur level that `attention.routed` supports.
int compute_min_blur_level(const AttentionResult& attention);

/// Samples `attention.routed` at `blur_level`, with kPublishedRadius in place of `map.radius`. Throws as above.
LogPolarFeatures extract_routed_features(LogPolarOptions map, const AttentionResult& attention, int blur_level);

}  // namespace foveate
