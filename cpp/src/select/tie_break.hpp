#pragma once

#include <cstddef>
#include <vector>

#include "candidates/search_context.hpp"
#include "select/parameters.hpp"

namespace foveate {

/// Returns the index of the best of `candidates`, which conflict over one object and are sorted by descending selection
/// score. That score is too coarse to separate similar lessons, so they are compared by their fine edges, then their
/// colors, then their intensities, then their brightness, and last by which is nearer its taught size.
std::size_t break_tie(const SearchContext& context, const SelectionParameters& parameters,
                      const std::vector<const Candidate*>& candidates);

}  // namespace foveate
