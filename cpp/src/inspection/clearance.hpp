#pragma once

#include <vector>

#include "foveate/inspection.hpp"
#include "foveate/match.hpp"
#include "model/lesson_model.hpp"

namespace foveate {

/// Implements Recognizer::measure_clearance; `model` is the lesson of `match`.
double measure_free_fraction(const LessonModel& model, const ImageView& image, const Match& match,
                             const std::vector<Polygon>& polygons, const ClearanceOptions& options);

}  // namespace foveate
