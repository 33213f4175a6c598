#pragma once

#include <functional>
#include <vector>

#include "foveate/inspection.hpp"
#include "foveate/match.hpp"
#include "model/lesson_snapshot.hpp"

namespace foveate {

/// Returns the lesson of a match that the caller supplied, or throws std::invalid_argument if there is none.
using MatchModelGetter = std::function<LessonModelPointer(const Match&)>;

/// Implements Recognizer::unexplained. The lessons of `snapshot` determine the default of `options.min_size`.
std::vector<Box> find_unexplained_objects(const LessonSnapshot& snapshot, const MatchModelGetter& get_model,
                                          const ImageView& image, const std::vector<Match>& matches,
                                          const UnexplainedOptions& options);

}  // namespace foveate
