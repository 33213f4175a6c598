#include "candidates/hypothesis_grid.hpp"

namespace foveate {

HypothesisGrid::HypothesisGrid(const SearchContext& context)
    : context_(context),
      grid_(context.pyramid.get_width(), context.pyramid.get_height(), context.requirements.radius_range.low) {}

bool HypothesisGrid::insert_hypothesis(const Hypothesis& hypothesis, double tolerance) {
  if (has_nearby_hypothesis(hypothesis, tolerance)) return false;
  grid_.insert_item(static_cast<int>(hypotheses_.size()), hypothesis.state.pose.translation, 0);
  hypotheses_.push_back(hypothesis);
  return true;
}

bool HypothesisGrid::has_nearby_hypothesis(const Hypothesis& hypothesis, double tolerance) const {
  const LessonModel& model = context_.get_model(hypothesis.lesson_index);
  const Similarity& pose = hypothesis.state.pose;
  const double search_radius = tolerance * context_.compute_support_radius(hypothesis.lesson_index, pose);
  bool is_found = false;
  grid_.for_each_cell_near(pose.translation, search_radius, [&](Pixel cell) {
    for (const int index : grid_.get_items(cell)) {
      const Hypothesis& other = hypotheses_[index];
      is_found = is_found || (other.lesson_index == hypothesis.lesson_index &&
                              are_poses_equivalent(model, other.state, hypothesis.state, tolerance));
    }
  });
  return is_found;
}

}  // namespace foveate
