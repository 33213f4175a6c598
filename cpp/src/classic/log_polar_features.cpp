#include "classic/log_polar_features.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "classic/log_polar_laplacian.hpp"
#include "classic/log_polar_sampling.hpp"
#include "image/gaussian_filter.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

/// Returns the blur of `attention.routed`, in its own pixels.
float compute_routed_blur(const AttentionResult& attention) {
  return static_cast<float>(std::max(kRoutedObjectSize / attention.path.back().size, 1.0));
}

LogPolarFeatures compute_features_from_samples(const ConstImageSpan& samples,
                                               const IntensityNormalization& normalization, const LogPolarOptions& map,
                                               Point center) {
  const kernels::ValueRange range = kernels::compute_value_range(samples);
  require(range.high - range.low >= kMinSignificantContrast, "image is flat within ", map.radius, " pixels of (",
          center.x, ", ", center.y, "); pass an image of an object, and set center if the object is off-center");
  HalfSpectrum spectrum = compute_fourier_transform(samples);
  const double mean = std::exchange(spectrum.values[0], 0).real() / (static_cast<double>(map.rings) * map.angles);
  const double stddev = std::sqrt(compute_image_variance(spectrum));
  for (Complex& value : spectrum.values) value *= static_cast<float>(1 / stddev);
  return {map,
          center,
          std::move(spectrum),
          compute_fourier_transform(compute_log_polar_laplacian(samples)),
          {normalization.offset + mean / normalization.gain, normalization.gain / stddev}};
}

}  // namespace

LogPolarFeatures extract_log_polar_features(const GrayscaleInput& input, const LogPolarOptions& map, Point center) {
  return compute_features_from_samples(warp_to_log_polar(input.intensity, map, center, input.background),
                                       input.normalization, map, center);
}

int compute_min_blur_level(const AttentionResult& attention) {
  // In levels. A blur mismatch up to this costs less accuracy than the detail that the next level removes.
  constexpr float kLevelTolerance = 0.4F;
  return std::min(static_cast<int>(std::ceil(std::log2(compute_routed_blur(attention)) - kLevelTolerance)),
                  kRoutedBlurLevelCount - 1);
}

LogPolarFeatures extract_routed_features(LogPolarOptions map, const AttentionResult& attention, int blur_level) {
  const FloatImage routed = blur_image(
      attention.routed, compute_incremental_sigma(compute_routed_blur(attention), static_cast<float>(1 << blur_level)));
  const Gaze& gaze = attention.path.back();
  map.radius = kPublishedRadius;
  const FloatImage samples =
      warp_to_log_polar(routed, map, get_image_center(routed.width, routed.height), attention.background);
  map.radius *= gaze.size / kRoutedObjectSize;
  return compute_features_from_samples(samples, attention.normalization, map, gaze.center);
}

}  // namespace foveate
