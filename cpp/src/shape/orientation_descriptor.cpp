#include "shape/orientation_descriptor.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "image/gaussian_filter.hpp"
#include "kernels/matrix_multiply.hpp"
#include "kernels/ring_spectrum.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

constexpr int kOrientationFieldRadius = 40;  // the radius of the SamplingCircle, in field pixels
constexpr int kOrientationBinCount = 64;     // samples per ring: twice the harmonic count, to avoid aliasing
// Ring radii as fractions of the circle's. The border is excluded, because it is the same for all lessons.
constexpr float kMinOrientationRingRadius = 0.14F;
constexpr float kMaxOrientationRingRadius = 0.78F;
constexpr float kOrientationSmoothingSigma = 1.0F;  // in field pixels
constexpr int kOrientationSampleCount = OrientationDescriptor::kRingCount * kOrientationBinCount;
constexpr int kRingSpectrumSize = 2 * OrientationDescriptor::kHarmonicCount;

/// The sample positions in a unit circle, and the DFT matrices along a ring.
struct OrientationTables {
  std::array<float, kOrientationSampleCount> x{}, y{};
  std::array<float, OrientationDescriptor::kRingCount> ring_weights{};
  FloatImage forward_dft{kRingSpectrumSize, 2 * kOrientationBinCount};  // rows: real samples, then imaginary samples
  FloatImage inverse_dft{kOrientationBinCount, kRingSpectrumSize};

  OrientationTables() {
    constexpr double kRadiansPerBin = 2 * kPi / kOrientationBinCount;
    for (int ring = 0; ring < OrientationDescriptor::kRingCount; ++ring) {
      const float radius = kMinOrientationRingRadius + (kMaxOrientationRingRadius - kMinOrientationRingRadius) *
                                                           static_cast<float>(ring) /
                                                           (OrientationDescriptor::kRingCount - 1);
      ring_weights[ring] = std::sqrt(radius);  // equal areas contribute equally to a correlation
      for (int bin = 0; bin < kOrientationBinCount; ++bin) {
        x[ring * kOrientationBinCount + bin] = radius * static_cast<float>(std::cos(bin * kRadiansPerBin));
        y[ring * kOrientationBinCount + bin] = radius * static_cast<float>(std::sin(bin * kRadiansPerBin));
      }
    }
    for (int k = 0; k < OrientationDescriptor::kHarmonicCount; ++k) {
      // Skip harmonic 0, which is rotation-invariant, and -2, a uniform orientation that comes from the illumination.
      const int signed_index = k - OrientationDescriptor::kHarmonicCount / 2 - 1;
      const int harmonic = signed_index + (signed_index >= -2 ? 1 : 0) + (signed_index >= -1 ? 1 : 0);
      for (int bin = 0; bin < kOrientationBinCount; ++bin) {
        // The + 2 expresses the double angle relative to the radial direction.
        const double phase = -(harmonic + 2) * bin * kRadiansPerBin;
        forward_dft.at(k, bin) = forward_dft.at(OrientationDescriptor::kHarmonicCount + k, kOrientationBinCount + bin) =
            static_cast<float>(std::cos(phase));
        forward_dft.at(OrientationDescriptor::kHarmonicCount + k, bin) = static_cast<float>(std::sin(phase));
        forward_dft.at(k, kOrientationBinCount + bin) = -static_cast<float>(std::sin(phase));
        inverse_dft.at(bin, k) = static_cast<float>(std::cos(harmonic * bin * kRadiansPerBin));
        inverse_dft.at(bin, OrientationDescriptor::kHarmonicCount + k) =
            -static_cast<float>(std::sin(harmonic * bin * kRadiansPerBin));
      }
    }
  }
};

const OrientationTables& get_orientation_tables() {
  static const OrientationTables tables;
  return tables;
}

}  // namespace

SamplingCircle compute_sampling_circle(const ShapeModel& shape) {
  return {0.5 * (shape.bounds_min + shape.bounds_max),
          (shape.bounds_max.x - shape.bounds_min.x + shape.bounds_max.y - shape.bounds_min.y) / 4};
}

