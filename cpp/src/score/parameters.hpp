#pragma once

namespace foveate {

/// The tunable constants of scoring.
struct ScoreParameters {
  // The weights of the score. tests/benchmarks/fit_score.py fits them to annotated images. Each multiplies the term of
  // the same name in score_function.cpp.
  float whole_gradients = 61.7F;
  float whole_intensities = 27.9F;
  float whole_weak_edges = 161;
  float whole_segments = 27.1F;
  float whole_edges = 90.8F;
  float whole_filled_edges = 39.7F;
  float whole_offset = 10.3F;
  float whole_local_mismatch = 217;
  float whole_extra_structure = 511;
  float whole_clutter = 22.3F;
  float whole_per_length = 1.44F;
  float whole_per_log_scale = 0.993F;
  float whole_per_weak_edges = 0.711F;
  float whole_per_texture = 0.297F;
  float whole_per_size = 1.3F;
  float whole_per_offset = 14.7F;
  float whole_per_strength_deviation = 12.3F;
  float occluded_area = 1.2F;
  float occluded_two_sided = 0.467F;
  float occluded_without_occluder = 2.86F;
  float occluded_filled_edges = 1.85F;
  float occluded_extra_edges = 19.9F;
  float occluded_out_of_frame = 1.5F;
  float occluded_bias = 4;
  float occluded_segments = 23.8F;
  float occluded_local_mismatch = 0.624F;
  float occluded_offset = 10.5F;
  float occluded_dissimilarity = 0.735F;
  float occluded_extra_structure = 20;
  float occluded_min_cost = 1.8F;
  float occluded_surface_edges = 12.1F;
  float occluded_per_segments = 0.322F;
  float occluded_per_neighbors = 0.707F;
  float occluded_per_size = 0.841F;
  float textured_base = 2.79F;
  float textured_intensities = 43.1F;
  float textured_weak_edges = 5170;

  float textured_per_size = 1.78F;
  float textured_per_weak_edges = 1.63F;
  float textured_per_segments = 2.82F;
  float aperture_ambiguity = 2;
  float color_distance = 3;

  // Occluder estimation.
  /// The unmatched fraction of the template above which an occluder is estimated.
  float occluder_min_missing_fraction = 0.04F;
  /// The vote of a matched edge against an occluder band, relative to that of a missing edge for it.
  float occluder_matched_edge_penalty = 1.5F;
  /// The cost of a band that has the object on both sides, as a fraction of the template.
  float occluder_two_sided_cost = 0.04F;

  // The photometric residual. Lengths are in pixels of the level.
  /// The sigma of the high-pass filter. Coarser structure belongs to the illumination and the background.
  float photometric_high_pass_sigma = 3;
  float photometric_render_sigma = 0.7F;  ///< the blur at which a template is rendered; slightly below a level's
  /// The template gradient per pixel above which a pixel is compared: up to about three pixels from an edge.
  float photometric_min_gradient = 9;
  float photometric_max_variance_step = 1.5F;      ///< the most blur variance that one iteration adds
  float photometric_convergence_threshold = 0.1F;  ///< the change of blur variance below which iteration stops
  int photometric_max_iterations = 3;
  int photometric_window_margin = 6;  ///< around the object

  /// Calls `visit(name, field)` for every field, so that one can be read or overridden by name.
  template <class Visit>
  void for_each_field(Visit&& visit) {
    visit("whole_gradients", whole_gradients);
    visit("whole_intensities", whole_intensities);
    visit("whole_weak_edges", whole_weak_edges);
    visit("whole_segments", whole_segments);
    visit("whole_edges", whole_edges);
    visit("whole_filled_edges", whole_filled_edges);
    visit("whole_offset", whole_offset);
    visit("whole_local_mismatch", whole_local_mismatch);
    visit("whole_extra_structure", whole_extra_structure);
    visit("whole_clutter", whole_clutter);
    visit("whole_per_length", whole_per_length);
    visit("whole_per_log_scale", whole_per_log_scale);
    visit("whole_per_weak_edges", whole_per_weak_edges);
    visit("whole_per_texture", whole_per_texture);
    visit("whole_per_size", whole_per_size);
    visit("whole_per_offset", whole_per_offset);
    visit("whole_per_strength_deviation", whole_per_strength_deviation);
    visit("occluded_area", occluded_area);
    visit("occluded_two_sided", occluded_two_sided);
    visit("occluded_without_occluder", occluded_without_occluder);
    visit("occluded_filled_edges", occluded_filled_edges);
    visit("occluded_extra_edges", occluded_extra_edges);
    visit("occluded_out_of_frame", occluded_out_of_frame);
    visit("occluded_bias", occluded_bias);
    visit("occluded_segments", occluded_segments);
    visit("occluded_local_mismatch", occluded_local_mismatch);
    visit("occluded_offset", occluded_offset);
    visit("occluded_dissimilarity", occluded_dissimilarity);
    visit("occluded_extra_structure", occluded_extra_structure);
    visit("occluded_min_cost", occluded_min_cost);
    visit("occluded_surface_edges", occluded_surface_edges);
    visit("occluded_per_segments", occluded_per_segments);
    visit("occluded_per_neighbors", occluded_per_neighbors);
    visit("occluded_per_size", occluded_per_size);
    visit("textured_base", textured_base);
    visit("textured_intensities", textured_intensities);
    visit("textured_weak_edges", textured_weak_edges);
    visit("textured_per_size", textured_per_size);
    visit("textured_per_weak_edges", textured_per_weak_edges);
    visit("textured_per_segments", textured_per_segments);
    visit("aperture_ambiguity", aperture_ambiguity);
    visit("color_distance", color_distance);
    visit("occluder_min_missing_fraction", occluder_min_missing_fraction);
    visit("occluder_matched_edge_penalty", occluder_matched_edge_penalty);
    visit("occluder_two_sided_cost", occluder_two_sided_cost);
    visit("photometric_high_pass_sigma", photometric_high_pass_sigma);
    visit("photometric_render_sigma", photometric_render_sigma);
    visit("photometric_min_gradient", photometric_min_gradient);
    visit("photometric_max_variance_step", photometric_max_variance_step);
    visit("photometric_convergence_threshold", photometric_convergence_threshold);
    visit("photometric_max_iterations", photometric_max_iterations);
    visit("photometric_window_margin", photometric_window_margin);
  }
};

inline constexpr ScoreParameters kDefaultScoreParameters{};

}  // namespace foveate
