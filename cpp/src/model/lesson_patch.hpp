// From a lesson as it was taught to the patch that training reads.
#pragma once

#include "image/sanitized_image.hpp"
#include "model/lesson_source.hpp"
#include "shape/object_patch.hpp"

namespace foveate {

/// Returns the roi of `lesson` with its mask applied. `lesson` must outlive the result.
SanitizedImage sanitize_lesson_image(const LessonSource& lesson);

/// Chooses the channel, removes hot pixels, applies a declared symmetry and crops the object. Throws
/// std::invalid_argument if `lesson` contains no detectable object.
ObjectPatch extract_object_patch(const LessonSource& lesson);

}  // namespace foveate
