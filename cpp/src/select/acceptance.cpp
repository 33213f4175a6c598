#include "select/acceptance.hpp"

namespace foveate {

RejectionReason AcceptanceCriteria::find_violation(const Candidate& candidate) const {
  const ResolvedLimits& limits = context_.get_limits(candidate.lesson_index);

  if (!(candidate.evaluation.score >= limits.min_score)) return RejectionReason::ScoreBelowMinimum;
  return find_pose_violation(candidate);
}

bool AcceptanceCriteria::is_pose_allowed(const Candidate& candidate) const {
  return find_pose_violation(candidate) == RejectionReason::None;
}

RejectionReason AcceptanceCriteria::find_pose_violation(const Candidate& candidate) const {
  const ResolvedLimits& limits = context_.get_limits(candidate.lesson_index);
  const Similarity& pose = candidate.state.pose;
  if (!limits.contains_scale(pose.get_scale())) return RejectionReason::ScaleOutOfRange;
  const LessonModel& model = context_.get_model(candidate.lesson_index);
  if (!limits.contains_angle(model.source.to_reported_angle(pose), model.symmetry.order))
    return RejectionReason::AngleOutOfRange;
  if (pose.mirrored && !limits.mirror) return RejectionReason::Mirrored;
  return RejectionReason::None;
}

}  // namespace foveate
