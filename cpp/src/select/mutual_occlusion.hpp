#pragma once

#include "candidates/candidate_grid.hpp"
#include "candidates/search_trace.hpp"
#include "select/parameters.hpp"
#include "util/thread_pool.hpp"

namespace foveate {

/// Raises the score of each candidate whose mismatches lie on neighboring candidates: missing or extra edges cost less
/// where another object accounts for them. Adds its time to the select step of `trace` unless that is null.
void rescore_mutual_occlusions(const SearchContext& context, const SelectionParameters& parameters,
                               CandidateGrid& candidates, ThreadPool& thread_pool, SearchTrace* trace = nullptr);

}  // namespace foveate
