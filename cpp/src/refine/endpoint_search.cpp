#include "refine/endpoint_search.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <vector>

namespace foveate {

bool search_unconstrained_direction(const SimilarityRefiner& refiner, const EdgeMeasurements& measurements,
                                    float contrast, PoseState& state) {
  const RefinementParameters& parameters = refiner.get_parameters();
  if (measurements.summary.coverage < parameters.endpoint_min_coverage ||
      measurements.summary.coverage > parameters.endpoint_max_coverage)
    return false;
  const EdgeTemplate& edge_template = *measurements.edge_template;
  const float radius = refiner.get_shape().radius;
  const int point_count = std::min(edge_template.point_count, measurements.block_count * kLaneCount);
  const auto compute_jacobian = [&](int i) {
    return Eigen::Vector4f(edge_template.compute_jacobian(i, radius).data());
  };
  Eigen::Matrix4f information = Eigen::Matrix4f::Zero();
  for (int i = 0; i < point_count; ++i)
    information += measurements.get_inlier_weight(i) / static_cast<float>(point_count) * compute_jacobian(i) *
                   compute_jacobian(i).transpose();
  const Eigen::Vector4f ridge(parameters.endpoint_ridge, parameters.endpoint_ridge,
                              state.is_scale_fixed ? kFixedParameterPrior : parameters.endpoint_ridge,
                              state.is_angle_fixed ? kFixedParameterPrior : parameters.endpoint_ridge);
  const Eigen::Matrix4f covariance = (information + Eigen::Matrix4f(ridge.asDiagonal())).inverse();

  // The pose update that displaces the unmatched point of highest leverage by one unit along its normal.
  Eigen::Vector4f direction = Eigen::Vector4f::Zero();
  float max_leverage = parameters.endpoint_min_leverage;
  for (int i = 0; i < point_count; ++i) {
    const float leverage =
        measurements.get_inlier_weight(i) < 0.5F ? compute_jacobian(i).dot(covariance * compute_jacobian(i)) : 0;
    if (leverage <= max_leverage) continue;
    max_leverage = leverage;
    direction = covariance * compute_jacobian(i) / leverage;
  }
  if (max_leverage == parameters.endpoint_min_leverage) return false;
  std::vector<int> endpoint_indices;
  for (int i = 0; i < point_count; ++i) {
    if (std::abs(compute_jacobian(i).dot(direction)) > 0.5F && endpoint_indices.size() < kLaneCount)
      endpoint_indices.push_back(i);
  }
  const EdgeTemplate endpoints = edge_template.select_points(endpoint_indices);

  const PoseState initial_state = state;
  const int max_step = static_cast<int>(parameters.endpoint_search_range * radius / edge_template.sample_spacing);
  float best_similarity = parameters.endpoint_min_similarity;
  for (int step = -max_step; step <= max_step; ++step) {
    const Eigen::Vector4f update = direction * static_cast<float>(step) * edge_template.sample_spacing;
    PoseState moved_state = initial_state;
    moved_state.pose = initial_state.pose * Similarity{initial_state.is_scale_fixed ? 1.0 : 1.0 + update[2] / radius,
                                                       update[3] / radius,
                                                       {update[0], update[1]}};
    const float penalized_similarity =
        refiner.compute_gradient_similarity(moved_state, endpoints, measurements.level, 1, contrast) -
        parameters.endpoint_distance_penalty * static_cast<float>(std::abs(step)) / static_cast<float>(max_step + 1);
    if (penalized_similarity <= best_similarity) continue;
    best_similarity = penalized_similarity;
    state = moved_state;
  }
  return best_similarity > parameters.endpoint_min_similarity;
}

}  // namespace foveate
