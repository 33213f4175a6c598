#pragma once

#include "foveate/explanation.hpp"
#include "model/lesson_snapshot.hpp"

namespace foveate {

/// Searches `image` with a trace, and returns the matches and the reason why each other candidate was rejected.
/// Inquiry::Thorough adds the keypoints and three searches with wider limits. `options.threads` overrides
/// `default_thread_count`.
Explanation explain_search(const LessonSnapshot& snapshot, const ImageView& image, const FindOptions& options,
                           Inquiry inquiry, int default_thread_count);

/// The same for the candidates whose boxes contain `position`, with exhaustive searches near it as the wider ones.
Explanation explain_search_at(const LessonSnapshot& snapshot, const ImageView& image, Point position,
                              const FindOptions& options, int default_thread_count);

}  // namespace foveate
