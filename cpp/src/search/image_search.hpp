// The entry point of a search.
#pragma once

#include <vector>

#include "foveate/match.hpp"
#include "model/lesson_snapshot.hpp"
#include "search/search_mode.hpp"

namespace foveate {

/// Returns the matches of `snapshot` in `image`, best first. Rectifies the image if `options.plane` is set, and refits
/// each match if `options.fit` is not Fit::Similarity. `options.threads` overrides `default_thread_count`.
std::vector<Match> run_pipeline(const LessonSnapshot& snapshot, const ImageView& image, const FindOptions& options,
                                SearchMode mode, int default_thread_count);

}  // namespace foveate
