#pragma once

#include "search/channel_search.hpp"

namespace foveate {

/// Calls find_matches with a lowered `min_score`, refits each match with the motion model `options.fit`, scores it
/// again, and then applies `min_score`, the match filters and `max_matches`.
std::vector<Match> find_and_refit_matches(const LessonSnapshot& snapshot, const ImageView& image,
                                          const FindOptions& options, SearchMode mode, int default_thread_count);

}  // namespace foveate
