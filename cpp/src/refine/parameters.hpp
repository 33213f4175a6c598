#pragma once

namespace foveate {

/// The tunable constants of pose refinement. A sample is the sample spacing of the edge template, about one pixel of
/// the pyramid level. A radius in pixels selects the level on which the object has about that radius. Coverage is the
/// matched fraction of the template's edges. At a robust loss scale, a residual has a quarter of the full weight. Every
/// iteration limit and block count must be at least 1.
struct RefinementParameters {
  // Edge measurement.
  /// The standard deviation of the gradient noise, per unit of pixel noise on the same level.
  float gradient_noise_ratio = 0.72F;
  /// The gradient, in standard deviations of the noise, at which edge confidence starts to rise. It is 1 at twice this.
  float min_gradient_to_noise_ratio = 1.2F;
  /// The distance from its predicted position, in samples, at which an edge has half its inlier weight.
  float inlier_tolerance = 0.8F;
  /// The gradient, per unit of object contrast, that has half weight in the gradient similarity.
  float weak_gradient_per_contrast = 0.06F;
  /// The gradient of a sharp edge on a level, per unit of intensity difference across the edge.
  float edge_gradient_per_contrast = 0.37F;

  // Coarse Gauss-Newton steps on the similarity transform.
  float convergence_threshold = 0.15F;  ///< the update norm, in samples, below which iteration stops
  float initial_loss_scale = 3.0F;      ///< in samples, for the first reweighting iteration of a step
  float final_loss_scale = 1.0F;        ///< in samples, for the second
  /// As a fraction of the total weight. It keeps a parameter that few points constrain from diverging.
  float damping = 0.002F;
  /// An update is rejected if its norm exceeds both this fraction of the radius and `max_update_samples`.
  float max_update_fraction = 0.3F;
  float max_update_samples = 3.0F;

  // Subpixel Gauss-Newton steps, which also estimate edge bias and blur.
  float subpixel_convergence_threshold = 0.03F;   ///< in samples
  float subpixel_initial_loss_scale = 1.0F;       ///< in samples, for the first reweighting iteration of a step
  float subpixel_loss_scale_per_residual = 6.0F;  ///< for later iterations, in mean absolute residuals
  float subpixel_min_loss_scale = 0.08F;          ///< in samples: the residual that the pixel grid alone causes
  /// The loss scale doubles as the ratio of gradient noise to edge strength rises from the low to the high value.
  float low_noise_ratio = 0.04F;
  float high_noise_ratio = 0.1F;
  float subpixel_damping = 0.0002F;  ///< lower than `damping`, since the initial pose is nearly correct
  float edge_bias_prior = 0.1F;      ///< keeps a scale change of a disc or wedge from being fitted as edge bias
  float blur_prior = 0.0005F;        ///< matters only for shapes whose edges blur does not displace

  // Correction for an illumination gradient.
  /// In squared samples. An object whose points have less variance than this barely constrains the illumination slope.
  float illumination_slope_prior = 20;
  float max_illumination_slope = 0.015F;  ///< the relative change of edge strength per sample
  float max_illumination_lever = 8;       ///< in samples; twice that of a sharp edge
  /// The correction's weight rises from 0 to 1 as the R-squared of the plane fit rises from the low to the high value.
  float illumination_low_r_squared = 0.25F;
  float illumination_high_r_squared = 0.6F;

  // The two coarse stages.
  float first_stage_radius = 14.0F;  ///< in pixels
  int first_stage_block_count = 2;
  int first_stage_max_iterations = 2;
  float first_stage_min_coverage = 0.45F;
  float second_stage_radius = 18.0F;  ///< in pixels; slightly finer, with twice the points
  int second_stage_max_iterations = 3;
  float second_stage_min_coverage = 0.5F;  ///< about twice the coverage of a chance match
  float coarse_early_exit_ratio = 0.8F;    ///< the fraction of its minimum coverage below which a coarse stage exits

  // The two coarse stages of a peak of the sweep. Its budget is bounded, so its minimum coverages can be lower.
  float peak_first_min_coverage = 0.25F;
  float peak_second_stage_size = 20;  ///< ShapeModel::effective_size in pixels
  float peak_second_min_coverage = 0.2F;
  float chance_coverage = 0.15F;

