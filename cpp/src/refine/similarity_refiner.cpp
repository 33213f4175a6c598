#include "refine/similarity_refiner.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <algorithm>

namespace foveate {
namespace {

/// Solves the damped normal equations for the first `ParameterCount` parameters. A fixed scale or angle has a prior
/// that holds its update near zero.
template <int ParameterCount>
kernels::ParameterUpdate solve_similarity_update(const kernels::NormalEquations& equations, const PoseState& state,
                                                 const RefinementParameters& parameters) {
  using FullMatrix = Eigen::Matrix<float, kernels::kFitParameterCount, kernels::kFitParameterCount>;
  using FullVector = Eigen::Matrix<float, kernels::kFitParameterCount, 1>;
  const float damping =
      ParameterCount == kernels::kFitParameterCount ? parameters.subpixel_damping : parameters.damping;
  const FullVector priors =
      (FullVector() << damping, damping, state.is_scale_fixed ? kFixedParameterPrior : damping,
       state.is_angle_fixed ? kFixedParameterPrior : damping, parameters.edge_bias_prior, parameters.blur_prior)
          .finished();
  const FullMatrix full_matrix =
      Eigen::Map<const FullMatrix>(equations.matrix.data()) / equations.total_weight + FullMatrix(priors.asDiagonal());
  const Eigen::Matrix<float, ParameterCount, ParameterCount> matrix =
      full_matrix.topLeftCorner<ParameterCount, ParameterCount>();
  const Eigen::Matrix<float, ParameterCount, 1> rhs =
      Eigen::Map<const FullVector>(equations.rhs.data()).head<ParameterCount>() / equations.total_weight;
  kernels::ParameterUpdate update{};
  Eigen::Map<Eigen::Matrix<float, ParameterCount, 1>> solution(update.data());
  if constexpr (ParameterCount == kernels::kPoseParameterCount) {
    solution = matrix.inverse() * rhs;
  } else {
    solution = matrix.llt().solve(rhs);
  }
  return update;
}

}  // namespace

int SimilarityRefiner::select_level(const PoseState& state, float target_radius) const {
  const double target_spacing = state.pose.get_scale() * std::max(shape_.radius / target_radius,
                                                                  shape_.templates_by_scale.front().sample_spacing);
  int level = pyramid_.get_finest_level();
  while (level + 1 < pyramid_.get_level_count() && kSqrt2 * static_cast<float>(1 << level) < target_spacing) ++level;
  return level;
}

const EdgeTemplate& SimilarityRefiner::select_template(const PoseState& state, int level) const {
  const auto pixel_spacing = static_cast<float>(1 << level);
  return shape_.find_nearest_template(std::sqrt(square(pixel_spacing) + square(state.defocus / kSampledBlur)) /
                                      state.pose.get_scale());
}

float SimilarityRefiner::compute_gradient_noise(int level) const {
  return parameters_.gradient_noise_ratio * pyramid_.get_noise(level);
}

kernels::ProjectedTemplate SimilarityRefiner::project_template(const PoseState& state,
                                                               const EdgeTemplate& edge_template, int level,
                                                               int block_count) const {
  // How far the template extends beyond the shape's radius, plus the search range along a normal, in samples.
  constexpr float kSamplingMargin = 7;
  const Similarity to_level =
      Similarity::from_scale(1.0 / (1 << level)) * state.pose * Similarity::from_scale(edge_template.sample_spacing);
  // Only level 0 is filtered on demand, so the other levels need no region.
  const Box required_region =
      level > 0 ? Box{}
                : compute_sampling_box(
                      to_level.translation.x, to_level.translation.y,
                      (shape_.radius / edge_template.sample_spacing + kSamplingMargin) * to_level.get_scale());
  return {edge_template.blocks.data(), std::min(block_count, static_cast<int>(edge_template.blocks.size())),
          pyramid_.get_level(level, required_region), to_level.to_kernel_transform(), to_sign(state.polarity)};
}

float SimilarityRefiner::compute_gradient_similarity(const PoseState& state, const EdgeTemplate& edge_template,
                                                     int level, int block_count, float contrast) const {
  return kernels::compute_gradient_similarity(project_template(state, edge_template, level, block_count),
                                              parameters_.weak_gradient_per_contrast * contrast);
}

void SimilarityRefiner::measure_edges(const PoseState& state, const EdgeTemplate& edge_template, int level,
                                      int block_count, EdgeMeasurements& measurements) const {
  const kernels::ProjectedTemplate projected = project_template(state, edge_template, level, block_count);
  measurements.edge_template = &edge_template;
  measurements.level = level;
  measurements.block_count = projected.block_count;
  measurements.summary = kernels::measure_edges(
      projected,
      std::max(parameters_.min_gradient_to_noise_ratio * compute_gradient_noise(level), Pyramid::kIntensityEpsilon),
      parameters_.inlier_tolerance, measurements.blocks.data());
}

float SimilarityRefiner::apply_gauss_newton_step(PoseState& state, EdgeMeasurements& measurements,
                                                 bool is_subpixel) const {
  const EdgeTemplate& edge_template = *measurements.edge_template;
  const float radius = shape_.radius / edge_template.sample_spacing;
  // Gaussian noise causes no outliers, and a small loss scale would discard valid points of a noisy image.
  const float noise_weight =
      linear_step(compute_gradient_noise(measurements.level), parameters_.low_noise_ratio * measurements.summary.gain,
                  parameters_.high_noise_ratio * measurements.summary.gain + Pyramid::kIntensityEpsilon);
  kernels::ParameterUpdate update{};
  float robust_loss_scale = is_subpixel ? parameters_.subpixel_initial_loss_scale : parameters_.initial_loss_scale;
  for (int iteration = 0; iteration < (is_subpixel ? 3 : 2); ++iteration) {
    const kernels::NormalEquations equations =
        kernels::build_normal_equations(edge_template.blocks.data(), measurements.blocks.data(),
                                        measurements.block_count, radius, update, robust_loss_scale, is_subpixel);
    if (!(equations.total_weight > 1e-12F)) return 0;
    update = is_subpixel ? solve_similarity_update<kernels::kFitParameterCount>(equations, state, parameters_)
                         : solve_similarity_update<kernels::kPoseParameterCount>(equations, state, parameters_);
    measurements.mean_absolute_residual = equations.absolute_residual_sum / equations.total_weight;
    measurements.edge_bias = update[kernels::kPoseParameterCount];
    measurements.relative_blur = update[kernels::kPoseParameterCount + 1];
    robust_loss_scale = is_subpixel ? std::max(parameters_.subpixel_loss_scale_per_residual * (1 + noise_weight) *
                                                   measurements.mean_absolute_residual,
                                               parameters_.subpixel_min_loss_scale)
                                    : parameters_.final_loss_scale;
  }
  const float update_norm = std::sqrt(square(update[0]) + square(update[1]) + square(update[2]) + square(update[3]));
  if (!(update_norm < std::max(parameters_.max_update_fraction * radius, parameters_.max_update_samples))) return 0;
  Similarity increment{state.is_scale_fixed ? 1 : 1.0 + update[2] / radius,
                       state.is_angle_fixed ? 0 : update[3] / radius,
                       edge_template.sample_spacing * Point{update[0], update[1]}};
  if (state.is_scale_fixed) increment = increment * Similarity::from_scale(1 / increment.get_scale());
  state.pose = state.pose * increment;
  return update_norm;
}

void SimilarityRefiner::refine_coarse(PoseState& state, int level, int block_count, int max_iterations,
                                      float early_exit_coverage, EdgeMeasurements& measurements) const {
  const EdgeTemplate& edge_template = select_template(state, level);
  for (int iteration = 0;; ++iteration) {
    measure_edges(state, edge_template, level, block_count, measurements);
    if (iteration == max_iterations || (iteration > 0 && measurements.summary.coverage < early_exit_coverage)) return;
    if (apply_gauss_newton_step(state, measurements, false) < parameters_.convergence_threshold) return;
  }
}

Point SimilarityRefiner::estimate_illumination_offset(const EdgeMeasurements& measurements) const {
  // Fits a least-squares plane to the gains: each edge's strength in the image divided by that in the template.
  Eigen::Matrix3f moments = Eigen::Matrix3f::Identity() * 1e-3F;
  Eigen::Vector3f rhs = Eigen::Vector3f::Zero();
  float squared_gain_sum = 0;
  float contrast_sum = 0;
  float slope_sum = Pyramid::kIntensityEpsilon;
  const EdgeTemplate& edge_template = *measurements.edge_template;
  for (int i = 0; i < edge_template.point_count; i += 2) {
    const kernels::EdgeBlock& edge = edge_template.blocks[i / kLaneCount];
    const kernels::EdgeMeasurementBlock& measured = measurements.blocks[i / kLaneCount];
    const int lane = i % kLaneCount;
    if (measured.inlier_weight[lane] < 0.5F || !edge_template.is_strong(i)) continue;
    const Eigen::Vector3f basis(1, edge.x[lane], edge.y[lane]);
    moments += basis * basis.transpose();
    const float gain = measured.strength[lane] / std::abs(edge.strength[lane]);
    rhs += gain * basis;
    squared_gain_sum += square(gain);
    contrast_sum += std::abs(measured.intensity_along_normal[lane] - measured.intensity_against_normal[lane]);
    slope_sum += measured.slope[lane];
  }
  moments.bottomRightCorner<2, 2>() +=
      parameters_.illumination_slope_prior * moments(0, 0) * Eigen::Matrix2f::Identity();
  const Eigen::Vector3f plane = moments.inverse() * rhs;
  if (!(plane[0] > Pyramid::kIntensityEpsilon)) return {};
  const auto compute_relative_slope = [this, &plane](int axis) {
    return std::clamp(plane[axis] / plane[0], -parameters_.max_illumination_slope, parameters_.max_illumination_slope);
  };
  // Gains that vary with the background do not fit a plane and are unrelated to the illumination, so the offset is
  // weighted by the fit's R-squared.
  const float constant_model_energy = square(rhs[0]) / moments(0, 0);
  const float confidence = linear_step((plane.dot(rhs) - constant_model_energy) /
                                           (squared_gain_sum - constant_model_energy + Pyramid::kIntensityEpsilon),
                                       parameters_.illumination_low_r_squared, parameters_.illumination_high_r_squared);
  return confidence * edge_template.sample_spacing *
         std::min(2 * contrast_sum / slope_sum, parameters_.max_illumination_lever) *
         Point{compute_relative_slope(1), compute_relative_slope(2)};
}

void SimilarityRefiner::refine_subpixel(PoseState& state, const EdgeTemplate& edge_template, int level,
                                        int max_iterations, EdgeMeasurements& measurements) const {
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    measure_edges(state, edge_template, level, EdgeTemplate::kMaxBlockCount, measurements);
    if (apply_gauss_newton_step(state, measurements, true) < parameters_.subpixel_convergence_threshold) return;
  }
}

}  // namespace foveate
