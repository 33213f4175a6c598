#include "kernels/ring_spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>
#include <random>
#include <vector>

#include "support/array_fixtures.hpp"
#include "support/simd_targets.hpp"

namespace foveate::kernels {
namespace {

template <class Descriptor>
std::complex<double> get_coefficient(const Descriptor& descriptor, int signal, int harmonic) {
  return {static_cast<double>(descriptor[signal * kLaneCount + 2 * harmonic]),
          static_cast<double>(descriptor[signal * kLaneCount + 2 * harmonic + 1])};
}

TEST_CASE("compute_ring_gradients compresses the gradient, and doubles its angle if polarity_invariant") {
  constexpr int kChannelSize = kRingCount * kAngularBinCount;
  std::mt19937 generator(3);
  const auto samples = fixtures::make_random_array<std::array<float, kChannelSize + kAngularBinCount>>(generator, 1000);
  const auto get_sample = [&](int ring, int bin) {
    return samples[ring * kAngularBinCount + (bin + kAngularBinCount) % kAngularBinCount];
  };
  const RingScales scales{{1, 2, 3, 4, 5, 6}, {0.6F, 0.5F, 0.4F, 0.3F, 0.2F, 0.1F}};
  for_each_simd_target([&] {
    for (const bool polarity_invariant : {false, true}) {
      std::array<float, std::size_t{kSignalCount} * kAngularBinCount> signals{};
      compute_ring_gradients(samples.data(), scales, polarity_invariant, signals.data());
      for (int i = 0; i < kChannelSize; ++i) {
        const int ring = i / kAngularBinCount, bin = i % kAngularBinCount;
        const float radial = get_sample(ring + 1, bin) - get_sample(ring, bin);
        const float tangential = get_sample(ring, bin + 1) + get_sample(ring + 1, bin + 1) - get_sample(ring, bin - 1) -
                                 get_sample(ring + 1, bin - 1);
        const std::complex<float> gradient(scales.radial[ring] * radial, scales.tangential[ring] * tangential);
        const float magnitude = std::pow(std::abs(gradient), 0.75F);
        const std::complex<float> expected =
            std::polar(magnitude, (polarity_invariant ? 2.0F : 1.0F) * std::arg(gradient));
        CHECK(std::abs(std::complex<float>(signals[i], signals[kChannelSize + i]) - expected) < 0.01 * magnitude);
        CHECK(std::abs(signals[2 * kChannelSize + i] - magnitude) < 0.01 * magnitude);
      }
    }
  });
}

TEST_CASE("compute_invariant_features returns square roots of magnitudes and relative phases, with norm 1") {
  std::mt19937 generator(4);
  const auto descriptor = fixtures::make_random_array<LogPolarDescriptor>(generator, 1000);
  std::vector<double> expected;
  expected.reserve(kInvariantFeatureCount);
  for (int i = 0; i < kSignalCount * kHarmonicCount; ++i)
    expected.push_back(std::sqrt(std::abs(get_coefficient(descriptor, i / kHarmonicCount, i % kHarmonicCount))));
  const auto append_relative_phases = [&](int first_signal, int second_signal) {
    for (int k = 0; k < kHarmonicCount; ++k) {
      const std::complex<double> product =
          get_coefficient(descriptor, first_signal, k) * std::conj(get_coefficient(descriptor, second_signal, k));
      const std::complex<double> compressed = std::polar(std::pow(std::abs(product), 0.25), std::arg(product));
      expected.insert(expected.end(), {compressed.real(), compressed.imag()});
    }
  };
  for (int signal = 0; signal < kSignalCount; ++signal) {
    if (signal % kRingCount + 1 < kRingCount) append_relative_phases(signal, signal + 1);
  }
  for (int ring = 0; ring < kRingCount; ++ring) append_relative_phases(ring, 2 * kRingCount + ring);
  REQUIRE(expected.size() == kInvariantFeatureCount);
  const double norm = std::sqrt(std::inner_product(expected.begin(), expected.end(), expected.begin(), 0.0));
  for_each_simd_target([&] {
    InvariantFeatures features{};
    compute_invariant_features(descriptor, features);
    for (int i = 0; i < kInvariantFeatureCount; ++i) CHECK(std::abs(features[i] - expected[i] / norm) < 1e-3);
  });
}

TEST_CASE("correlate_spectra multiplies the cross spectrum by fourier_basis and returns the maximum") {
  std::mt19937 generator(5);
  const auto query = fixtures::make_random_array<LogPolarDescriptor>(generator, 9);
  const auto reference = fixtures::make_random_array<QuantizedDescriptor>(generator, 127);
  const auto basis =
      fixtures::make_random_array<std::array<float, std::size_t{kLaneCount} * kAngularBinCount>>(generator, 3);
  AngularCorrelation expected{};
  for (int i = 0; i < kSignalCount * kHarmonicCount; ++i) {
    const int signal = i / kHarmonicCount, k = i % kHarmonicCount;
    const auto product =
        std::complex<float>(get_coefficient(query, signal, k) * std::conj(get_coefficient(reference, signal, k)));
    for (int bin = 0; bin < kAngularBinCount; ++bin) {
      expected[bin] += product.real() * basis[2 * k * kAngularBinCount + bin] +
                       product.imag() * basis[(2 * k + 1) * kAngularBinCount + bin];
    }
  }
  for_each_simd_target([&] {
    AngularCorrelation actual{};
    CHECK(correlate_spectra(query, reference, basis.data(), actual) ==
          *std::max_element(expected.begin(), expected.end()));
    CHECK(actual == expected);  // integers below 2^24 are exact
  });
}

TEST_CASE("normalize_vector scales to target_norm") {
  for_each_simd_target([] {
    std::array<float, kLaneCount> values{3, -4};
    normalize_vector(values.data(), kLaneCount, 10);
    CHECK(values[0] == doctest::Approx(6));
    CHECK(values[1] == doctest::Approx(-8));
  });
}

TEST_CASE("quantize_values rounds to nearest and saturates") {
  for_each_simd_target([] {
    const std::array<float, kLaneCount> values{0.7F, -0.8F, 63.4F, 100, -100};
    std::array<std::int8_t, kLaneCount> quantized{};
    quantize_values(values.data(), kLaneCount, 2, quantized.data());
    CHECK(quantized == std::array<std::int8_t, kLaneCount>{1, -2, 127, 127, -128});
  });
}

}  // namespace
}  // namespace foveate::kernels
