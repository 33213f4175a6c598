#include "kernels/ring_spectrum.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ring_spectrum.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {
namespace {

constexpr float kSpectrumEpsilon = 1e-20F;

/// Returns a * conj(b), for interleaved real and imaginary parts.
HWY_INLINE FloatVec multiply_by_conjugate(FloatVec a, FloatVec b) {
  const FloatVec cross_terms = hn::Reverse2(kFloat, a) * hn::DupOdd(b);
  return hn::MulAdd(a, hn::DupEven(b), hn::OddEven(hn::Neg(cross_terms), cross_terms));
}

}  // namespace

void compute_ring_gradients(const float* samples, const RingScales& scales, bool polarity_invariant, float* signals) {
  // Sums of adjacent sample rings, padded circularly by 1 bin on each side.
  float ring_sums[kRingCount][kAngularBinCount + 2];
  for (int ring = 0; ring < kRingCount; ++ring) {
    const float* inner = samples + ring * kAngularBinCount;
    for (int i = 0; i < kAngularBinCount; i += kVectorWidth)
      store(load(inner + i) + load(inner + kAngularBinCount + i), ring_sums[ring] + 1 + i);
    ring_sums[ring][0] = inner[kAngularBinCount - 1] + inner[2 * kAngularBinCount - 1];
    ring_sums[ring][kAngularBinCount + 1] = inner[0] + inner[kAngularBinCount];
  }
  for (int ring = 0; ring < kRingCount; ++ring) {
    for (int i = 0; i < kAngularBinCount; i += kVectorWidth) {
      const int index = ring * kAngularBinCount + i;
      const FloatVec radial =
          (load(samples + index + kAngularBinCount) - load(samples + index)) * splat(scales.radial[ring]);
      const FloatVec tangential =
          (load(ring_sums[ring] + i + 2) - load(ring_sums[ring] + i)) * splat(scales.tangential[ring]);
      const FloatVec magnitude =
          hn::Sqrt(hn::MulAdd(radial, radial, hn::MulAdd(tangential, tangential, splat(kSpectrumEpsilon))));
      const FloatVec compression = hn::ApproximateReciprocalSqrt(hn::Sqrt(magnitude));  // magnitude^(-1/4)
      const FloatVec double_angle_gain = compression / magnitude;
      store(polarity_invariant ? (radial * radial - tangential * tangential) * double_angle_gain : radial * compression,
            signals + index);
      store(polarity_invariant ? splat(2) * radial * tangential * double_angle_gain : tangential * compression,
            signals + kRingCount * kAngularBinCount + index);
      store(magnitude * compression, signals + 2 * kRingCount * kAngularBinCount + index);
    }
  }
}

void normalize_vector(float* values, int count, float target_norm) {
  FloatVec energy = splat(kSpectrumEpsilon);
  for (int i = 0; i < count; i += kVectorWidth) energy = hn::MulAdd(load(values + i), load(values + i), energy);
  const FloatVec gain = splat(target_norm / std::sqrt(sum_lanes(energy)));
  for (int i = 0; i < count; i += kVectorWidth) store(load(values + i) * gain, values + i);
}

void compute_invariant_features(const LogPolarDescriptor& descriptor, InvariantFeatures& features) {
  // Each phasor has the fourth root of its coefficient's magnitude, so that a product of two has the same scale as
  // the magnitude features, which are square roots.
  LogPolarDescriptor phasors;
  // Stores the phasors of one vector of coefficients, and returns the square roots of their magnitudes.
  const auto compress_coefficients = [&](int i) HWY_ATTR {
    const FloatVec value = load(&descriptor[i]);
    const FloatVec squared = hn::MulAdd(value, value, splat(kSpectrumEpsilon));
    const FloatVec root = hn::Sqrt(hn::Sqrt(squared + hn::Reverse2(kFloat, squared)));
    store(value * hn::ApproximateReciprocalSqrt(root * root * root), &phasors[i]);
    return root;
  };
  float* output = features.data();
  for (int i = 0; i < kDescriptorSize; i += 2 * kVectorWidth, output += kVectorWidth) {
    store(hn::ConcatEven(kFloat, compress_coefficients(i + kVectorWidth), compress_coefficients(i)), output);
  }
  const auto append_relative_phases = [&](int first_signal, int second_signal, int signal_count) HWY_ATTR {
    for (int i = 0; i < signal_count * kLaneCount; i += kVectorWidth, output += kVectorWidth) {
      store(multiply_by_conjugate(load(&phasors[first_signal * kLaneCount + i]),
                                  load(&phasors[second_signal * kLaneCount + i])),
            output);
    }
  };
  for (int channel = 0; channel < kGradientChannelCount; ++channel)
    append_relative_phases(channel * kRingCount, channel * kRingCount + 1, kRingCount - 1);
  append_relative_phases(0, 2 * kRingCount, kRingCount);
  normalize_vector(features.data(), kInvariantFeatureCount, 1);
}

