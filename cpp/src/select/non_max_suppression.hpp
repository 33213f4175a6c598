#pragma once

#include <vector>

#include "candidates/candidate_grid.hpp"
#include "candidates/search_trace.hpp"
#include "select/parameters.hpp"
#include "util/thread_pool.hpp"

namespace foveate {

/// A selected candidate. The pointers refer to a CandidateGrid, and are valid until its next insertion.
struct Selection {
  const Candidate* candidate = nullptr;
  const Candidate* runner_up = nullptr;  ///< the best conflicting candidate of another label; null if there is none
};

/// Assigns each edge to one object: greedy non-maximum suppression by selection score, then a tie-break between each
/// maximum and the candidates of other labels that conflict with it. Returns the selections that pass the limits, best
/// maximum first. Records the outcome for every candidate in `trace` unless that is null.
std::vector<Selection> select_candidates(const SearchContext& context, const SelectionParameters& parameters,
                                         const CandidateGrid& candidates, ThreadPool& thread_pool,
                                         SearchTrace* trace = nullptr);

}  // namespace foveate