  // The stage on the scoring level.
  float scoring_size = 40;  ///< ShapeModel::effective_size in pixels; a finer level shows wear more than shape
  int scoring_max_iterations = 3;
  float scoring_min_coverage = 0.15F;     ///< no score reaches the default min_score with less
  float scoring_early_exit_ratio = 0.7F;  ///< the fraction of the minimum coverage below which the stage exits
  /// The fraction of the minimum coverage from which subpixel refinement may still reach that minimum.
  float subpixel_min_coverage_ratio = 0.9F;

  // Level selection in noisy images.
  float min_signal_to_noise_ratio = 5.0F;  ///< of a typical edge's gradient; below it, the next coarser level is used
  float min_level_radius = 9.0F;           ///< in pixels; a coarser level retains no shape, whatever the noise

  // Near symmetries.
  /// The gradient similarity of the discriminative points above which no other rotation is tested.
  float near_symmetry_early_exit_similarity = 0.85F;
  /// The coverage that a better rotation may lose: the discriminative points detect what the fit's few points omit.
  float near_symmetry_coverage_tolerance = 0.02F;

  // Endpoint search.
  float endpoint_min_coverage = 0.5F;   ///< with less, more than an endpoint is mismatched
  float endpoint_max_coverage = 0.99F;  ///< with more, no endpoint is missing
  float endpoint_ridge = 0.002F;        ///< the information assumed along an unconstrained direction
  /// An ordinary point has a leverage of about 4. Each unconstrained direction adds at most 1 / `endpoint_ridge`.
  float endpoint_min_leverage = 100;
  float endpoint_search_range = 0.6F;      ///< to each side, as a fraction of the radius
  float endpoint_min_similarity = 0.45F;   ///< the gradient similarity that the endpoint must exceed
  float endpoint_distance_penalty = 0.2F;  ///< subtracted from the similarity at the end of the search range

  // Final refinement of a reported match.
  float final_radius = 160;      ///< in pixels; a larger object is accurate enough on a coarser level
  int final_max_iterations = 4;  ///< it nearly always converges after one or two
  /// The relative blur, in half octaves, below which the next sharper template is fitted.
  float final_sharper_template_threshold = -0.3F;

  // Affine and homography refinement.
  double projective_max_radius = 160;    ///< in pixels; a larger object is accurate enough when warped to this radius
  double projective_window_radii = 1.3;  ///< the half width of the warped image, in object radii
  int projective_window_margin = 12;     ///< added to that half width, in pixels
  float projective_initial_radius = 14;  ///< in pixels; on this level a skew displaces edges by one or two samples
  int projective_max_iterations = 6;     ///< on each level
  double projective_convergence_threshold = 0.05;           ///< in samples
  double projective_subpixel_convergence_threshold = 0.01;  ///< in samples
  double projective_initial_loss_scale = 3.0;               ///< in samples, for the first reweighting iteration
  double projective_final_loss_scale = 1.0;                 ///< in samples, for the second
  double projective_subpixel_initial_loss_scale = 1.0;      ///< the same two for the subpixel stage
  double projective_subpixel_final_loss_scale = 0.4;
  /// As a fraction of the total weight. It keeps a disc's rotation and a triangle's perspective unchanged.
  double projective_damping = 0.001;
  /// As a fraction of the total weight. It separates a disc's edge bias from its scale.
  double projective_edge_bias_prior = 0.02;
  double projective_max_update_fraction = 0.3;  ///< of the radius; a larger update is rejected

