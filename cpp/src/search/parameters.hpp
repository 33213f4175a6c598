#pragma once

namespace foveate {

/// The constants of the loop that drives the four steps. A cost is a MatchEvaluation::mismatch_cost, and a coverage is
/// the fraction of an edge template that matched.
struct SearchParameters {
  // Threads and color (channel_search).

  /// The search uses one thread per this many pixels at most: fewer are searched faster than a thread starts.
  int min_pixels_per_thread = 100'000;
  /// A candidate of the chroma channel is kept only if its edges are this many times stronger there than in gray.
  float min_chroma_gain_ratio = 4;
  /// It duplicates a candidate of the gray channel if their centers are closer than this fraction of its radius.
  double chroma_duplicate_tolerance = 0.25;

  // Progress (search_state).

  /// Objects overlap if a confident candidate has more than this fraction of its edges under another intensity.
  float min_occluded_fraction = 0.03F;
  /// In BestMatch mode, a candidate with a cost below this and an empty MismatchMask skips base_extra_query_count.
  float max_exact_match_cost = 0.06F;
  /// In BestMatch mode, the number of keypoints queried after a confident candidate, in search of a better one.
  float base_extra_query_count = 24;
  /// Up to this many more are queried, in proportion as the candidate's score falls from high_score to low_score.
  float low_score_extra_query_count = 300;
  float high_score = 0.85F;
  float low_score = 0.7F;
  /// In BestMatch mode, a candidate with this score makes the sweep unnecessary.
  float unbeatable_score = 0.97F;

  // Pruning (batch_verification).

  /// An unrefined hypothesis within this fraction of the radius of a scored one would converge to the same pose.
  float convergence_basin_tolerance = 0.1F;
  /// A refined hypothesis within this fraction of the radius of a scored one is a duplicate.
  float duplicate_pose_tolerance = 0.02F;
  /// Gradient similarity underestimates the coverage of a hypothesis by up to this.
  float unrefined_coverage_margin = 0.3F;
  /// The coarse refinement underestimates it by up to this.
  float refined_coverage_margin = 0.1F;

  // Verification of one hypothesis (hypothesis_verifier).

  /// The error of the scale after the coarse refinement, as a ratio.
  double coarse_scale_tolerance = 1.1;
  /// A pose outside the limits is refined again at the nearest limit, and stays outside only if that costs more score,
  float max_bounding_score_loss = 0.1F;
  /// and moves the shape by more than this fraction of its radius: for a range, and for a fixed scale or angle.
  double range_limit_tolerance = 0.02;
  double fixed_limit_tolerance = 0.06;
  /// A candidate may be defocused only from this coarse coverage, since blur does not hinder the coarse refinement,
  float min_defocus_coarse_coverage = 0.8F;
  /// and only if its strokes are narrower than this many level pixels: blur does not move the edges of wider ones.
  float max_defocus_stroke_width = 8;
  /// From this score, a retry with more defocus is not worth its time.
  float max_defocus_retry_score = 0.8F;
  /// The retry continues while the image is this many half octaves blurrier than the edge template,
  float min_defocus_relative_blur = 0.8F;
  /// for at most this many steps,
  int max_defocus_step_count = 3;
  /// and until one step loses more than this much coverage.
  float max_defocus_coverage_loss = 0.05F;
  /// The mirror image of a handed lesson is tested from this score,
  float min_mirror_test_score = 0.5F;
  /// is scored if its gradient similarity is higher by this,
  float min_mirror_similarity_gain = 0.01F;
  /// and replaces the candidate if it leaves at most this fraction of the cost. Lighting alone changes it less.
  float max_mirror_cost_ratio = 0.4F;

  // Identification by orientation descriptors (orientation_reidentification).

  /// From this cost, the edges have not identified the lesson.
  float min_reidentification_cost = 0.15F;
  /// Below this fraction of weak edges, the object is a uniform silhouette, whose orientations identify nothing.
  float min_weak_edge_fraction = 0.1F;
  /// The spacing of the 3 x 3 sampling circles, as a fraction of their radius: the displacement that shadows cause.
  float circle_grid_step = 0.05F;
  /// The number of best lessons whose sampling circle is refined.
  int refined_circle_count = 4;
  int max_circle_iteration_count = 4;
  /// The first step of that refinement, as a fraction of circle_grid_step, which the grid has already covered.
  double initial_circle_step_ratio = 0.6;
  /// The ratio of each later step to the preceding one.
  double circle_step_decay = 0.7;
  /// About the highest correlation of orientation descriptors that chance produces.
  float min_orientation_correlation = 0.3F;

