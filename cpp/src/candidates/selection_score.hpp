// The number that ranks conflicting candidates. Unlike the score, it prefers a whole object to one of its parts.
#pragma once

#include "candidates/candidate.hpp"

namespace foveate {

/// The weights of the selection score's terms, which are named after fields of Evidence. They are rounded from a
/// logistic regression of true objects against the candidates that conflict with them, in rendered images and
/// photographs.
struct SelectionScoreWeights {
  // Rewards. The first three multiply ln(1 + x).
  float edge_length_weight = 0.5F;        ///< MatchEvaluation::matched_edge_length, in image pixels
  float level_edge_length_weight = 0.4F;  ///< the same length in pixels of the scoring level
  float segment_count_weight = 0.7F;      ///< the number of distinct edge segments that matched
  float orientation_weight = 6;           ///< Candidate::orientation_correlation; if set, it outweighs the edges

  // Penalties.
  float cost_weight = 0.5F;     ///< multiplies ln(cost_floor + the cost behind the score)
  float cost_floor = 0.3F;      ///< the cost that resampling and noise can cause
  float missing_weight = 1.1F;  ///< of missing edges; those with nothing but background in their place count twice
  float intensity_weight = 2.9F;
  float local_mismatch_weight = 0.5F;
  float color_weight = 1;

  template <class Visit>
  void for_each_field(Visit&& visit) {
    visit("edge_length_weight", edge_length_weight);
    visit("level_edge_length_weight", level_edge_length_weight);
    visit("segment_count_weight", segment_count_weight);
    visit("orientation_weight", orientation_weight);
    visit("cost_weight", cost_weight);
    visit("cost_floor", cost_floor);
    visit("missing_weight", missing_weight);
    visit("intensity_weight", intensity_weight);
    visit("local_mismatch_weight", local_mismatch_weight);
    visit("color_weight", color_weight);
  }
};

/// Returns how well `candidate` explains its region of the image; higher is better.
float compute_selection_score(const Candidate& candidate, const SelectionScoreWeights& weights);

}  // namespace foveate
