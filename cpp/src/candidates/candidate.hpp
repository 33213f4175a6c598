#pragma once

#include "refine/pose_state.hpp"
#include "score/match_evaluation.hpp"

namespace foveate {

/// A hypothesis that has been refined and scored.
struct Candidate {
  int lesson_index = 0;
  PoseState state;
  int level = 0;  ///< the pyramid level on which it was scored
  MatchEvaluation evaluation;
  float coarse_coverage = 0;          ///< copied from its hypothesis
  float contrast = 0;                 ///< copied from its hypothesis
  float orientation_correlation = 0;  ///< of the orientation descriptors if they chose the lesson, else 0
};

}  // namespace foveate
