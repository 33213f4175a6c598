#include "search/search_state.hpp"

#include <algorithm>
#include <cmath>

#include "util/math.hpp"

namespace foveate {

std::int64_t compute_extra_query_budget(const MatchEvaluation& evaluation, const SearchParameters& parameters) {
  const bool is_exact_match =
      evaluation.mismatch_cost < parameters.max_exact_match_cost && evaluation.mismatch_mask.is_empty();
  return std::lround((is_exact_match ? 0 : parameters.base_extra_query_count) +
                     parameters.low_score_extra_query_count *
                         linear_step(evaluation.score, parameters.high_score, parameters.low_score));
}

void update_search_state(const ProposalInputs& inputs, const SearchParameters& parameters, SearchMode mode,
                         int first_candidate_index) {
  SearchState& state = inputs.state;
  for (int index = first_candidate_index; index < inputs.candidates.get_candidate_count(); ++index) {
    state.has_found_object = state.has_found_object || inputs.suppression.suppresses_keypoints(index);
    if (!inputs.candidates.get_state(index).is_confident) continue;
    const Candidate& candidate = inputs.candidates.get_candidate(index);
    state.has_occlusion =
        state.has_occlusion || candidate.evaluation.evidence.occluded_by_other > parameters.min_occluded_fraction;
    if (mode == SearchMode::BestMatch && inputs.context.is_label_requested(candidate.lesson_index)) {
      state.has_unbeatable_match =
          state.has_unbeatable_match || candidate.evaluation.score >= parameters.unbeatable_score;
      state.remaining_query_count =
          std::min(state.remaining_query_count, compute_extra_query_budget(candidate.evaluation, parameters));
    }
  }
}

}  // namespace foveate
