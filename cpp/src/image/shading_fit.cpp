#include "image/shading_fit.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "util/quantile.hpp"

namespace foveate {
namespace {

constexpr std::size_t kShadingHypothesisCount = 16;
constexpr double kMinReferenceDifference = 0.25;  // between two samples, for them to determine the gain
constexpr int kShadingIterationCount = 4;         // in each, the inliers can extend farther along a shading gradient
constexpr double kToleranceToMedianResidual = 6;  // 4 standard deviations of Gaussian noise
constexpr double kShadingRidge = 1e-4;            // per sample; it sets the undetermined coefficients to 0

/// Returns the model without shading that passes through `a`, and through `b` in the channels where that is possible.
ShadingModel make_shading_hypothesis(const ShadingSample& a, const ShadingSample& b, ShadingModel model) {
  for (int c = 0; c < model.channel_count; ++c) {
    const double difference = a.reference[c] - b.reference[c];
    const double gain = std::abs(difference) > kMinReferenceDifference ? (a.color[c] - b.color[c]) / difference : 0;
    model.coefficients[c] = {a.color[c] - gain * a.reference[c], gain, 0, 0};
  }
  return model;
}

/// Corrects `model` by a least-squares fit to the residuals of its inliers.
ShadingModel refit_shading_inliers(const std::vector<ShadingSample>& samples, ShadingModel model) {
  std::array<Eigen::Matrix4d, 3> matrices;
  std::array<Eigen::Vector4d, 3> moments;
  matrices.fill(kShadingRidge * static_cast<double>(samples.size()) * Eigen::Matrix4d::Identity());
  moments.fill(Eigen::Vector4d::Zero());
  for (const ShadingSample& sample : samples) {
    if (!model.is_inlier(sample)) continue;
    const Color predicted = model.predict_color(sample.position, sample.reference);
    for (int c = 0; c < model.channel_count; ++c) {
      const Eigen::Vector4d terms(1, sample.reference[c], sample.position.x, sample.position.y);
      matrices[c].noalias() += terms * terms.transpose();
      moments[c] += (sample.color[c] - predicted[c]) * terms;
    }
  }
  for (int c = 0; c < model.channel_count; ++c)
    Eigen::Map<Eigen::Vector4d>(model.coefficients[c].data()) += matrices[c].inverse() * moments[c];
  return model;
}

}  // namespace

double compute_max_channel_difference(const Color& a, const Color& b) {
  return std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])});
}

Color ShadingModel::predict_color(Point position, const Color& reference) const {
  Color color{};
  for (int c = 0; c < channel_count; ++c) {
    const auto& [offset, gain, x_slope, y_slope] = coefficients[c];
    color[c] = offset + gain * reference[c] + x_slope * position.x + y_slope * position.y;
  }
  return color;
}

ShadingModel fit_shading(const std::vector<ShadingSample>& samples, int channel_count, Range tolerance_range) {
  constexpr std::size_t kPartnerStride = 37;  // a prime, so that the second samples are unrelated to the first
  ShadingModel model{channel_count, {}, tolerance_range.low};
  std::ptrdiff_t max_inlier_count = -1;
  for (std::size_t i = 0; i < kShadingHypothesisCount; ++i) {
    const std::size_t first = i * samples.size() / kShadingHypothesisCount;
    const ShadingModel hypothesis =
        make_shading_hypothesis(samples[first], samples[(first + (i + 1) * kPartnerStride) % samples.size()], model);
    const auto inlier_count = std::count_if(samples.begin(), samples.end(),
                                            [&](const ShadingSample& sample) { return hypothesis.is_inlier(sample); });
    if (inlier_count <= max_inlier_count) continue;
    model = hypothesis;
    max_inlier_count = inlier_count;
  }
  std::vector<double> residuals;
  for (int iteration = 0; iteration < kShadingIterationCount; ++iteration) {
    model = refit_shading_inliers(samples, model);
    residuals.assign(1, 0);
    for (const ShadingSample& sample : samples) {
      if (const double residual = model.compute_residual(sample); residual <= model.tolerance)
        residuals.push_back(residual);
    }
    model.tolerance =
        std::clamp(kToleranceToMedianResidual * compute_median(residuals), tolerance_range.low, tolerance_range.high);
  }
  return model;
}

}  // namespace foveate
