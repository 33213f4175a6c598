#include "propose/proposal_suppression.hpp"

#include <algorithm>

namespace foveate {

bool ProposalSuppression::suppresses_keypoints(int candidate_index) const {
  const MatchEvaluation& evaluation = candidates_.get_candidate(candidate_index).evaluation;
  return candidates_.get_state(candidate_index).is_confident ||
         (evaluation.score >= kDefaultMinScore && evaluation.mismatch_cost < parameters_.max_certain_cost &&
          evaluation.mismatch_mask.is_empty());
}

std::optional<int> ProposalSuppression::find_query_budget(int candidate_index, const Keypoint& keypoint) const {
  if (!suppresses_keypoints(candidate_index)) return std::nullopt;
  const Candidate& candidate = candidates_.get_candidate(candidate_index);
  const Similarity& image_to_cell = candidates_.get_image_to_cell(candidate_index);
  const Point cell = image_to_cell({keypoint.x, keypoint.y});
  const SurfaceMap& surface_map = context_.get_model(candidate.lesson_index).shape.surface_map;
  if (surface_map.get_nearest_cell(cell).support_mask < 0.5F) return std::nullopt;
  // Missing or extra edges may indicate a better lesson, or another object that lies across this one.
  const double search_radius = parameters_.mismatch_search_radius * keypoint.scale * image_to_cell.get_scale();
  if (candidate.evaluation.mismatch_mask.has_mismatch_near(surface_map, cell, search_radius))
    return parameters_.mismatch_query_count;
  return candidate.evaluation.mismatch_cost > parameters_.max_certain_cost ? parameters_.uncertain_query_count : 0;
}

bool ProposalSuppression::is_keypoint_covered(const Keypoint& keypoint) const {
  const std::vector<int>& nearby_indices = candidates_.find_candidates_at({keypoint.x, keypoint.y});
  return std::any_of(nearby_indices.begin(), nearby_indices.end(),
                     [&](int index) { return find_query_budget(index, keypoint).has_value(); });
}

bool ProposalSuppression::is_keypoint_explained(const Keypoint& keypoint) const {
  const std::vector<int>& nearby_indices = candidates_.find_candidates_at({keypoint.x, keypoint.y});
  return std::any_of(nearby_indices.begin(), nearby_indices.end(),
                     [&](int index) { return find_query_budget(index, keypoint) == 0; });
}

bool ProposalSuppression::is_region_explained(Point center, double side) const {
  const std::vector<int>& nearby_indices = candidates_.find_candidates_at(center);
  return std::any_of(nearby_indices.begin(), nearby_indices.end(), [&](int index) {
    // Blur spreads an edge into the next square. The support is convex, so a step toward the object allows for that.
    const Point to_object = candidates_.get_candidate(index).state.pose.translation - center;
    const Point position = center + std::min(side / (length(to_object) + 1e-9), 1.0) * to_object;
    const Similarity& image_to_cell = candidates_.get_image_to_cell(index);
    const MatchEvaluation& evaluation = candidates_.get_candidate(index).evaluation;
    const SurfaceMap& map = context_.get_model(candidates_.get_candidate(index).lesson_index).shape.surface_map;
    const Point cell = image_to_cell(position);
    return evaluation.score >= parameters_.min_explaining_score && suppresses_keypoints(index) &&
           map.get_nearest_cell(cell).support_mask >= 0.5F &&
           !evaluation.mismatch_mask.has_mismatch_near(map, cell, side / 2 * image_to_cell.get_scale());
  });
}

KeypointStatus ProposalSuppression::consume_query_budget(const Keypoint& keypoint) {
  query_counts_.resize(candidates_.get_candidates().size());
  KeypointStatus status = KeypointStatus::Uncovered;
  for (const int index : candidates_.find_candidates_at({keypoint.x, keypoint.y})) {
    const std::optional<int> query_budget = find_query_budget(index, keypoint);
    if (!query_budget) continue;
    if (query_counts_[index] >= *query_budget) return KeypointStatus::Suppressed;
    ++query_counts_[index];
    status = KeypointStatus::OnCandidate;
  }
  return status;
}

bool ProposalSuppression::is_hypothesis_dominated(const Hypothesis& hypothesis, float expected_coverage,
                                                  float margin) const {
  const std::vector<int>& nearby_indices = candidates_.find_candidates_at(hypothesis.state.pose.translation);
  return std::any_of(nearby_indices.begin(), nearby_indices.end(), [&](int index) {
    // In an exhaustive search, no lesson prunes the hypotheses of another.
    const bool may_dominate = context_.strategy != SearchStrategy::Exhaustive ||
                              candidates_.get_candidate(index).lesson_index == hypothesis.lesson_index;
    return may_dominate && candidates_.get_state(index).is_confident &&
           candidates_.get_candidate(index).coarse_coverage > expected_coverage + margin &&
           candidates_.compute_shared_edge_fraction(hypothesis.lesson_index, hypothesis.state, index) >
               parameters_.domination_threshold * expected_coverage;
  });
}

}  // namespace foveate
