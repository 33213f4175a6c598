#pragma once

#include <vector>

#include "model/lesson_model.hpp"
#include "refine/pose_state.hpp"

namespace foveate {

/// One lesson at one pose, before it is scored.
struct Hypothesis {
  int lesson_index = 0;
  PoseState state;
  float contrast = 0;             ///< estimated intensity step across the object's edges
  float gradient_similarity = 0;  ///< set by the proposal step: 0 by chance, 1 at best
  float coarse_coverage = 0;      ///< set by the coarse refinement: the fraction of the edge template that matched
  float significance = 0;         ///< set for a result of the sweep: see CoarseFit
};

/// Competing hypotheses for one object, in the order in which they are to be scored.
using HypothesisGroup = std::vector<Hypothesis>;

/// Sorts `hypotheses` by descending `key`. Equal keys keep their order.
void sort_hypotheses(std::vector<Hypothesis>& hypotheses, float Hypothesis::* key);

/// Returns whether two poses of `model` have the same polarity and, up to its symmetry, differ by less than `tolerance`
/// times its radius.
bool are_poses_equivalent(const LessonModel& model, const PoseState& first, const PoseState& second, double tolerance);

}  // namespace foveate
