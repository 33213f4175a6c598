#include "inspection/photometric_alignment.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>

namespace foveate {
namespace {

using kernels::IlluminationModel;

/// The indices into IlluminationModel::coefficients of the fitted terms, in the order in which they become free.
struct IlluminationTerm {
  int factor, monomial;
};
constexpr int kIlluminationTermCount = 15;
constexpr std::array<IlluminationTerm, kIlluminationTermCount> kIlluminationTerms{{{0, 0},
                                                                                   {1, 0},
                                                                                   {2, 0},
                                                                                   {0, 1},
                                                                                   {0, 2},
                                                                                   {1, 1},
                                                                                   {1, 2},
                                                                                   {2, 1},
                                                                                   {2, 2},
                                                                                   {0, 3},
                                                                                   {0, 4},
                                                                                   {0, 5},
                                                                                   {1, 3},
                                                                                   {1, 4},
                                                                                   {1, 5}}};
/// If the second basis value is a tone curve, its constant term is held at 0 until this many terms are free.
constexpr int kToneCurveTermIndex = 2, kMinToneCurveTermCount = 9;
/// Per sample. It is small enough to affect only the coefficients that the samples leave undetermined.
constexpr float kIlluminationRidge = 2e-5F;
constexpr float kMinIlluminationContrast = 1e-3F;

/// One iteration of reweighted least squares with Tukey's biweight. The schedule enables higher-order terms only as it
/// tightens `outlier_threshold`, so that they cannot absorb a large defect.
struct IlluminationFitStage {
  int term_count;           // the leading terms that are free; the others are constrained to 0
  float outlier_threshold;  // the residual at which the weight reaches 0, as a fraction of the contrast
};
constexpr std::array<IlluminationFitStage, 8> kIlluminationFitSchedule{
    {{3, HUGE_VALF}, {3, 1.2F}, {3, 0.8F}, {7, 0.6F}, {7, 0.45F}, {9, 0.35F}, {15, 0.3F}, {15, 0.3F}}};

/// The regression of one channel.
class IlluminationRegression {
 public:
  IlluminationRegression(const kernels::BasisImages& basis, const ConstImageSpan& observed,
                         const std::vector<Pixel>& samples)
      : residuals(samples.size()),
        model{{}, 2 / static_cast<float>(observed.width), 2 / static_cast<float>(observed.height)},
        terms_(samples.size(), kIlluminationTermCount),
        has_tone_curve_(basis.second.data == nullptr) {
    for (Eigen::Index i = 0; i < residuals.size(); ++i) {
      const Pixel pixel = samples[i];
      const std::array factors{1.0F, basis.get_first(pixel), basis.get_second(pixel)};
      const auto monomials = model.compute_monomials(pixel);
      for (int k = 0; k < kIlluminationTermCount; ++k)
        terms_(i, k) = factors[kIlluminationTerms[k].factor] * monomials[kIlluminationTerms[k].monomial];
      residuals[i] = observed.at(pixel.x, pixel.y);
    }
  }

  /// Fits the residuals, so that the ridge keeps the previous coefficients where there are no inliers.
  void update_model(const Eigen::ArrayXf& weights, int term_count) {
    using Matrix = Eigen::Matrix<double, kIlluminationTermCount, kIlluminationTermCount>;
    using Vector = Eigen::Matrix<double, kIlluminationTermCount, 1>;
    const auto is_free = [&](int k) {
      return k != kToneCurveTermIndex || !has_tone_curve_ || term_count >= kMinToneCurveTermCount;
    };
    Matrix matrix = kIlluminationRidge * static_cast<double>(weights.size()) * Matrix::Identity();
    Vector rhs = Vector::Zero();
    Eigen::ArrayXf weighted(weights.size());
    for (int row = 0; row < term_count; ++row) {
      if (!is_free(row)) continue;
      weighted = weights * terms_.col(row);
      rhs[row] = (weighted * residuals).sum();
      for (int column = 0; column <= row; ++column)
        matrix(row, column) += is_free(column) ? (weighted * terms_.col(column)).sum() : 0;
    }
    const Vector update = matrix.llt().solve(rhs);
    for (int k = 0; k < term_count; ++k) {
      model.coefficients[kIlluminationTerms[k].factor][kIlluminationTerms[k].monomial] += static_cast<float>(update[k]);
      residuals -= static_cast<float>(update[k]) * terms_.col(k);
    }
  }

  /// Returns the range of the predictions at the center of the image.
  float compute_contrast() const {
    const auto predictions = model.coefficients[1][0] * terms_.col(1) + model.coefficients[2][0] * terms_.col(2);
    return predictions.maxCoeff() - predictions.minCoeff();
  }

  Eigen::ArrayXf residuals;
  IlluminationModel model;

 private:
  Eigen::ArrayXXf terms_;
  bool has_tone_curve_;
};

}  // namespace

std::vector<IlluminationModel> fit_illumination(const std::vector<kernels::BasisImages>& bases,
                                                const std::vector<ConstImageSpan>& observed,
                                                const std::vector<Pixel>& samples) {
  std::vector<IlluminationRegression> regressions;
  regressions.reserve(bases.size());
  for (std::size_t c = 0; c < bases.size(); ++c) regressions.emplace_back(bases[c], observed[c], samples);
  float contrast = kMinIlluminationContrast;
  Eigen::ArrayXf weights(samples.size());
  for (const auto [term_count, outlier_threshold] : kIlluminationFitSchedule) {
    weights.setZero();
    for (const IlluminationRegression& regression : regressions) weights = weights.max(regression.residuals.abs());
    weights = (1 - (weights * (1 / (outlier_threshold * contrast))).square()).max(0).square();
    for (IlluminationRegression& regression : regressions) regression.update_model(weights, term_count);
    if (term_count > kIlluminationFitSchedule[0].term_count) continue;
    contrast = kMinIlluminationContrast;
    for (const IlluminationRegression& regression : regressions)
      contrast = std::max(contrast, regression.compute_contrast());
  }
  std::vector<IlluminationModel> models;
  models.reserve(regressions.size());
  for (const IlluminationRegression& regression : regressions) models.push_back(regression.model);
  return models;
}

}  // namespace foveate
