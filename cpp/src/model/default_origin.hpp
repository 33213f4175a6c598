#pragma once

#include "model/lesson_model.hpp"

namespace foveate {

/// Returns the centroid of the object's area, in lesson coordinates.
Point compute_default_origin(const LessonModel& model);

}  // namespace foveate
