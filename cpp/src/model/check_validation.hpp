// Each function throws std::invalid_argument for an invalid value.
#pragma once

#include "model/inspection_settings.hpp"
#include "model/lesson_source.hpp"
#include "model/settings.hpp"

namespace foveate {

/// Validates all that does not depend on the lesson.
void validate_check(const Check& check);
void check_compare_options(const CompareOptions& options);
/// Validates the checks and the variation models that were read from a model file.
void check_inspection_settings(const LabelSettings& settings);

/// Returns the bounding box of the pixels of `region`, which must lie within the roi of `lesson`.
Box compute_validated_region_bounds(const Region& region, const LessonSource& lesson);

}  // namespace foveate