  // Affine and projective fits (projective_refit).

  /// A distorted object matches a similarity worse, so the thresholds that prune proposals are divided by this.
  float distortion_relaxation = 1.6F;
  /// Similarities are refitted best first, in batches of this size, until a batch has no confident match.
  int refit_batch_size = 6;
  /// Two refits are one object if their centers are closer than this fraction of the shorter side of the smaller one,
  double refit_duplicate_distance = 0.4;
  /// and the ratio of their areas is below this.
  double refit_duplicate_area_ratio = 3;

  /// The fraction of `min_score` that a distorted object must reach as a similarity, in order to be refitted.
  double similarity_score_fraction = 0.005;
  /// Scoring moves the shape by more than this fraction of its radius only if it chose another near-symmetric rotation.
  double rotation_change_threshold = 0.1;
  /// A refit may score this much below the similarity fit, since warping blurs the image slightly.
  double refit_score_margin = 0.05;
  /// The maximum ratio of the longer to the shorter axis of a refit; 2 is a tilt of 60 degrees.
  double max_anisotropy = 2;

  // Duplicate lessons (duplicate_detection).

  /// A lesson can duplicate another only if it fits that one's image with a cost of at most this,
  float max_duplicate_cost = 0.08F;
  /// and with a color distance below this, which illumination alone can cause.
  float max_duplicate_color_distance = 0.15F;

  template <class Visit>
  void for_each_field(Visit&& visit) {
    visit("min_pixels_per_thread", min_pixels_per_thread);
    visit("min_chroma_gain_ratio", min_chroma_gain_ratio);
    visit("chroma_duplicate_tolerance", chroma_duplicate_tolerance);
    visit("min_occluded_fraction", min_occluded_fraction);
    visit("max_exact_match_cost", max_exact_match_cost);
    visit("base_extra_query_count", base_extra_query_count);
    visit("low_score_extra_query_count", low_score_extra_query_count);
    visit("high_score", high_score);
    visit("low_score", low_score);
    visit("unbeatable_score", unbeatable_score);
    visit("convergence_basin_tolerance", convergence_basin_tolerance);
    visit("duplicate_pose_tolerance", duplicate_pose_tolerance);
    visit("unrefined_coverage_margin", unrefined_coverage_margin);
    visit("refined_coverage_margin", refined_coverage_margin);
    visit("coarse_scale_tolerance", coarse_scale_tolerance);
    visit("max_bounding_score_loss", max_bounding_score_loss);
    visit("range_limit_tolerance", range_limit_tolerance);
    visit("fixed_limit_tolerance", fixed_limit_tolerance);
    visit("min_defocus_coarse_coverage", min_defocus_coarse_coverage);
    visit("max_defocus_stroke_width", max_defocus_stroke_width);
    visit("max_defocus_retry_score", max_defocus_retry_score);
    visit("min_defocus_relative_blur", min_defocus_relative_blur);
    visit("max_defocus_step_count", max_defocus_step_count);
    visit("max_defocus_coverage_loss", max_defocus_coverage_loss);
    visit("min_mirror_test_score", min_mirror_test_score);
    visit("min_mirror_similarity_gain", min_mirror_similarity_gain);
    visit("max_mirror_cost_ratio", max_mirror_cost_ratio);
    visit("min_reidentification_cost", min_reidentification_cost);
    visit("min_weak_edge_fraction", min_weak_edge_fraction);
    visit("circle_grid_step", circle_grid_step);
    visit("refined_circle_count", refined_circle_count);
    visit("max_circle_iteration_count", max_circle_iteration_count);
    visit("initial_circle_step_ratio", initial_circle_step_ratio);
    visit("circle_step_decay", circle_step_decay);
    visit("min_orientation_correlation", min_orientation_correlation);
    visit("distortion_relaxation", distortion_relaxation);
    visit("refit_batch_size", refit_batch_size);
    visit("refit_duplicate_distance", refit_duplicate_distance);
    visit("refit_duplicate_area_ratio", refit_duplicate_area_ratio);
    visit("similarity_score_fraction", similarity_score_fraction);
    visit("rotation_change_threshold", rotation_change_threshold);
    visit("refit_score_margin", refit_score_margin);
    visit("max_anisotropy", max_anisotropy);
    visit("max_duplicate_cost", max_duplicate_cost);
    visit("max_duplicate_color_distance", max_duplicate_color_distance);
  }
};

}  // namespace foveate
