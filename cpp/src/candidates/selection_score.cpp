#include "candidates/selection_score.hpp"

#include <cmath>

#include "score/score_function.hpp"

namespace foveate {

float compute_selection_score(const Candidate& candidate, const SelectionScoreWeights& weights) {
  const MatchEvaluation& evaluation = candidate.evaluation;
  const Evidence& evidence = evaluation.evidence;
  const float size_reward = weights.edge_length_weight * std::log(evaluation.matched_edge_length + 1) +
                            weights.level_edge_length_weight * std::log(evidence.matched_length + 1) +
                            weights.segment_count_weight * std::log(evidence.segment_count + 1);
  const float mismatch_penalty =
      weights.cost_weight * std::log(convert_score_to_cost(evaluation.score) + weights.cost_floor) +
      weights.missing_weight * (evidence.missing + evidence.occluded_by_background) +
      weights.intensity_weight * evidence.intensity_dissimilarity +
      weights.local_mismatch_weight * evidence.local_mismatch + weights.color_weight * evaluation.direct_color_distance;
  return size_reward - mismatch_penalty + weights.orientation_weight * candidate.orientation_correlation;
}

}  // namespace foveate
