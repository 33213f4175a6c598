#include "refine/projective_refiner.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>

namespace foveate {
namespace {

/// Six affine parameters, two perspective parameters and the edge bias, each as the displacement that it causes at the
/// shape's radius, in template samples.
using ProjectiveUpdate = Eigen::Matrix<double, 9, 1>;

/// Runs two iterations of reweighted least squares on the edge offsets.
ProjectiveUpdate solve_projective_update(const EdgeMeasurements& measurements, double radius, bool has_perspective,
                                         bool is_subpixel, const RefinementParameters& parameters) {
  const EdgeTemplate& edge_template = *measurements.edge_template;
  const std::array coarse_loss_scales{parameters.projective_initial_loss_scale, parameters.projective_final_loss_scale};
  const std::array subpixel_loss_scales{parameters.projective_subpixel_initial_loss_scale,
                                        parameters.projective_subpixel_final_loss_scale};
  ProjectiveUpdate update = ProjectiveUpdate::Zero();
  for (const double robust_loss_scale : is_subpixel ? subpixel_loss_scales : coarse_loss_scales) {
    Eigen::Matrix<double, 9, 9> matrix = Eigen::Matrix<double, 9, 9>::Zero();
    ProjectiveUpdate rhs = ProjectiveUpdate::Zero();
    double total_weight = 1e-12;
    for (int i = 0; i < edge_template.point_count; ++i) {
      const kernels::EdgeMeasurementBlock& measured = measurements.blocks[i / kLaneCount];
      const int lane = i % kLaneCount;
      const Point position = (1 / radius) * edge_template.get_position(i), normal = edge_template.get_normal(i);
      const double perspective_term = has_perspective ? -dot(normal, position) : 0;
      const ProjectiveUpdate jacobian{normal.x * position.x,         normal.x * position.y,         normal.x,
                                      normal.y * position.x,         normal.y * position.y,         normal.y,
                                      perspective_term * position.x, perspective_term * position.y, 1};
      const double offset =
          is_subpixel ? measured.subpixel_offset[lane] - edge_template.blocks[i / kLaneCount].subpixel_offset[lane]
                      : measured.offset[lane];
      const double weight = edge_template.get_weight(i) *
                            (is_subpixel ? measured.inlier_weight[lane] : measured.edge_confidence[lane]) /
                            square(1 + square((offset - jacobian.dot(update)) / robust_loss_scale));
      if (!(weight > 0)) continue;
      matrix.noalias() += weight * jacobian * jacobian.transpose();
      rhs += weight * offset * jacobian;
      total_weight += weight;
    }
    matrix.diagonal().array() += parameters.projective_damping * total_weight;
    matrix(8, 8) += parameters.projective_edge_bias_prior * total_weight;
    update = matrix.llt().solve(rhs);
  }
  return update;
}

}  // namespace

ProjectiveRefiner::ProjectiveRefiner(const ImageView& image, const IntensityNormalization& normalization,
                                     const Box& source_box, const ShapeModel& shape,
                                     const ProjectiveTransform& transform, const RefinementParameters& parameters)
    : image_(image),
      normalization_(normalization),
      source_box_(source_box),
      shape_(shape),
      parameters_(parameters),
      transform_(transform) {
  const double scale = std::min(compute_nearest_similarity(transform.linearize_at({})).get_scale(),
                                parameters.projective_max_radius / shape.radius);
  const int half_size =
      static_cast<int>(parameters.projective_window_radii * scale * shape.radius) + parameters.projective_window_margin;
  warped_size_ = 2 * half_size + 1;
  pose_ = Similarity::from_scale(scale, half_size * Point{1, 1});
}

Pyramid ProjectiveRefiner::build_warped_pyramid(ThreadPool& thread_pool, const std::optional<ImageView>& mask) {
  const PerspectiveWarp warp(transform_ * ProjectiveTransform::from_similarity(pose_.inverse()), warped_size_,
                             warped_size_, source_box_);
  PerspectiveWarp::SourceRegionCache mask_cache;
  const FloatImage valid_mask = mask ? warp.warp_intensity(*mask, {}, mask_cache) : FloatImage();
  for (int y = 0; y < valid_mask.height; ++y) {
    for (int x = 0; x < valid_mask.width; ++x) valid_mask.at(x, y) = valid_mask.at(x, y) < 0.5F ? 0 : 1;
  }
  return {warp.warp_intensity(image_, normalization_, source_cache_), thread_pool, valid_mask};
}

void ProjectiveRefiner::refine(ContrastPolarity polarity, bool has_perspective) {
  ThreadPool thread_pool;
  const PoseState state{pose_, polarity};
  const Similarity to_unit_radius = Similarity::from_scale(1 / shape_.radius);
  EdgeMeasurements measurements;
  // Each stage is one level finer than the previous one, except the subpixel stage, which repeats the finest level.
  bool is_subpixel = false;
  for (int stage = 0; !is_subpixel; ++stage) {
    for (int iteration = 0; iteration < parameters_.projective_max_iterations; ++iteration) {
      const Pyramid pyramid = build_warped_pyramid(thread_pool);
      const SimilarityRefiner refiner(pyramid, shape_, parameters_);
      const int finest_level = refiner.select_level(state, static_cast<float>(parameters_.projective_max_radius));
      const int stage_level = refiner.select_level(state, parameters_.projective_initial_radius) - stage;
      const int level = std::max(stage_level, finest_level);
      is_subpixel = stage_level < finest_level;
      const EdgeTemplate& edge_template = refiner.select_template(state, level);
      refiner.measure_edges(state, edge_template, level, EdgeTemplate::kMaxBlockCount, measurements);
      const ProjectiveUpdate update_in_samples =
          solve_projective_update(measurements, shape_.radius, has_perspective, is_subpixel, parameters_);
      const ProjectiveUpdate update = update_in_samples * edge_template.sample_spacing / shape_.radius;
      if (!(update.head<8>().norm() < parameters_.projective_max_update_fraction)) break;
      const ProjectiveTransform increment{
          {1 + update[0], update[1], update[2], update[3], 1 + update[4], update[5], update[6], update[7], 1}};
      transform_ = transform_ * ProjectiveTransform::from_similarity(to_unit_radius.inverse()) * increment *
                   ProjectiveTransform::from_similarity(to_unit_radius);
      if (update_in_samples.head<8>().norm() < (is_subpixel ? parameters_.projective_subpixel_convergence_threshold
                                                            : parameters_.projective_convergence_threshold))
        break;
    }
  }
}

}  // namespace foveate
