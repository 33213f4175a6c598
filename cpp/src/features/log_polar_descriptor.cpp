#include "features/log_polar_descriptor.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/bilinear_sampling.hpp"
#include "kernels/matrix_multiply.hpp"
#include "util/math.hpp"

namespace foveate {
namespace {

using kernels::kAngularBinCount;
using kernels::kHarmonicCount;
using kernels::kRingCount;
using kernels::kSignalCount;

constexpr float kInnermostRingRadius = 0.7F;  // in multiples of the keypoint's scale
// Gradients are weighted by the ring's radius to this power, because outer rings cover more of the object.
constexpr float kRingWeightExponent = 0.3F;
// The weight of harmonic 0. Nearly every keypoint is a blob, so the mean of a ring is not distinctive.
constexpr float kRingMeanWeight = 0.5F;
constexpr float kDescriptorQuantizationGain = 400;  // few components of a unit-norm descriptor exceed 127 / 400
constexpr int kPatternSampleCount = (kRingCount + 1) * kAngularBinCount;

/// The log-polar sample positions for a keypoint of scale 1, and the DFT matrices along a ring.
struct SamplingPattern {
  std::array<float, kPatternSampleCount> x{}, y{};
  kernels::RingScales ring_scales{};
  std::array<float, std::size_t{kAngularBinCount} * kLaneCount> forward_dft{};  // one row per angular bin
  std::array<float, std::size_t{kLaneCount} * kAngularBinCount> inverse_dft{};  // one row per real or imaginary part

  SamplingPattern() {
    constexpr double kRadiansPerBin = 2 * kPi / kAngularBinCount;
    const auto compute_radius = [](double ring) {
      return kInnermostRingRadius * std::pow(kDescriptorRadius / kInnermostRingRadius, ring / kRingCount);
    };
    for (int i = 0; i < kPatternSampleCount; ++i) {
      const int ring = i / kAngularBinCount;
      x[i] = static_cast<float>(compute_radius(ring) * std::cos(i * kRadiansPerBin));
      y[i] = static_cast<float>(compute_radius(ring) * std::sin(i * kRadiansPerBin));
    }
    for (int ring = 0; ring < kRingCount; ++ring) {
      const double weight = std::pow(compute_radius(ring + 0.5), kRingWeightExponent);
      ring_scales.radial[ring] = static_cast<float>(weight / (compute_radius(ring + 1) - compute_radius(ring)));
      ring_scales.tangential[ring] =
          static_cast<float>(weight / (2 * kRadiansPerBin * (compute_radius(ring + 1) + compute_radius(ring))));
    }
    for (int bin = 0; bin < kAngularBinCount; ++bin) {
      for (int component = 0; component < 2 * kHarmonicCount; ++component) {
        const int harmonic = component / 2;
        const double phase = harmonic * bin * kRadiansPerBin;
        const auto basis = static_cast<float>(component % 2 == 0 ? std::cos(phase) : -std::sin(phase));
        forward_dft[bin * kLaneCount + component] = harmonic == 0 ? kRingMeanWeight * basis : basis;
        inverse_dft[component * kAngularBinCount + bin] = basis / kDescriptorQuantizationGain;
      }
    }
  }
};

const SamplingPattern& get_sampling_pattern() {
  static const SamplingPattern pattern;
  return pattern;
}

}  // namespace

LogPolarDescriptor compute_descriptor(const ConstImageSpan& level_image, float x, float y, float scale,
                                      DescriptorPolarity polarity, bool mirrored) {
  const SamplingPattern& pattern = get_sampling_pattern();
  std::array<float, kPatternSampleCount> samples;
  kernels::sample_points(level_image, {mirrored ? -scale : scale, 0, x, 0, scale, y}, pattern.x.data(),
                         pattern.y.data(), kPatternSampleCount, samples.data());
  if (polarity == DescriptorPolarity::Inverted) {
    for (float& sample : samples) sample = -sample;
  }
  std::array<float, std::size_t{kSignalCount} * kAngularBinCount> signals;
  kernels::compute_ring_gradients(samples.data(), pattern.ring_scales, polarity == DescriptorPolarity::Invariant,
                                  signals.data());
  LogPolarDescriptor descriptor;
  kernels::multiply_matrices({signals.data(), kAngularBinCount, kSignalCount, kAngularBinCount},
                             {pattern.forward_dft.data(), kLaneCount, kAngularBinCount, kLaneCount},
                             {descriptor.data(), kLaneCount, kSignalCount, kLaneCount});
  kernels::normalize_vector(descriptor.data(), kernels::kDescriptorSize, 1);
  return descriptor;
}

LogPolarDescriptor rotate_descriptor(LogPolarDescriptor descriptor, float radians) {
  for (int harmonic = 1; harmonic < kHarmonicCount; ++harmonic) {
    const float cosine = std::cos(static_cast<float>(harmonic) * radians);
    const float sine = std::sin(static_cast<float>(harmonic) * radians);
    for (int i = 2 * harmonic; i < kernels::kDescriptorSize; i += kLaneCount) {
      const float real = descriptor[i];
      descriptor[i] = real * cosine + descriptor[i + 1] * sine;
      descriptor[i + 1] = descriptor[i + 1] * cosine - real * sine;
    }
  }
  return descriptor;
}

QuantizedDescriptor quantize_descriptor(const LogPolarDescriptor& descriptor) {
  QuantizedDescriptor quantized;
  kernels::quantize_values(descriptor.data(), kernels::kDescriptorSize, kDescriptorQuantizationGain, quantized.data());
  return quantized;
}

LogPolarDescriptor dequantize_descriptor(const QuantizedDescriptor& quantized) {
  LogPolarDescriptor descriptor;
  std::transform(quantized.begin(), quantized.end(), descriptor.begin(),
                 [](std::int8_t value) { return static_cast<float>(value) * (1 / kDescriptorQuantizationGain); });
  return descriptor;
}

float correlate_rotations(const LogPolarDescriptor& query, const QuantizedDescriptor& reference,
                          AngularCorrelation& correlation) {
  return kernels::correlate_spectra(query, reference, get_sampling_pattern().inverse_dft.data(), correlation);
}

float interpolate_peak_rotation(const AngularCorrelation& correlation, int peak_bin) {
  const float bin_offset =
      interpolate_parabolic_peak(correlation[(peak_bin + kAngularBinCount - 1) % kAngularBinCount],
                                 correlation[peak_bin], correlation[(peak_bin + 1) % kAngularBinCount]);
  return (static_cast<float>(peak_bin) + bin_offset) * static_cast<float>(2 * kPi / kAngularBinCount);
}

}  // namespace foveate
