// Runs the pipeline on an image's gray channel and, if some edges exist only in color, on a chroma channel.
#pragma once

#include <functional>
#include <vector>

#include "candidates/search_context.hpp"
#include "candidates/search_trace.hpp"
#include "foveate/match.hpp"
#include "search/search_mode.hpp"

namespace foveate {

/// Receives each channel's finished search. The poses of `candidates` are relative to the corner of the roi.
using SearchObserver = std::function<void(const SearchContext& context, const std::vector<Candidate>& candidates,
                                          const SearchTrace& trace, bool is_chroma_channel)>;

/// Validates the arguments, searches `options.roi` of `image`, and returns the matches as similarities, best first.
/// It ignores `options.plane` and `options.fit`, and records a trace only if `observer` is set.
std::vector<Match> find_matches(const LessonSnapshot& snapshot, const ImageView& image, const FindOptions& options,
                                SearchMode mode, int default_thread_count, const SearchObserver& observer = {});

}  // namespace foveate
