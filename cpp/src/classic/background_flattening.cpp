#include "classic/background_flattening.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "kernels/matrix_multiply.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

// The background model is a polynomial in x and y, fitted to a square grid of samples with Tukey's biweight.
constexpr int kBackgroundDegree = 4;
constexpr int kBackgroundTermCount = (kBackgroundDegree + 1) * (kBackgroundDegree + 2) / 2;
constexpr int kBackgroundGridSide = 24;
constexpr int kMaxBackgroundIterations = 8;
/// Keeps the polynomial near a constant where an object covers the samples.
constexpr float kBackgroundRidge = 0.05F;

// A background sample differs from the model by less than the larger of: this multiple of the median absolute residual
// on the grid's periphery, and this fraction of the samples' range.
constexpr float kInlierToMedianResidualRatio = 6;
constexpr float kMinInlierRangeFraction = 0.05F;

/// The error of the model, as a fraction of the samples' range: it cannot follow a gradient beyond the outermost ones.
constexpr float kModelErrorRangeFraction = 0.5F / kBackgroundGridSide;

/// Border lines are sought in this fraction of the image side.
constexpr double kMaxBorderLineFraction = 0.02;

using LegendreValues = Eigen::Matrix<float, kBackgroundDegree + 1, 1>;

/// Returns the Legendre polynomials at `pixel`, on an axis of `length` pixels that is mapped to [-1, 1].
LegendreValues evaluate_legendre_basis(int pixel, int length) {
  const float t = static_cast<float>(2 * pixel + 1) / static_cast<float>(length) - 1;
  LegendreValues values;
  values[0] = 1;
  values[1] = t;
  for (int n = 2; n <= kBackgroundDegree; ++n) {
    const auto order = static_cast<float>(n);
    values[n] = ((2 * order - 1) * t * values[n - 1] - (order - 1) * values[n - 2]) / order;
  }
  return values;
}

/// Calls `visit(term_index, x_degree, y_degree)` for each term of the polynomial.
template <class Visitor>
void for_each_background_term(const Visitor& visit) {
  for (int y_degree = 0, term_index = 0; y_degree <= kBackgroundDegree; ++y_degree) {
    for (int x_degree = 0; x_degree + y_degree <= kBackgroundDegree; ++x_degree)
      visit(term_index++, x_degree, y_degree);
  }
}

struct BackgroundSamples {
  Eigen::MatrixXf terms;  ///< one column per sample
  Eigen::ArrayXf intensities;
  std::vector<int> periphery_indices;
};

/// Each sample is the mean of a small window, which suppresses noise and mixes few samples with an object.
BackgroundSamples sample_background_grid(const ConstImageSpan& image) {
  constexpr int kSampleCount = kBackgroundGridSide * kBackgroundGridSide;
  const int radius = std::clamp(std::min(image.width, image.height) / (4 * kBackgroundGridSide), 1, 3);
  BackgroundSamples samples{Eigen::MatrixXf(kBackgroundTermCount, kSampleCount), Eigen::ArrayXf(kSampleCount), {}};
  for (int index = 0; index < kSampleCount; ++index) {
    const int column = index % kBackgroundGridSide;
    const int row = index / kBackgroundGridSide;
    const int x = (2 * column + 1) * image.width / (2 * kBackgroundGridSide);
    const int y = (2 * row + 1) * image.height / (2 * kBackgroundGridSide);
    const int left = std::max(x - radius, 0);
    const int right = std::min(x + radius + 1, image.width);
    const int top = std::max(y - radius, 0);
    const int bottom = std::min(y + radius + 1, image.height);
    float sum = 0;
    for (int i = top; i < bottom; ++i) sum += std::accumulate(image.get_row(i) + left, image.get_row(i) + right, 0.0F);
    samples.intensities[index] = sum / static_cast<float>((right - left) * (bottom - top));
    const LegendreValues x_basis = evaluate_legendre_basis(x, image.width);
    const LegendreValues y_basis = evaluate_legendre_basis(y, image.height);
    for_each_background_term([&](int term_index, int x_degree, int y_degree) {
      samples.terms(term_index, index) = x_basis[x_degree] * y_basis[y_degree];
    });
    if (std::min(column, row) == 0 || std::max(column, row) == kBackgroundGridSide - 1)
      samples.periphery_indices.push_back(index);
  }
  return samples;
}

float compute_periphery_median(const BackgroundSamples& samples, const Eigen::ArrayXf& values) {
  std::vector<float> periphery;
  periphery.reserve(samples.periphery_indices.size());
  for (const int index : samples.periphery_indices) periphery.push_back(values[index]);
  return compute_median(periphery);
}

/// The background is `level` plus the polynomial, clamped to [min_offset, max_offset], which models saturation.
struct BackgroundModel {
  float level = 0;
  Eigen::VectorXf coefficients;
  float min_offset = 0, max_offset = 0;
  float inlier_threshold = 0;
};

