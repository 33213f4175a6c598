#include "candidates/hypothesis.hpp"

#include <algorithm>

namespace foveate {

void sort_hypotheses(std::vector<Hypothesis>& hypotheses, float Hypothesis::* key) {
  std::stable_sort(hypotheses.begin(), hypotheses.end(),
                   [key](const Hypothesis& a, const Hypothesis& b) { return a.*key > b.*key; });
}

bool are_poses_equivalent(const LessonModel& model, const PoseState& first, const PoseState& second, double tolerance) {
  if (first.polarity != second.polarity) return false;
  const double radius = model.shape.radius;
  const double max_distance = tolerance * radius * first.pose.get_scale();
  const Symmetry& symmetry = model.symmetry;
  if (symmetry.order == 1) return compute_pose_distance(first.pose, second.pose, radius) < max_distance;
  if (first.pose.mirrored != second.pose.mirrored ||
      length(first.pose(symmetry.rotation_center) - second.pose(symmetry.rotation_center)) >= max_distance)
    return false;
  const Similarity rotation = symmetry.find_nearest_rotation((second.pose.inverse() * first.pose).get_angle());
  return compute_pose_distance(first.pose, second.pose * rotation, radius) < max_distance;
}

}  // namespace foveate
