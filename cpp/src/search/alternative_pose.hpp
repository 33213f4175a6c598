#pragma once

#include <optional>

#include "candidates/search_context.hpp"
#include "search/parameters.hpp"

namespace foveate {

/// Refines and scores the near-symmetry rotation of `candidate` that fits the image best, among those that are clearly
/// different and within the angle limits. Returns nothing if no such rotation fits nearly as well as `candidate`.
std::optional<Candidate> score_alternative_rotation(const SearchContext& context, const SearchParameters& parameters,
                                                    const Candidate& candidate);

}  // namespace foveate