/// Starts from the median of the periphery, so that an object that covers most of the image remains an outlier.
BackgroundModel fit_background_model(const BackgroundSamples& samples) {
  constexpr float kConvergenceThreshold = 0.02F;  // on the largest change of the model, in inlier thresholds
  const float level = compute_periphery_median(samples, samples.intensities);
  const Eigen::ArrayXf offsets = samples.intensities - level;
  BackgroundModel model{level, {}, offsets.minCoeff(), offsets.maxCoeff()};
  Eigen::ArrayXf residuals = offsets;
  for (int iteration = 0; iteration < kMaxBackgroundIterations; ++iteration) {
    model.inlier_threshold =
        std::max({kInlierToMedianResidualRatio * compute_periphery_median(samples, residuals.abs()),
                  kMinInlierRangeFraction * (model.max_offset - model.min_offset), kMinSignificantContrast});
    const Eigen::VectorXf weights = (1 - (residuals / model.inlier_threshold).square()).max(0).square();
    const Eigen::MatrixXf weighted_terms = samples.terms * weights.asDiagonal();
    Eigen::MatrixXf normal_matrix = weighted_terms * samples.terms.transpose();
    normal_matrix.diagonal().array() += kBackgroundRidge;
    model.coefficients = normal_matrix.llt().solve(weighted_terms * offsets.matrix());
    const Eigen::ArrayXf fitted = samples.terms.transpose() * model.coefficients;
    const Eigen::ArrayXf previous =
        std::exchange(residuals, offsets - fitted.max(model.min_offset).min(model.max_offset));
    if ((residuals - previous).abs().maxCoeff() < kConvergenceThreshold * model.inlier_threshold) break;
  }
  return model;
}

FloatImage subtract_background_offsets(const ConstImageSpan& image, const BackgroundModel& model) {
  // Row j of `x_polynomials` is the factor of the Legendre polynomial j of y.
  const FloatImage x_polynomials(image.width, kBackgroundDegree + 1, 0);
  for (int x = 0; x < image.width; ++x) {
    const LegendreValues x_basis = evaluate_legendre_basis(x, image.width);
    for_each_background_term([&](int term_index, int x_degree, int y_degree) {
      x_polynomials.at(x, y_degree) += model.coefficients[term_index] * x_basis[x_degree];
    });
  }
  FloatImage flattened(image.width, image.height);
  const FloatImage offsets(image.width, 1);
  for (int y = 0; y < image.height; ++y) {
    const LegendreValues y_basis = evaluate_legendre_basis(y, image.height);
    kernels::multiply_matrices({y_basis.data(), kBackgroundDegree + 1, 1, 0}, x_polynomials, offsets);
    std::transform(image.get_row(y), image.get_row(y) + image.width, offsets.data, flattened.get_row(y),
                   [low = model.min_offset, high = model.max_offset](float intensity, float offset) {
                     return intensity - std::min(std::max(offset, low), high);
                   });
  }
  return flattened;
}

/// On one side of an image, replaces the lines that are mostly not background by the first line further inside.
/// `get_pixel(depth, position)` returns a reference to a pixel `depth` lines from that side.
template <class PixelGetter>
void replace_border_lines(const BackgroundModel& model, int line_count, int line_length, const PixelGetter& get_pixel) {
  constexpr int kSamplesPerLine = 64;
  const auto is_border_line = [&](int depth) {
    int outlier_count = 0;
    for (int i = 0; i < kSamplesPerLine; ++i) {
      const float intensity = get_pixel(depth, i * line_length / kSamplesPerLine);
      outlier_count += std::abs(intensity - model.level) > model.inlier_threshold ? 1 : 0;
    }
    return 2 * outlier_count > kSamplesPerLine;
  };
  int border_width = static_cast<int>(kMaxBorderLineFraction * line_count);
  while (border_width > 0 && !is_border_line(border_width - 1)) --border_width;
  for (int depth = 0; depth < border_width; ++depth) {
    for (int position = 0; position < line_length; ++position)
      get_pixel(depth, position) = get_pixel(border_width, position);
  }
}

}  // namespace

FlattenedImage flatten_background(const GrayscaleInput& input) {
  const BackgroundModel model = fit_background_model(sample_background_grid(input.intensity));
  FloatImage image = subtract_background_offsets(input.intensity, model);
  const int width = image.width;
  const int height = image.height;
  replace_border_lines(model, height, width, [&](int depth, int x) -> float& { return image.at(x, depth); });
  replace_border_lines(model, height, width,
                       [&](int depth, int x) -> float& { return image.at(x, height - 1 - depth); });
  replace_border_lines(model, width, height, [&](int depth, int y) -> float& { return image.at(depth, y); });
  replace_border_lines(model, width, height,
                       [&](int depth, int y) -> float& { return image.at(width - 1 - depth, y); });
  return {OctaveStack(std::move(image)), model.level, input.normalization,
          kModelErrorRangeFraction * (model.max_offset - model.min_offset)};
}

}  // namespace foveate
