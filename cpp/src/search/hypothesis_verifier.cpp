#include "search/hypothesis_verifier.hpp"

#include <algorithm>
#include <utility>

#include "refine/coarse_to_fine.hpp"
#include "search/alternative_pose.hpp"
#include "search/exact_copy.hpp"
#include "search/pose_limits.hpp"

namespace foveate {
namespace {

constexpr double kNearSymmetryAngleTolerance = 5;  // in degrees; apply_limits removes this much

PoseState release_parameters(PoseState state) {
  state.is_scale_fixed = state.is_angle_fixed = false;
  return state;
}

ColorInputs make_color_inputs(const LessonModel& model, const ImageView* image) {
  const LessonSource& lesson = model.source;
  return {&model.color_samples, image,
          image != nullptr && (lesson.is_channel_order_assumed ||
                               lesson.channel_order.has_value() != image->channel_order.has_value())};
}

/// Runs the fine refinement of one hypothesis, and keeps the best of its scores.
class HypothesisVerifier {
 public:
  HypothesisVerifier(const SearchContext& context, const SearchParameters& parameters, const Hypothesis& hypothesis)
      : parameters_(parameters),
        score_parameters_(context.score_parameters),
        hypothesis_(hypothesis),
        model_(context.get_model(hypothesis.lesson_index)),
        color_(make_color_inputs(model_, context.color_image)),
        refiner_(context.make_refiner(hypothesis.lesson_index)),
        fit_(fit_scoring_level(refiner_, release_parameters(hypothesis.state), hypothesis.contrast)) {}

  void refine_and_score(RotationSearch rotation_search, const ResolvedLimits& limits) {
    search_endpoints(refiner_, fit_);
    const PoseState unrotated_state = fit_.state;
    if (rotation_search == RotationSearch::NearSymmetries) try_near_symmetries(refiner_, model_.symmetry, fit_);
    score_fit();
    // A near-symmetry rotation may leave the angle limits only if it fits clearly better, or by an orientation_roi.
    const auto is_allowed = [&](const PoseState& state) {
      return limits.contains_angle(model_.source.to_reported_angle(state.pose), model_.symmetry.order,
                                   kNearSymmetryAngleTolerance);
    };
    if (model_.symmetry.has_orientation_roi || is_allowed(fit_.state) || !is_allowed(unrotated_state)) return;
    const Candidate rotated_candidate = std::exchange(best_, {});
    restart_fit(refiner_, fit_, unrotated_state);
    score_fit();
    if (best_.evaluation.score < rotated_candidate.evaluation.score - parameters_.max_bounding_score_loss)
      best_ = rotated_candidate;
  }

  /// Refines a pose that lies outside the limits again at the nearest limit. It stays outside only if it fits clearly
  /// better there, which a round object does not.
  void apply_limits(const ResolvedLimits& limits) {
    const PoseState free_state = best_.evaluation.coverage > 0 ? best_.state : fit_.state;
    const std::optional<PoseState> bounded_state = clamp_to_limits(free_state, model_, limits);
    if (!bounded_state) return;
    const Candidate free_candidate = std::exchange(best_, {});
    restart_fit(refiner_, fit_, *bounded_state);
    score_fit();
    const double tolerance = limits.is_scale_fixed() || limits.is_angle_fixed() ? parameters_.fixed_limit_tolerance
                                                                                : parameters_.range_limit_tolerance;
    const bool is_near = compute_pose_distance(bounded_state->pose, free_state.pose, model_.shape.radius) <=
                         tolerance * model_.shape.radius * free_state.pose.get_scale();
    if (!is_near && best_.evaluation.score < free_candidate.evaluation.score - parameters_.max_bounding_score_loss)
      best_ = free_candidate;
  }

  void score_fit() {
    if (!is_worth_subpixel_refinement(refiner_, fit_) && !may_be_defocused()) return;
    refine_fit_subpixel(refiner_, fit_);
    if (fit_.coverage >= fit_.min_coverage) keep_if_better(fit_.state);
  }

  /// Blur moves the two edges of a thin stroke apart, to the positions that a blurrier edge template predicts.
  void retry_with_defocus() {
    if (best_.evaluation.score >= parameters_.max_defocus_retry_score || !may_be_defocused()) return;
    PoseState state = fit_.state;
    float coverage = fit_.coverage;
    for (int step = 0; step < parameters_.max_defocus_step_count &&
                       fit_.measurements.relative_blur >= parameters_.min_defocus_relative_blur;
         ++step) {
      const float previous_coverage = std::exchange(coverage, refit_with_more_defocus(refiner_, fit_, state));
      if (coverage < previous_coverage - parameters_.max_defocus_coverage_loss) return;
      if (coverage >= fit_.min_coverage) keep_if_better(state);
    }
  }

