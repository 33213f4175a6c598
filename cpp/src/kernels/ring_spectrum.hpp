// The arithmetic of the log-polar descriptor: gradients on rings, and functions of their angular Fourier spectra.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/array_view.hpp"

namespace foveate::kernels {

inline constexpr int kAngularBinCount = 32;
inline constexpr int kRingCount = 6;  ///< gradient rings, which lie between kRingCount + 1 sample rings
inline constexpr int kGradientChannelCount = 3;
inline constexpr int kSignalCount = kGradientChannelCount * kRingCount;
inline constexpr int kHarmonicCount = kLaneCount / 2;
inline constexpr int kDescriptorSize = kSignalCount * kLaneCount;
/// The magnitudes, the relative phases of adjacent rings, and the relative phases of the first and last channel.
inline constexpr int kInvariantFeatureCount =
    kDescriptorSize / 2 + kGradientChannelCount * (kRingCount - 1) * kLaneCount + kRingCount * kLaneCount;

/// kHarmonicCount complex Fourier coefficients for each signal.
using LogPolarDescriptor = std::array<float, kDescriptorSize>;
using QuantizedDescriptor = std::array<std::int8_t, kDescriptorSize>;
using InvariantFeatures = std::array<float, kInvariantFeatureCount>;
/// One correlation for each rotation by a whole number of angular bins.
using AngularCorrelation = std::array<float, kAngularBinCount>;

/// For each ring, the factors that convert a difference of samples to a gradient.
struct RingScales {
  std::array<float, kRingCount> radial, tangential;
};

/// Fills `signals` with kSignalCount rows of kAngularBinCount values: the radial gradient, the tangential gradient and
/// the magnitude, with the magnitude compressed to the power 3/4. If `polarity_invariant`, the first two channels hold
/// the gradient at twice its angle, which contrast inversion leaves unchanged.
void compute_ring_gradients(const float* samples, const RingScales& scales, bool polarity_invariant, float* signals);

/// Scales `values` to the L2 norm `target_norm`. `count` is a multiple of kLaneCount.
void normalize_vector(float* values, int count, float target_norm);

/// Computes the rotation-invariant features of `descriptor`, with an L2 norm of 1.
void compute_invariant_features(const LogPolarDescriptor& descriptor, InvariantFeatures& features);

/// Correlates `query` with `reference` rotated by each angular bin, and returns the maximum, or 0 if that is negative.
/// `fourier_basis` has a row of kAngularBinCount values for the real and for the imaginary part of each harmonic.
float correlate_spectra(const LogPolarDescriptor& query, const QuantizedDescriptor& reference,
                        const float* fourier_basis, AngularCorrelation& correlation);

/// output[i] = round(values[i] * gain), saturated. `count` is a multiple of kLaneCount.
void quantize_values(const float* values, int count, float gain, std::int8_t* output);

}  // namespace foveate::kernels
