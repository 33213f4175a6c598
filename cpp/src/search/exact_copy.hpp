// The border of a lesson image distorts the edges near it. A lesson with many such edges neither fits an exact copy of
// itself precisely nor scores 1 there, so its pixels are compared too.
#pragma once

#include <optional>

#include "candidates/search_context.hpp"

namespace foveate {

/// For a lesson with truncated edges, refines the pose of `candidate` by its pixels. If they then equal the image's up
/// to a gain and an offset, returns the candidate at that pose, with its score and coverage raised to match.
std::optional<Candidate> fit_exact_copy(const SearchContext& context, const Candidate& candidate);

}  // namespace foveate
