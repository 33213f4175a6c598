#pragma once

#include "candidates/hypothesis.hpp"
#include "candidates/search_context.hpp"
#include "features/keypoint_detector.hpp"
#include "propose/parameters.hpp"

namespace foveate {

/// Matches the descriptor at `keypoint` against the database, and returns the implied poses that reach
/// `parameters.min_gradient_similarity`, by descending gradient similarity.
HypothesisGroup propose_at_keypoint(const SearchContext& context, const ProposalParameters& parameters,
                                    const Keypoint& keypoint);

/// Truncates `group`, which is sorted by descending gradient similarity, at the first hypothesis that trails the best
/// by more than `parameters.leading_similarity_margin` or, after the leading ones, `parameters.tied_similarity_margin`.
void remove_trailing_hypotheses(HypothesisGroup& group, const ProposalParameters& parameters);

}  // namespace foveate