OrientationField::OrientationField(const Pyramid& pyramid, const SamplingCircle& circle) {
  constexpr int kSide = 2 * kOrientationFieldRadius;
  const double pixel_spacing = circle.radius / kOrientationFieldRadius;
  const Similarity to_image =
      Similarity::from_scale(pixel_spacing, circle.center - Point{circle.radius, circle.radius});
  to_field_ = to_image.inverse();
  const int level =
      std::clamp(static_cast<int>(std::lround(std::log2(pixel_spacing))), 0, pyramid.get_level_count() - 1);
  const double level_scale = 1.0 / (1 << level);
  const FloatImage intensity(kSide + 2, kSide + 2);
  kernels::warp_affine(
      pyramid.get_level(level, compute_sampling_box(circle.center.x * level_scale, circle.center.y * level_scale,
                                                    (circle.radius + 2 * pixel_spacing) * level_scale)),
      (Similarity::from_scale(level_scale) * to_image * Similarity::from_scale(1, {-1, -1})).to_kernel_transform(),
      intensity);
  const auto compute_gradient = [&intensity](int x, int y) {
    return std::array{intensity.at(x + 2, y + 1) - intensity.at(x, y + 1),
                      intensity.at(x + 1, y + 2) - intensity.at(x + 1, y)};
  };

  // The weight saturates, with 0.5 at the median energy, so a specular highlight weighs little more than a weak line.
  std::vector<float> energies;
  for (int y = kSide / 4; y < 3 * kSide / 4; y += 3) {
    for (int x = kSide / 4; x < 3 * kSide / 4; x += 3)
      energies.push_back(square(compute_gradient(x, y)[0]) + square(compute_gradient(x, y)[1]));
  }
  const float median_energy = compute_median(energies) + square(Pyramid::kIntensityEpsilon);
  const std::array<FloatImage, 2> unsmoothed{FloatImage(kSide, kSide), FloatImage(kSide, kSide)};
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const auto [dx, dy] = compute_gradient(x, y);
      const float gain = 1 / (dx * dx + dy * dy + median_energy);
      unsmoothed[0].at(x, y) = gain * (dx * dx - dy * dy);
      unsmoothed[1].at(x, y) = gain * 2 * dx * dy;
    }
  }
  double_angle_ = {blur_image(unsmoothed[0], kOrientationSmoothingSigma),
                   blur_image(unsmoothed[1], kOrientationSmoothingSigma)};
}

OrientationDescriptor OrientationField::compute_descriptor(const SamplingCircle& circle) const {
  const OrientationTables& tables = get_orientation_tables();
  const kernels::AffineTransform transform =
      (to_field_ * Similarity::from_scale(circle.radius, circle.center)).to_kernel_transform();
  std::array<float, std::size_t{2} * kOrientationSampleCount> samples;
  for (std::size_t ring = 0; ring < OrientationDescriptor::kRingCount; ++ring) {
    for (std::size_t component = 0; component < 2; ++component) {
      float* row = &samples[(2 * ring + component) * kOrientationBinCount];
      kernels::sample_points(double_angle_[component], transform, &tables.x[ring * kOrientationBinCount],
                             &tables.y[ring * kOrientationBinCount], kOrientationBinCount, row);
      for (int bin = 0; bin < kOrientationBinCount; ++bin) row[bin] *= tables.ring_weights[ring];
    }
  }
  OrientationDescriptor descriptor;
  kernels::multiply_matrices(
      {samples.data(), 2 * kOrientationBinCount, OrientationDescriptor::kRingCount,
       std::ptrdiff_t{2} * kOrientationBinCount},
      tables.forward_dft,
      {descriptor.spectrum.data(), kRingSpectrumSize, OrientationDescriptor::kRingCount, kRingSpectrumSize});
  kernels::normalize_vector(descriptor.spectrum.data(), static_cast<int>(descriptor.spectrum.size()), 1);
  return descriptor;
}

OrientationMatch correlate_orientations(const OrientationDescriptor& query, const OrientationDescriptor& reference) {
  constexpr int kImaginaryOffset = OrientationDescriptor::kHarmonicCount;
  std::array<float, kRingSpectrumSize> cross_spectrum{};
  for (std::size_t ring = 0; ring < OrientationDescriptor::kRingCount; ++ring) {
    const float* a = &query.spectrum[ring * kRingSpectrumSize];
    const float* b = &reference.spectrum[ring * kRingSpectrumSize];
    for (int k = 0; k < kImaginaryOffset; ++k) {
      cross_spectrum[k] += a[k] * b[k] + a[kImaginaryOffset + k] * b[kImaginaryOffset + k];
      cross_spectrum[kImaginaryOffset + k] += a[kImaginaryOffset + k] * b[k] - a[k] * b[kImaginaryOffset + k];
    }
  }
  std::array<float, kOrientationBinCount> correlation;
  kernels::multiply_matrices({cross_spectrum.data(), kRingSpectrumSize, 1, kRingSpectrumSize},
                             get_orientation_tables().inverse_dft,
                             {correlation.data(), kOrientationBinCount, 1, kOrientationBinCount});
  const auto peak_bin =
      static_cast<int>(std::max_element(correlation.begin(), correlation.end()) - correlation.begin());
  const float bin_offset =
      interpolate_parabolic_peak(correlation[(peak_bin + kOrientationBinCount - 1) % kOrientationBinCount],
                                 correlation[peak_bin], correlation[(peak_bin + 1) % kOrientationBinCount]);
  return {correlation[peak_bin], -360.0 * (static_cast<float>(peak_bin) + bin_offset) / kOrientationBinCount};
}

}  // namespace foveate
