#include "shape/rotational_average.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/projective_transform.hpp"
#include "image/gaussian_filter.hpp"
#include "kernels/separable_filter.hpp"

namespace foveate {
namespace {

constexpr int kMaxAveragedRotationCount = 32;
// Edges are compared at a blur of this fraction of the radius, which is the tolerance of their positions.
constexpr float kComparisonBlurFraction = 0.04F;
constexpr float kMinComparisonSigma = 1.2F;
// The edges at a pixel differ if the variance of the gradient exceeds both the first fraction of its mean square, and
// the second of the largest squared mean gradient. An edge that one of two rotations lacks has a fraction of 0.5.
constexpr float kMaxSharedEdgeVarianceFraction = 0.35F;
constexpr float kMinDifferingEdgeEnergyFraction = 0.01F;

/// Calls `visitor(x, y)` for each pixel of `image`.
template <class Visitor>
void for_each_pixel(const ConstImageSpan& image, const Visitor& visitor) {
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) visitor(x, y);
  }
}

/// Returns the squared gradient magnitude of `image`, and 0 on its border.
FloatImage compute_gradient_energy(const ConstImageSpan& image) {
  FloatImage energy(image.width, image.height, 0);
  for (int y = 1; y + 1 < image.height; ++y) {
    for (int x = 1; x + 1 < image.width; ++x)
      energy.at(x, y) =
          square(image.at(x + 1, y) - image.at(x - 1, y)) + square(image.at(x, y + 1) - image.at(x, y - 1));
  }
  return energy;
}

/// Returns the sum of `image` * `weights` over the rotations. `weights` may be empty, and is 0 outside the image.
FloatImage sum_rotations(const ConstImageSpan& image, const ConstImageSpan& weights, Point center, int order) {
  // A border of zeros, which the warp replicates.
  const FloatImage padded(image.width + 2, image.height + 2, 0);
  for_each_pixel(image, [&](int x, int y) {
    padded.at(x + 1, y + 1) = image.at(x, y) * (weights.data != nullptr ? weights.at(x, y) : 1);
  });
  FloatImage sum(image.width, image.height, 0);
  const FloatImage rotated(image.width, image.height);
  const int period_count = order == 0 ? kMaxAveragedRotationCount : order;
  const int rotation_count = std::min(period_count, kMaxAveragedRotationCount);
  for (int i = 0; i < rotation_count; ++i) {
    const int multiple = i * period_count / rotation_count;
    const Similarity rotation = Similarity::from_scale(1, center + Point{1, 1}) *
                                Similarity::from_rotation(360.0 * multiple / period_count) *
                                Similarity::from_scale(1, -1 * center);
    kernels::warp_affine(padded, rotation.to_kernel_transform(), rotated);
    for_each_pixel(sum, [&](int x, int y) { sum.at(x, y) += rotated.at(x, y); });
  }
  return sum;
}

}  // namespace

LessonChannels average_over_rotations(const LessonChannels& channels, Point center, float radius, int order) {
  constexpr float kMinWeightSum = 0.5F;
  const FloatImage ones(channels.intensity.width, channels.intensity.height, 1);
  const FloatImage weight_sum = sum_rotations(ones, channels.valid_mask, center, order);
  const auto compute_mean = [&](const ConstImageSpan& image) {
    FloatImage mean = sum_rotations(image, channels.valid_mask, center, order);
    for_each_pixel(mean, [&](int x, int y) { mean.at(x, y) /= std::max(weight_sum.at(x, y), kMinWeightSum); });
    return mean;
  };
  LessonChannels result{compute_mean(channels.intensity), copy_image(ones), {}, channels.is_silhouette_only};
  for_each_pixel(ones, [&](int x, int y) { result.valid_mask.at(x, y) = weight_sum.at(x, y) < kMinWeightSum ? 0 : 1; });
  inpaint_invalid_pixels(result.intensity, result.valid_mask);
  if (channels.alpha.data != nullptr) result.alpha = compute_mean(channels.alpha);

  const float sigma = std::max(kComparisonBlurFraction * radius, kMinComparisonSigma);
  const auto compute_blurred_energy = [sigma](const LessonChannels& source) {
    return compute_gradient_energy(blur_image(compute_edge_intensity(source), sigma));
  };
  const FloatImage mean_energy = compute_mean(compute_blurred_energy(channels));
  const FloatImage shared_energy = compute_blurred_energy(result);
  const float min_variance = kMinDifferingEdgeEnergyFraction * kernels::compute_value_range(shared_energy).high;
  for_each_pixel(ones, [&](int x, int y) {
    const float variance = mean_energy.at(x, y) - shared_energy.at(x, y);
    if (variance > std::max(kMaxSharedEdgeVarianceFraction * mean_energy.at(x, y), min_variance))
      result.valid_mask.at(x, y) = 0;
  });
  return result;
}

}  // namespace foveate
