// Candidates are scored at a moderate resolution, which does not resolve a pinhole or a notch in a large object.
#pragma once

#include "candidates/search_context.hpp"
#include "select/parameters.hpp"

namespace foveate {

/// Compares two candidates that fit the same edges closely, on the finest strong edge points that only one of their
/// lessons has. Such a point counts +1 for its lesson if it is matched and -1 if it is missing. Returns the sum for
/// `first` minus the sum for `second`, or 0 if either was already scored at that resolution.
float compare_fine_edges(const SearchContext& context, const SelectionParameters& parameters, const Candidate& first,
                         const Candidate& second);

}  // namespace foveate
