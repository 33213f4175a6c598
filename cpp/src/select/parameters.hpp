#pragma once

#include "candidates/selection_score.hpp"

namespace foveate {

/// The constants of the select step. A cost is a MatchEvaluation::mismatch_cost.
struct SelectionParameters {
  SelectionScoreWeights weights;

  /// Two candidates conflict if more than this fraction of the edges of either lie on edges of the other.
  float conflict_threshold = 0.3F;

  // Overlapping objects (mutual_occlusion).

  /// From this cost, no occlusion can make a candidate acceptable, so it is not rescored.
  float max_rescorable_cost = 0.75F;
  /// A candidate can account for the mismatches of another only if it could reach this score itself.
  float min_occluder_score = 0.6F;
  /// A cell of a surface map lies on an edge above this fraction of a typical edge's gradient.
  float min_occluder_gradient = 0.15F;

  // When two conflicting candidates are tied (tie_break).

  /// The difference in selection score that color can cause, by changing the contrasts within an object.
  float tied_selection_score_margin = 0.3F;
  /// The ratio of matched edge lengths that the pixel grid alone can cause.
  float min_tied_length_ratio = 0.9F;
  /// The difference in cost that the pixel grid alone can cause.
  float tied_cost_margin = 0.04F;

  // What breaks a tie, in the order of testing.

  /// Fine edges are compared only if both candidates have a cost below this.
  float max_fine_edge_cost = 0.15F;
  /// A lead, in edge points, that exceeds the noise of compare_fine_edges.
  float min_fine_edge_difference = 1.5F;
  /// A decisive difference in color distance.
  float min_color_difference = 0.15F;
  /// A decisive difference in the logarithm of the photometric residual.
  float min_log_residual_difference = 0.005F;
  /// A decisive difference in brightness, of 255, such as that between a white and a black chess piece.
  float min_brightness_difference = 40;
  /// A decisive difference in |ln(scale)|.
  float min_log_scale_difference = 0.03F;

  // Fine edges (fine_edge_comparison).

  /// The shape's radius in pixels on the level of the comparison; no edge template is finer.
  float fine_edge_radius = 220;
  /// Two templates share an edge point if the cosine between their normals exceeds this,
  float min_normal_cosine = 0.7F;
  /// if the distance along the normal is below this many template samples,
  float max_normal_distance = 1;
  /// and if the distance along the edge is below this many, since the points of a long edge are sparse.
  float max_tangent_distance = 4;

  // Photometric residuals (tie_break).

  /// Intensities are compared only if the selection score trails the best by less than this,
  float comparable_selection_score_margin = 1.5F;
  /// if center and radius differ by less than this fraction of the radius,
  float comparable_position_tolerance = 0.15F;
  /// and if |ln(scale)| differs by less than this; beyond it, resampling alone changes the intensities of one shape.
  float comparable_log_scale_tolerance = 0.05F;
  /// The maximum number of candidates whose intensities are compared.
  int max_compared_candidate_count = 6;
  /// The shape's radius in pixels on the level of the comparison.
  float photometric_radius = 45;
  /// The residual that resampling alone leaves. It is added to every residual.
  float resampling_residual = 0.005F;

  template <class Visit>
  void for_each_field(Visit&& visit) {
    weights.for_each_field(visit);
    visit("conflict_threshold", conflict_threshold);
    visit("max_rescorable_cost", max_rescorable_cost);
    visit("min_occluder_score", min_occluder_score);
    visit("min_occluder_gradient", min_occluder_gradient);
    visit("tied_selection_score_margin", tied_selection_score_margin);
    visit("min_tied_length_ratio", min_tied_length_ratio);
    visit("tied_cost_margin", tied_cost_margin);
    visit("max_fine_edge_cost", max_fine_edge_cost);
    visit("min_fine_edge_difference", min_fine_edge_difference);
    visit("min_color_difference", min_color_difference);
    visit("min_log_residual_difference", min_log_residual_difference);
    visit("min_brightness_difference", min_brightness_difference);
    visit("min_log_scale_difference", min_log_scale_difference);
    visit("fine_edge_radius", fine_edge_radius);
    visit("min_normal_cosine", min_normal_cosine);
    visit("max_normal_distance", max_normal_distance);
    visit("max_tangent_distance", max_tangent_distance);
    visit("comparable_selection_score_margin", comparable_selection_score_margin);
    visit("comparable_position_tolerance", comparable_position_tolerance);
    visit("comparable_log_scale_tolerance", comparable_log_scale_tolerance);
    visit("max_compared_candidate_count", max_compared_candidate_count);
    visit("photometric_radius", photometric_radius);
    visit("resampling_residual", resampling_residual);
  }
};

}  // namespace foveate