float correlate_spectra(const LogPolarDescriptor& query, const QuantizedDescriptor& reference,
                        const float* fourier_basis, AngularCorrelation& correlation) {
  float cross_spectrum[kLaneCount];  // summed over the signals
  for (int i = 0; i < kLaneCount; i += kVectorWidth) {
    FloatVec direct_products = splat(0);
    FloatVec swapped_products = splat(0);
    for (int index = i; index < kDescriptorSize; index += kLaneCount) {
      const FloatVec reference_values = load(&reference[index]);
      direct_products = hn::MulAdd(load(&query[index]), reference_values, direct_products);
      swapped_products = hn::MulAdd(load(&query[index]), hn::Reverse2(kFloat, reference_values), swapped_products);
    }
    store(hn::OddEven(swapped_products - hn::Reverse2(kFloat, swapped_products),
                      direct_products + hn::Reverse2(kFloat, direct_products)),
          cross_spectrum + i);
  }
  FloatVec maximum = splat(0);
  for (int bin = 0; bin < kAngularBinCount; bin += kVectorWidth) {
    FloatVec real = splat(0);
    FloatVec imaginary = splat(0);
    for (int k = 0; k < kLaneCount; k += 2) {
      real = hn::MulAdd(splat(cross_spectrum[k]), load(fourier_basis + k * kAngularBinCount + bin), real);
      imaginary =
          hn::MulAdd(splat(cross_spectrum[k + 1]), load(fourier_basis + (k + 1) * kAngularBinCount + bin), imaginary);
    }
    store(real + imaginary, &correlation[bin]);
    maximum = hn::Max(maximum, real + imaginary);
  }
  return hn::ReduceMax(kFloat, maximum);
}

void quantize_values(const float* values, int count, float gain, std::int8_t* output) {
  const hn::Rebind<std::int8_t, IntTag> byte_tag;
  for (int i = 0; i < count; i += kVectorWidth) {
    hn::StoreU(hn::DemoteTo(byte_tag, hn::NearestInt(load(values + i) * splat(gain))), byte_tag, output + i);
  }
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(compute_ring_gradients);
HWY_EXPORT(normalize_vector);
HWY_EXPORT(compute_invariant_features);
HWY_EXPORT(correlate_spectra);
HWY_EXPORT(quantize_values);

void compute_ring_gradients(const float* samples, const RingScales& scales, bool polarity_invariant, float* signals) {
  HWY_DYNAMIC_DISPATCH(compute_ring_gradients)(samples, scales, polarity_invariant, signals);
}
void normalize_vector(float* values, int count, float target_norm) {
  HWY_DYNAMIC_DISPATCH(normalize_vector)(values, count, target_norm);
}
void compute_invariant_features(const LogPolarDescriptor& descriptor, InvariantFeatures& features) {
  HWY_DYNAMIC_DISPATCH(compute_invariant_features)(descriptor, features);
}
float correlate_spectra(const LogPolarDescriptor& query, const QuantizedDescriptor& reference,
                        const float* fourier_basis, AngularCorrelation& correlation) {
  return HWY_DYNAMIC_DISPATCH(correlate_spectra)(query, reference, fourier_basis, correlation);
}
void quantize_values(const float* values, int count, float gain, std::int8_t* output) {
  HWY_DYNAMIC_DISPATCH(quantize_values)(values, count, gain, output);
}

}  // namespace foveate::kernels
#endif
