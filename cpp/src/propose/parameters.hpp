#pragma once

#include "propose/sweep_parameters.hpp"

namespace foveate {

/// The constants of the propose step. A query is one keypoint's descriptor, looked up in the descriptor database.
struct ProposalParameters {
  SweepParameters sweep;

  // Pyramid levels (keypoint_source). A scale ratio is a keypoint scale over the smallest object radius allowed.

  /// The error of a keypoint's scale, as a ratio, when a level is tested against the largest scale that a lesson needs.
  float level_scale_tolerance = 1.2F;
  /// Once an object is found, the scan stops below this scale ratio: an object has enough keypoints above it.
  float min_scale_ratio_after_match = 0.17F;
  /// Until then the scan goes on to this scale ratio: a thin structure in clutter may have no coarser keypoint.
  float min_scale_ratio_before_match = 0.09F;
  /// Edge-energy keypoints cover most of an object, so none are detected below this scale ratio.
  float min_edge_energy_scale_ratio = 0.3F;
  /// With overlapping objects one finer level is searched, unless that would cover more than this fraction of it.
  float max_finer_level_fraction = 0.1F;
  /// That level is searched around the uncovered keypoints that have at least this fraction of the image's contrast.
  float min_finer_level_contrast_ratio = 0.25F;
  /// An image that took one query per this many pixels counts as cluttered, and its top-hat transform is scanned too.
  int clutter_pixels_per_query = 1000;

  // Batches (keypoint_scheduler).

  /// A batch has one query per this many image pixels.
  int pixels_per_batch_query = 65'536;
  /// Enough queries to occupy the threads; a larger batch would find the same object repeatedly.
  int max_batch_size = 64;
  /// Keypoints closer than this many keypoint scales may lie on one object, and go into different batches.
  float min_batch_separation = 8;

  // The budget of unsuccessful queries in each cell of a level (cell_budget).

  /// The side of a cell, in pixels of the level.
  int budget_cell_size = 32;
  /// A cell's budget is at least this many queries. When it is spent, the cell's weaker keypoints are skipped.
  float min_cell_query_budget = 6;
  /// A cell's budget is this over SearchRequirements::max_neighbor_count, if larger: a small database is cheap to
  /// query.
  float cell_neighbor_budget = 24;
  /// Multiplies the budget in a top-hat image, where the useful keypoints are among the strongest.
  float top_hat_budget_factor = 0.6F;
  /// The first queries of each level may exceed their cell's budget, so that a small image is searched thoroughly.
  float free_query_count = 100;
  /// A query costs 1 at this fraction of the image's contrast or above, and more in inverse proportion below it.
  float unit_cost_contrast_ratio = 0.2F;
  /// The cost of a query at the lowest contrast.
  float max_query_cost = 4;

  // Hypotheses from descriptor matches (descriptor_proposals).

  /// The error of the scale that a keypoint implies, as a ratio.
  float keypoint_scale_tolerance = 1.25F;
  /// The error of the angle that a descriptor match implies, in degrees.
  float keypoint_angle_tolerance = 15;
  /// An edge-energy keypoint uses every neighbor of this cosine similarity or more, beyond
  /// SearchRequirements::max_neighbor_count, because many lessons contain the same ring or bar.
  float min_unbudgeted_similarity = 0.88F;
  /// The minimum correlation of two descriptors at their best rotation. Correct matches have about 0.9.
  float min_descriptor_correlation = 0.7F;
  /// From this correlation, even an angle outside the limits is proposed: its candidate suppresses further queries.
  float min_out_of_range_correlation = 0.95F;
  /// Every peak of the angular correlation with this fraction of the maximum yields a hypothesis.
  float min_rotation_peak_ratio = 0.95F;
  /// If the angular correlation stays above this fraction of its maximum, the keypoint is isotropic and has no angle.
  float min_isotropic_ratio = 0.96F;
  /// An isotropic keypoint yields a hypothesis per this many angular bins: 22 degrees, from which refinement converges.
  int isotropic_bin_stride = 2;
  /// Hypotheses of one keypoint that differ by less than this fraction of the radius are duplicates.
  float duplicate_pose_tolerance = 0.12F;
  /// Gradient similarity is measured where the shape has this radius in pixels, and the pose an error of about one.
  float similarity_radius = 13;
  /// The number of edge template blocks that gradient similarity uses. More do not rank hypotheses better.
  int similarity_block_count = 2;
  /// A correct hypothesis with a third of the object occluded still reaches this gradient similarity.
  float min_gradient_similarity = 0.32F;
  /// The best hypotheses of a keypoint, up to this count, are proposed if within leading_similarity_margin of the best.
  int leading_hypothesis_count = 2;
  float leading_similarity_margin = 0.2F;
  /// Further hypotheses are proposed within this margin, the spread of gradient similarity among similar lessons.
  float tied_similarity_margin = 0.06F;

  // Hypotheses of lessons that resemble a candidate's (similar_lesson_proposals).

