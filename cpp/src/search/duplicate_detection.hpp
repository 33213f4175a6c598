// Detects, when a lesson is taught, that a search could not distinguish it from a lesson of another label.
#pragma once

#include <string>
#include <vector>

#include "model/lesson_model.hpp"

namespace foveate {

/// Returns the label of each of `existing_models` that matches all edges and the colors of the image of `new_model`, at
/// a scale within a ratio of kMaxDuplicateSizeRatio.
std::vector<std::string> find_duplicate_labels(const std::vector<LessonModelPointer>& existing_models,
                                               const LessonModelPointer& new_model);

}  // namespace foveate
