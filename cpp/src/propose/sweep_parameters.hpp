#pragma once

namespace foveate {

/// The constants of the exhaustive sweep. Lengths are in pixels of the swept level unless stated.
struct SweepParameters {
  // The level (sweep_plan).
  /// The level is the one on which ShapeModel::effective_size is nearest a fifth of its size in the image, within
  /// these bounds. A smaller template has too few distinct points, and a larger one needs more poses.
  float min_template_size = 8;
  float max_template_size = 12;
  /// An elongated lesson moves to a coarser level rather than exceed this radius.
  float max_template_radius = 32;
  /// Scales at which the lesson's radius is below this many image pixels are not swept.
  float min_object_radius = 3.5F;

  // The poses.
  /// The displacement between neighboring angles or scales, at the template's root-mean-square radius.
  float pose_step = 1.7F;
  /// Where narrow limits leave at most `max_fine_work` templates per image pixel, the minimum template size grows by
  /// this factor and the step shrinks by it. That finds a few more partly hidden objects for 3.8 times the work.
  float fine_sampling_factor = 1.25F;
  float max_fine_work = 4;
  float max_angle_step = 0.35F;      ///< in radians, below the width of an orientation bin
  float max_log_scale_step = 0.24F;  ///< in ln(scale)

  // The points.
  /// A point's priority grows with its edge strength to this power,
  float strength_exponent = 2;
  /// and falls with the fraction of points that share its orientation to this power. Without that, the staff lines of
  /// a score outvote the note.
  float orientation_balance_exponent = 0.75F;

  // The image (structure_map, block_sweep).
  /// A gradient of this many standard deviations of the noise has half of the full response.
  float noise_factor = 2;
  /// A cell has structure if a gradient in it exceeds this many standard deviations of the noise.
  float structure_noise_factor = 4.5F;

  // The peaks.
  /// The mean response, from -1 to 1, below which a position is no peak.
  float min_peak_score = 0.1F;
  /// The peaks of one lesson, scale and block are refined in descending order, until this many for each megapixel have
  /// failed, divided by the square root of the number of scales.
  float failed_peaks_per_megapixel = 1000;
  int min_failed_peak_count = 12;
  int max_failed_peak_count = 96;
  /// The signed gradient similarity that a peak needs to be refined.
  float min_peak_similarity = 0.1F;
  /// A peak has failed if its coverage after the coarse refinement is below this.
  float min_successful_coverage = 0.5F;

  // The refined hypotheses (sweep_source).
  /// A refined hypothesis is dropped if it lies this far outside the limits, as a ratio and in degrees,
  double refined_scale_tolerance = 1.1;
  double refined_angle_tolerance = 10;
  /// or within this fraction of the radius of a more significant one.
  double refined_duplicate_tolerance = 0.08;
  /// The hypotheses of one lesson in one square of this many image pixels are scored in descending order,
  int hypothesis_cell_size = 384;
  /// until this many have failed to reach `min_successful_score`. SearchStrategy::Auto divides it by the square root of
  /// the number of lessons.
  int failed_hypotheses_per_cell = 12;
  float min_successful_score = 0.15F;

  // The rule of SearchStrategy::Auto, in units of one template at one position.
  /// All lessons are swept if that takes no more than `base_budget + budget_per_pixel * pixel_count`.
  float base_budget = 3e7F;
  float budget_per_pixel = 128;
  /// Otherwise plausible lessons are swept within `plausible_budget_per_pixel * pixel_count`.
  float plausible_budget_per_pixel = 4;
  /// The fixed cost of one lesson at one scale: its templates and its failed peaks.
  float plan_cost = 2e5F;
  /// With more pairs of lesson and scale than this, only plausible lessons are considered.
  int max_plan_count = 256;

  template <class Visit>
  void for_each_field(Visit&& visit) {
    visit("min_template_size", min_template_size);
    visit("max_template_size", max_template_size);
    visit("max_template_radius", max_template_radius);
    visit("min_object_radius", min_object_radius);
    visit("pose_step", pose_step);
    visit("fine_sampling_factor", fine_sampling_factor);
    visit("max_fine_work", max_fine_work);
    visit("max_angle_step", max_angle_step);
    visit("max_log_scale_step", max_log_scale_step);
    visit("strength_exponent", strength_exponent);
    visit("orientation_balance_exponent", orientation_balance_exponent);
    visit("noise_factor", noise_factor);
    visit("structure_noise_factor", structure_noise_factor);
    visit("min_peak_score", min_peak_score);
    visit("failed_peaks_per_megapixel", failed_peaks_per_megapixel);
    visit("min_failed_peak_count", min_failed_peak_count);
    visit("max_failed_peak_count", max_failed_peak_count);
    visit("min_peak_similarity", min_peak_similarity);
    visit("min_successful_coverage", min_successful_coverage);
    visit("refined_scale_tolerance", refined_scale_tolerance);
    visit("refined_angle_tolerance", refined_angle_tolerance);
    visit("refined_duplicate_tolerance", refined_duplicate_tolerance);
    visit("hypothesis_cell_size", hypothesis_cell_size);
    visit("failed_hypotheses_per_cell", failed_hypotheses_per_cell);
    visit("min_successful_score", min_successful_score);
    visit("base_budget", base_budget);
    visit("budget_per_pixel", budget_per_pixel);
    visit("plausible_budget_per_pixel", plausible_budget_per_pixel);
    visit("plan_cost", plan_cost);
    visit("max_plan_count", max_plan_count);
  }
};

}  // namespace foveate
