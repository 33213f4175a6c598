#include "inspection/blur_estimation.hpp"

#include <cmath>
#include <numeric>
#include <vector>

#include "image/gaussian_filter.hpp"

namespace foveate {
namespace {

/// Blurring removes detail, so a larger sigma must raise the gradient correlation by at least this.
constexpr double kMinBlurCorrelationGain = 0.004;
constexpr int kBlurCandidateCount = 7;  // half an octave apart

/// Returns the sum over `valid_mask` of the dot products of the gradients of `a` and `b`, times 4.
double sum_gradient_products(const ConstImageSpan& a, const ConstImageSpan& b, const ConstImageSpan& valid_mask) {
  std::vector<float> column_sums(a.width);  // one accumulator per column lets the compiler vectorize the inner loop
  for (int y = 1; y + 1 < a.height; ++y) {
    const float *p = a.get_row(y), *q = b.get_row(y), *weight = valid_mask.get_row(y);
    for (int x = 1; x + 1 < a.width; ++x) {
      column_sums[x] += weight[x] * ((p[x + 1] - p[x - 1]) * (q[x + 1] - q[x - 1]) +
                                     (p[x + a.stride] - p[x - a.stride]) * (q[x + b.stride] - q[x - b.stride]));
    }
  }
  return std::accumulate(column_sums.begin(), column_sums.end(), 0.0);
}

}  // namespace

float estimate_relative_blur(const ConstImageSpan& sharp, const ConstImageSpan& blurred,
                             const ConstImageSpan& valid_mask, float min_sigma) {
  const double blurred_energy = sum_gradient_products(blurred, blurred, valid_mask);
  const auto correlate_with_blurred = [&](const ConstImageSpan& image) {
    return sum_gradient_products(image, blurred, valid_mask) /
           std::sqrt(sum_gradient_products(image, image, valid_mask) * blurred_energy + 1e-24);
  };
  float best_sigma = 0;
  double best_correlation = correlate_with_blurred(sharp);
  for (int step = 0; step < kBlurCandidateCount; ++step) {
    const float sigma = min_sigma * std::pow(kSqrt2, static_cast<float>(step));
    const double correlation = correlate_with_blurred(blur_image(sharp, sigma));
    if (correlation < best_correlation) break;
    if (correlation < best_correlation + kMinBlurCorrelationGain) continue;
    best_correlation = correlation;
    best_sigma = sigma;
  }
  return best_sigma;
}

}  // namespace foveate