  /// The second iteration is needed because a similar lesson that wins may have still closer similar lessons.
  int similar_lesson_iteration_count = 2;
  /// The maximum number of lessons tried for one candidate; those nearest their taught size come first.
  int max_similar_lesson_count = 48;
  /// The distance between the moment invariants of one thin structure in different stroke widths.
  float stroke_variant_tolerance = 0.1F;
  /// The maximum number of such variants, nearest first.
  int max_stroke_variant_count = 4;
  /// A candidate with a mismatch cost above this is uncertain, and yields at most max_poor_fit_hypothesis_count.
  float poor_fit_cost = 0.2F;
  int max_poor_fit_hypothesis_count = 2;
  /// The number of angles at which a similar lesson is tried.
  int rotation_step_count = 36;
  /// The shape's radius in pixels during that search; half a rotation step moves its border by about one pixel.
  float rotation_search_radius = 11;
  /// A similar lesson is proposed from this fraction of the candidate's own gradient similarity.
  float min_relative_similarity = 0.92F;

  // Feedback from candidates (proposal_suppression).

  /// Up to this mismatch cost, a candidate suppresses every keypoint on it that is not near a mismatch.
  float max_certain_cost = 0.15F;
  /// The number of queries that a candidate with a higher cost allows on itself.
  int uncertain_query_count = 6;
  /// The number of queries that a candidate allows near its mismatches, where another object may lie across it.
  int mismatch_query_count = 40;
  /// A keypoint is near a mismatch within this many keypoint scales.
  float mismatch_search_radius = 1.5F;
  /// A candidate can dominate a hypothesis if it owns more than this fraction of the edges expected to match.
  float domination_threshold = 0.6F;
  /// From this score, the sweep leaves out the regions that a candidate matches.
  float min_explaining_score = 0.8F;

  template <class Visit>
  void for_each_field(Visit&& visit) {
    sweep.for_each_field(visit);
    visit("level_scale_tolerance", level_scale_tolerance);
    visit("min_scale_ratio_after_match", min_scale_ratio_after_match);
    visit("min_scale_ratio_before_match", min_scale_ratio_before_match);
    visit("min_edge_energy_scale_ratio", min_edge_energy_scale_ratio);
    visit("max_finer_level_fraction", max_finer_level_fraction);
    visit("min_finer_level_contrast_ratio", min_finer_level_contrast_ratio);
    visit("clutter_pixels_per_query", clutter_pixels_per_query);
    visit("pixels_per_batch_query", pixels_per_batch_query);
    visit("max_batch_size", max_batch_size);
    visit("min_batch_separation", min_batch_separation);
    visit("budget_cell_size", budget_cell_size);
    visit("min_cell_query_budget", min_cell_query_budget);
    visit("cell_neighbor_budget", cell_neighbor_budget);
    visit("top_hat_budget_factor", top_hat_budget_factor);
    visit("free_query_count", free_query_count);
    visit("unit_cost_contrast_ratio", unit_cost_contrast_ratio);
    visit("max_query_cost", max_query_cost);
    visit("keypoint_scale_tolerance", keypoint_scale_tolerance);
    visit("keypoint_angle_tolerance", keypoint_angle_tolerance);
    visit("min_unbudgeted_similarity", min_unbudgeted_similarity);
    visit("min_descriptor_correlation", min_descriptor_correlation);
    visit("min_out_of_range_correlation", min_out_of_range_correlation);
    visit("min_rotation_peak_ratio", min_rotation_peak_ratio);
    visit("min_isotropic_ratio", min_isotropic_ratio);
    visit("isotropic_bin_stride", isotropic_bin_stride);
    visit("duplicate_pose_tolerance", duplicate_pose_tolerance);
    visit("similarity_radius", similarity_radius);
    visit("similarity_block_count", similarity_block_count);
    visit("min_gradient_similarity", min_gradient_similarity);
    visit("leading_hypothesis_count", leading_hypothesis_count);
    visit("leading_similarity_margin", leading_similarity_margin);
    visit("tied_similarity_margin", tied_similarity_margin);
    visit("similar_lesson_iteration_count", similar_lesson_iteration_count);
    visit("max_similar_lesson_count", max_similar_lesson_count);
    visit("stroke_variant_tolerance", stroke_variant_tolerance);
    visit("max_stroke_variant_count", max_stroke_variant_count);
    visit("poor_fit_cost", poor_fit_cost);
    visit("max_poor_fit_hypothesis_count", max_poor_fit_hypothesis_count);
    visit("rotation_step_count", rotation_step_count);
    visit("rotation_search_radius", rotation_search_radius);
    visit("min_relative_similarity", min_relative_similarity);
    visit("max_certain_cost", max_certain_cost);
    visit("uncertain_query_count", uncertain_query_count);
    visit("mismatch_query_count", mismatch_query_count);
    visit("mismatch_search_radius", mismatch_search_radius);
    visit("domination_threshold", domination_threshold);
    visit("min_explaining_score", min_explaining_score);
  }
};

}  // namespace foveate
