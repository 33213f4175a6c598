#include "refine/near_symmetry_search.hpp"

namespace foveate {

PoseState search_near_symmetries(const SimilarityRefiner& refiner, const Symmetry& symmetry, const PoseState& state,
                                 float contrast) {
  if (symmetry.near_symmetry_rotations.empty()) return state;
  const int level =
      refiner.select_level(state, refiner.get_shape().radius / symmetry.discriminative_points.sample_spacing);
  const auto compute_similarity = [&](const PoseState& rotated_state) {
    return refiner.compute_gradient_similarity(rotated_state, symmetry.discriminative_points, level,
                                               EdgeTemplate::kMaxBlockCount, contrast);
  };
  PoseState best_state = state;
  float best_similarity = compute_similarity(state);
  if (!symmetry.has_orientation_roi && best_similarity > refiner.get_parameters().near_symmetry_early_exit_similarity)
    return best_state;
  for (const Similarity& rotation : symmetry.near_symmetry_rotations) {
    PoseState rotated_state = state;
    rotated_state.pose = state.pose * rotation;
    if (const float similarity = compute_similarity(rotated_state); similarity > best_similarity) {
      best_similarity = similarity;
      best_state = rotated_state;
    }
  }
  return best_state;
}

}  // namespace foveate
