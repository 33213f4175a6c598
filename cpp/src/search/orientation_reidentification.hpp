// A fallback for specular embossed surfaces such as coins, whose edges change with the illumination.
#pragma once

#include <vector>

#include "candidates/candidate_grid.hpp"
#include "candidates/search_trace.hpp"
#include "search/pipeline_parameters.hpp"
#include "util/thread_pool.hpp"

namespace foveate {

/// Runs a preliminary selection. For each selected candidate that is textured, polarity-invariant and fitted only
/// loosely, returns a new scored candidate: the lesson and rotation whose orientation descriptor correlates best with
/// the image there, if that exceeds chance. Records its counts and time in `trace` unless that is null.
std::vector<Candidate> reidentify_by_orientation(const SearchContext& context, const PipelineParameters& parameters,
                                                 const CandidateGrid& candidates, ThreadPool& thread_pool,
                                                 SearchTrace* trace);

}  // namespace foveate