  /// Replaces the candidate with its mirror image if that fits clearly better: a handed part lies on its back.
  void test_mirror_images() {
    if (best_.evaluation.score < parameters_.min_mirror_test_score ||
        best_.evaluation.score > parameters_.unbeatable_score)
      return;
    const auto compute_similarity = [this](const PoseState& state) {
      return refiner_.compute_gradient_similarity(state, refiner_.select_template(state, fit_.level), fit_.level,
                                                  EdgeTemplate::kMaxBlockCount, fit_.contrast);
    };
    const Candidate original = best_;
    for (const Similarity& reflection : model_.symmetry.near_symmetry_reflections) {
      PoseState state = original.state;
      state.pose = state.pose * reflection;
      if (compute_similarity(state) < compute_similarity(original.state) + parameters_.min_mirror_similarity_gain)
        continue;
      restart_fit(refiner_, fit_, state);
      score_fit();
    }
    if (best_.evaluation.mismatch_cost > parameters_.max_mirror_cost_ratio * original.evaluation.mismatch_cost)
      best_ = original;
  }

  std::optional<Candidate> get_result() const {
    return best_.evaluation.coverage > 0 ? std::optional(best_) : std::nullopt;
  }

 private:
  bool may_be_defocused() const {
    return hypothesis_.coarse_coverage >= parameters_.min_defocus_coarse_coverage &&
           model_.shape.stroke_width * fit_.state.pose.get_scale() <
               parameters_.max_defocus_stroke_width * (1 << fit_.level);
  }

  /// Scores the latest measurements, which were taken at `state`.
  void keep_if_better(const PoseState& state) {
    const MatchEvaluation evaluation = evaluate_match(refiner_, state, fit_.measurements, score_parameters_, color_);
    if (evaluation.score < best_.evaluation.score) return;
    best_ = {hypothesis_.lesson_index, state, fit_.level, evaluation, hypothesis_.coarse_coverage,
             hypothesis_.contrast};
  }

  const SearchParameters& parameters_;
  const ScoreParameters& score_parameters_;
  const Hypothesis& hypothesis_;
  const LessonModel& model_;
  ColorInputs color_;
  SimilarityRefiner refiner_;
  FineFit fit_;  // without defocus; a retry changes only its measurements
  Candidate best_;
};

}  // namespace

bool refine_hypothesis(const SearchContext& context, const SearchParameters& parameters, Hypothesis& hypothesis) {
  const std::optional<CoarseFit> fit =
      fit_coarse_levels(context.make_refiner(hypothesis.lesson_index), hypothesis.state, hypothesis.contrast);
  if (!fit) return false;
  hypothesis.coarse_coverage = fit->coverage;
  hypothesis.contrast = fit->contrast;
  const ResolvedLimits& limits = context.get_limits(hypothesis.lesson_index);
  return fit->has_min_coverage &&
         limits.contains_scale(hypothesis.state.pose.get_scale(), parameters.coarse_scale_tolerance);
}

std::optional<Candidate> verify_hypothesis(const SearchContext& context, const SearchParameters& parameters,
                                           const Hypothesis& hypothesis, RotationSearch rotation_search,
                                           ScoreRetries retries) {
  HypothesisVerifier verifier(context, parameters, hypothesis);
  verifier.refine_and_score(rotation_search, context.get_limits(hypothesis.lesson_index));
  verifier.apply_limits(context.get_limits(hypothesis.lesson_index));
  if (retries == ScoreRetries::IfPoor) verifier.retry_with_defocus();
  verifier.test_mirror_images();
  std::optional<Candidate> result = verifier.get_result();
  if (!result) return result;
  // An orientation_roi decides only the angle. It overrules the other edges, which must not then reject the object.
  if (rotation_search == RotationSearch::NearSymmetries &&
      context.get_model(result->lesson_index).symmetry.has_orientation_roi) {
    if (const std::optional<Candidate> overruled = score_alternative_rotation(context, parameters, *result))
      result->evaluation.score = std::max(result->evaluation.score, overruled->evaluation.score);
  }
  const std::optional<Candidate> copy = fit_exact_copy(context, *result);
  return copy ? copy : result;
}

}  // namespace foveate
