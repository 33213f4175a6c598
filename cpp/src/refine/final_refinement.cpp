#include "refine/final_refinement.hpp"

#include <algorithm>

namespace foveate {

PoseState refine_final_pose(const SimilarityRefiner& refiner, PoseState state, int scoring_level) {
  const RefinementParameters& parameters = refiner.get_parameters();
  EdgeMeasurements measurements;
  const int finest_level = std::min(refiner.select_level(state, parameters.final_radius), scoring_level);
  for (int level = scoring_level - 1; level > finest_level; --level)
    refiner.refine_coarse(state, level, EdgeTemplate::kMaxBlockCount, 1, 0, measurements);
  const EdgeTemplate* edge_template = &refiner.select_template(state, finest_level);
  refiner.refine_subpixel(state, *edge_template, finest_level, parameters.final_max_iterations, measurements);
  // The width of a thin stroke is far from linear in the blur, so an image that is sharper than the template is fitted
  // again with the next sharper template. If there is none, the next coarser level of the image closes the same gap.
  if (measurements.relative_blur < parameters.final_sharper_template_threshold &&
      edge_template != refiner.get_shape().templates_by_scale.data()) {
    refiner.refine_subpixel(state, *(edge_template - 1), finest_level, parameters.final_max_iterations, measurements);
  } else if (measurements.relative_blur < 2 * parameters.final_sharper_template_threshold &&
             finest_level + 1 < refiner.get_pyramid().get_level_count()) {
    refiner.refine_subpixel(state, refiner.select_template(state, finest_level + 1), finest_level + 1,
                            parameters.final_max_iterations, measurements);
  }
  state.pose = state.pose * Similarity::from_scale(1, -1 * refiner.estimate_illumination_offset(measurements));
  return state;
}

}  // namespace foveate
