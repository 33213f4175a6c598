// How the candidates found so far decide the extent of the remaining search.
#pragma once

#include <cstdint>

#include "propose/proposal_source.hpp"
#include "search/parameters.hpp"
#include "search/search_mode.hpp"

namespace foveate {

/// Returns the number of keypoints to query in BestMatch mode after a confident candidate. It grows linearly as
/// `evaluation.score` falls from `parameters.high_score` to `parameters.low_score`.
std::int64_t compute_extra_query_budget(const MatchEvaluation& evaluation, const SearchParameters& parameters);

/// Updates `inputs.state` from the candidates with an index of `first_candidate_index` or more.
void update_search_state(const ProposalInputs& inputs, const SearchParameters& parameters, SearchMode mode,
                         int first_candidate_index);

}  // namespace foveate
