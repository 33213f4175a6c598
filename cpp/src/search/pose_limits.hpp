#pragma once

#include <optional>

#include "model/lesson_model.hpp"
#include "model/resolved_limits.hpp"

namespace foveate {

/// Returns `state` at the nearest scale and angle within `limits`, with each parameter fixed that had to change or that
/// the limits fix. Returns nothing if there is no such parameter.
std::optional<PoseState> clamp_to_limits(PoseState state, const LessonModel& model, const ResolvedLimits& limits);

}  // namespace foveate
