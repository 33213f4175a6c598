#include "refine/coarse_to_fine.hpp"

#include <algorithm>

#include "image/gaussian_filter.hpp"
#include "refine/endpoint_search.hpp"
#include "refine/near_symmetry_search.hpp"

namespace foveate {
namespace {

/// Returns the level on which the shape's radius is about `target_radius` pixels, or the next coarser one if the edges
/// of an object with `contrast` would be below min_signal_to_noise_ratio there.
int select_level_above_noise(const SimilarityRefiner& refiner, const PoseState& state, float contrast,
                             float target_radius) {
  const RefinementParameters& parameters = refiner.get_parameters();
  int level = refiner.select_level(state, target_radius);
  // At most one level coarser: beyond that, the contrast of thin strokes falls as fast as the noise does.
  const int coarsest_level = std::min(level + 1, refiner.select_level(state, parameters.min_level_radius));
  while (level < coarsest_level && parameters.edge_gradient_per_contrast * contrast <
                                       parameters.min_signal_to_noise_ratio * refiner.compute_gradient_noise(level))
    ++level;
  return level;
}

/// Refines `state` on `fit.level` into `fit.measurements`, and returns its coverage.
float refine_on_scoring_level(const SimilarityRefiner& refiner, FineFit& fit, PoseState& state) {
  const RefinementParameters& parameters = refiner.get_parameters();
  refiner.refine_coarse(state, fit.level, EdgeTemplate::kFarthestPointBlockCount, parameters.scoring_max_iterations,
                        parameters.scoring_early_exit_ratio * fit.min_coverage, fit.measurements);
  return fit.measurements.summary.coverage;
}

/// Applies one subpixel step to `state`, and returns the coverage that was measured for it.
float apply_subpixel_step(const SimilarityRefiner& refiner, PoseState& state, int level,
                          EdgeMeasurements& measurements) {
  refiner.refine_subpixel(state, refiner.select_template(state, level), level, 1, measurements);
  return measurements.summary.coverage;
}

/// Refines `alternative`, and replaces `fit.state` with it if its coverage exceeds `fit.coverage + margin`.
bool try_alternative_pose(const SimilarityRefiner& refiner, FineFit& fit, PoseState alternative, float margin) {
  const float coverage = refine_on_scoring_level(refiner, fit, alternative);
  if (coverage <= fit.coverage + margin) return false;
  fit.coverage = coverage;
  fit.state = alternative;
  return true;
}

}  // namespace

std::optional<CoarseFit> fit_coarse_levels(const SimilarityRefiner& refiner, PoseState& state, float contrast) {
  const RefinementParameters& parameters = refiner.get_parameters();
  EdgeMeasurements measurements;
  const int first_level = select_level_above_noise(refiner, state, contrast, parameters.first_stage_radius);
  const float first_min_coverage = parameters.first_stage_min_coverage;
  refiner.refine_coarse(state, first_level, parameters.first_stage_block_count, parameters.first_stage_max_iterations,
                        parameters.coarse_early_exit_ratio * first_min_coverage, measurements);
  if (measurements.summary.coverage < first_min_coverage) return std::nullopt;

  const int second_level =
      std::min(first_level, select_level_above_noise(refiner, state, contrast, parameters.second_stage_radius));
  const float second_min_coverage = parameters.second_stage_min_coverage;
  refiner.refine_coarse(state, second_level, EdgeTemplate::kFarthestPointBlockCount,
                        parameters.second_stage_max_iterations,
                        parameters.coarse_early_exit_ratio * second_min_coverage, measurements);
  return CoarseFit{measurements.summary.coverage, measurements.summary.gain / parameters.edge_gradient_per_contrast,
                   measurements.summary.coverage >= second_min_coverage};
}

std::optional<CoarseFit> fit_from_level(const SimilarityRefiner& refiner, PoseState& state, int level) {
  const RefinementParameters& parameters = refiner.get_parameters();
  EdgeMeasurements measurements;
  refiner.refine_coarse(state, level, parameters.first_stage_block_count, parameters.first_stage_max_iterations,
                        parameters.coarse_early_exit_ratio * parameters.peak_first_min_coverage, measurements);
  if (measurements.summary.coverage < parameters.peak_first_min_coverage) return std::nullopt;

  const float contrast = measurements.summary.gain / parameters.edge_gradient_per_contrast;
  const int second_level =
      std::clamp(select_level_above_noise(refiner, state, contrast,
                                          refiner.get_shape().get_radius_for_size(parameters.peak_second_stage_size)),
                 std::max(level - 1, 0), level);
  refiner.refine_coarse(state, second_level, EdgeTemplate::kFarthestPointBlockCount,
                        parameters.second_stage_max_iterations,
                        parameters.coarse_early_exit_ratio * parameters.peak_second_min_coverage, measurements);
  const float coverage = measurements.summary.coverage;
  if (coverage < parameters.peak_second_min_coverage) return std::nullopt;
  const int point_count = std::min(measurements.edge_template->point_count, measurements.block_count * kLaneCount);
  return CoarseFit{coverage, measurements.summary.gain / parameters.edge_gradient_per_contrast, true,
                   (coverage - parameters.chance_coverage) * std::sqrt(static_cast<float>(point_count))};
}

FineFit fit_scoring_level(const SimilarityRefiner& refiner, const PoseState& initial_state, float contrast) {
  const RefinementParameters& parameters = refiner.get_parameters();
  FineFit fit;  // Aggregate initialization would zero the measurement blocks, which the kernel overwrites.
  fit.state = initial_state;
  fit.level = select_level_above_noise(refiner, initial_state, contrast,
                                       refiner.get_shape().get_radius_for_size(parameters.scoring_size));
  fit.contrast = contrast;
  fit.min_coverage = parameters.scoring_min_coverage;
  fit.coverage = refine_on_scoring_level(refiner, fit, fit.state);
  return fit;
}

void search_endpoints(const SimilarityRefiner& refiner, FineFit& fit) {
  for (int endpoint = 0; endpoint < 2; ++endpoint) {
    PoseState moved_state = fit.state;
    if (!search_unconstrained_direction(refiner, fit.measurements, 2 * fit.contrast, moved_state) ||
        !try_alternative_pose(refiner, fit, moved_state, 0))
      return;
  }
}

void try_near_symmetries(const SimilarityRefiner& refiner, const Symmetry& symmetry, FineFit& fit) {
  const PoseState rotated_state = search_near_symmetries(refiner, symmetry, fit.state, fit.contrast);
  const float tolerance = symmetry.has_orientation_roi ? 1 : refiner.get_parameters().near_symmetry_coverage_tolerance;
  if (compute_pose_distance(rotated_state.pose, fit.state.pose, 1) > 0)
    try_alternative_pose(refiner, fit, rotated_state, -tolerance);
}

void restart_fit(const SimilarityRefiner& refiner, FineFit& fit, const PoseState& state) {
  fit.state = state;
  fit.coverage = refine_on_scoring_level(refiner, fit, fit.state);
}

bool is_worth_subpixel_refinement(const SimilarityRefiner& refiner, const FineFit& fit) {
  return !(fit.coverage < refiner.get_parameters().subpixel_min_coverage_ratio * fit.min_coverage);
}

void refine_fit_subpixel(const SimilarityRefiner& refiner, FineFit& fit) {
  fit.coverage = apply_subpixel_step(refiner, fit.state, fit.level, fit.measurements);
}

float refit_with_more_defocus(const SimilarityRefiner& refiner, FineFit& fit, PoseState& state) {
  const auto blurrier_spacing =
      static_cast<float>(kSqrt2 * fit.measurements.edge_template->sample_spacing * state.pose.get_scale());
  state.defocus = kSampledBlur * compute_incremental_sigma(static_cast<float>(1 << fit.level), blurrier_spacing);
  refine_on_scoring_level(refiner, fit, state);
  return apply_subpixel_step(refiner, state, fit.level, fit.measurements);
}

}  // namespace foveate