  /// Calls `visit(name, field)` for every field, so that one can be read or overridden by name.
  template <class Visit>
  void for_each_field(Visit&& visit) {
    visit("gradient_noise_ratio", gradient_noise_ratio);
    visit("min_gradient_to_noise_ratio", min_gradient_to_noise_ratio);
    visit("inlier_tolerance", inlier_tolerance);
    visit("weak_gradient_per_contrast", weak_gradient_per_contrast);
    visit("edge_gradient_per_contrast", edge_gradient_per_contrast);
    visit("convergence_threshold", convergence_threshold);
    visit("initial_loss_scale", initial_loss_scale);
    visit("final_loss_scale", final_loss_scale);
    visit("damping", damping);
    visit("max_update_fraction", max_update_fraction);
    visit("max_update_samples", max_update_samples);
    visit("subpixel_convergence_threshold", subpixel_convergence_threshold);
    visit("subpixel_initial_loss_scale", subpixel_initial_loss_scale);
    visit("subpixel_loss_scale_per_residual", subpixel_loss_scale_per_residual);
    visit("subpixel_min_loss_scale", subpixel_min_loss_scale);
    visit("low_noise_ratio", low_noise_ratio);
    visit("high_noise_ratio", high_noise_ratio);
    visit("subpixel_damping", subpixel_damping);
    visit("edge_bias_prior", edge_bias_prior);
    visit("blur_prior", blur_prior);
    visit("illumination_slope_prior", illumination_slope_prior);
    visit("max_illumination_slope", max_illumination_slope);
    visit("max_illumination_lever", max_illumination_lever);
    visit("illumination_low_r_squared", illumination_low_r_squared);
    visit("illumination_high_r_squared", illumination_high_r_squared);
    visit("first_stage_radius", first_stage_radius);
    visit("first_stage_block_count", first_stage_block_count);
    visit("first_stage_max_iterations", first_stage_max_iterations);
    visit("first_stage_min_coverage", first_stage_min_coverage);
    visit("second_stage_radius", second_stage_radius);
    visit("second_stage_max_iterations", second_stage_max_iterations);
    visit("second_stage_min_coverage", second_stage_min_coverage);
    visit("coarse_early_exit_ratio", coarse_early_exit_ratio);
    visit("peak_first_min_coverage", peak_first_min_coverage);
    visit("peak_second_stage_size", peak_second_stage_size);
    visit("peak_second_min_coverage", peak_second_min_coverage);
    visit("chance_coverage", chance_coverage);
    visit("scoring_size", scoring_size);
    visit("scoring_max_iterations", scoring_max_iterations);
    visit("scoring_min_coverage", scoring_min_coverage);
    visit("scoring_early_exit_ratio", scoring_early_exit_ratio);
    visit("subpixel_min_coverage_ratio", subpixel_min_coverage_ratio);
    visit("min_signal_to_noise_ratio", min_signal_to_noise_ratio);
    visit("min_level_radius", min_level_radius);
    visit("near_symmetry_early_exit_similarity", near_symmetry_early_exit_similarity);
    visit("near_symmetry_coverage_tolerance", near_symmetry_coverage_tolerance);
    visit("endpoint_min_coverage", endpoint_min_coverage);
    visit("endpoint_max_coverage", endpoint_max_coverage);
    visit("endpoint_ridge", endpoint_ridge);
    visit("endpoint_min_leverage", endpoint_min_leverage);
    visit("endpoint_search_range", endpoint_search_range);
    visit("endpoint_min_similarity", endpoint_min_similarity);
    visit("endpoint_distance_penalty", endpoint_distance_penalty);
    visit("final_radius", final_radius);
    visit("final_max_iterations", final_max_iterations);
    visit("final_sharper_template_threshold", final_sharper_template_threshold);
    visit("projective_max_radius", projective_max_radius);
    visit("projective_window_radii", projective_window_radii);
    visit("projective_window_margin", projective_window_margin);
    visit("projective_initial_radius", projective_initial_radius);
    visit("projective_max_iterations", projective_max_iterations);
    visit("projective_convergence_threshold", projective_convergence_threshold);
    visit("projective_subpixel_convergence_threshold", projective_subpixel_convergence_threshold);
    visit("projective_initial_loss_scale", projective_initial_loss_scale);
    visit("projective_final_loss_scale", projective_final_loss_scale);
    visit("projective_subpixel_initial_loss_scale", projective_subpixel_initial_loss_scale);
    visit("projective_subpixel_final_loss_scale", projective_subpixel_final_loss_scale);
    visit("projective_damping", projective_damping);
    visit("projective_edge_bias_prior", projective_edge_bias_prior);
    visit("projective_max_update_fraction", projective_max_update_fraction);
  }
};

inline constexpr RefinementParameters kDefaultRefinementParameters{};

}  // namespace foveate
