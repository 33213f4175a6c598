#include "search/pose_limits.hpp"

#include <algorithm>
#include <cmath>

namespace foveate {

std::optional<PoseState> clamp_to_limits(PoseState state, const LessonModel& model, const ResolvedLimits& limits) {
  const Symmetry& symmetry = model.symmetry;
  const double scale = state.pose.get_scale();
  const double scale_ratio = std::clamp(scale, limits.scale.low, limits.scale.high) / scale;
  double angle_offset = symmetry.order == 0 ? 0 : HUGE_VAL;
  for (int k = 0; k < symmetry.order; ++k) {
    const double offset =
        limits.compute_offset_to_angle_range(model.source.to_reported_angle(state.pose) + 360.0 * k / symmetry.order);
    if (std::abs(offset) < std::abs(angle_offset)) angle_offset = offset;
  }
  const bool is_scale_bound = scale_ratio != 1 || limits.is_scale_fixed();
  const bool is_angle_bound = angle_offset != 0 || limits.is_angle_fixed();
  if (!is_scale_bound && !is_angle_bound) return std::nullopt;
  state.is_scale_fixed = state.is_scale_fixed || is_scale_bound;
  state.is_angle_fixed = state.is_angle_fixed || is_angle_bound;
  state.pose = state.pose * Similarity::from_rotation(state.pose.mirrored ? -angle_offset : angle_offset, scale_ratio);
  return state;
}

}  // namespace foveate
