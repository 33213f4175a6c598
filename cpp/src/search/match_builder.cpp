#include "search/match_builder.hpp"

#include <cmath>

#include "refine/final_refinement.hpp"
#include "search/alternative_pose.hpp"
#include "search/exact_copy.hpp"
#include "search/match_transform.hpp"
#include "search/pipeline_parameters.hpp"
#include "search/pose_limits.hpp"
#include "select/acceptance.hpp"

namespace foveate {
namespace {

/// Of the poses that the symmetry of `model` makes equivalent to `state`, returns the one within `limits.angle` whose
/// angle is nearest 0. The angle becomes fixed if the limits fix it or the shape is rotationally invariant.
PoseState canonicalize_rotation(PoseState state, const LessonModel& model, const ResolvedLimits& limits) {
  const Symmetry& symmetry = model.symmetry;
  // Being in range outweighs the magnitude of the angle, and the bias prefers +a to -a.
  constexpr double kOutOfRangeWeight = 1000;
  constexpr double kPositiveAngleBias = 1e-3;
  const auto compute_cost = [&](double degrees) {
    return kOutOfRangeWeight * std::abs(limits.compute_offset_to_angle_range(degrees)) +
           std::abs(std::remainder(degrees - kPositiveAngleBias, 360));
  };
  const double angle = model.source.to_reported_angle(state.pose);
  double best_angle = symmetry.order == 0 ? limits.compute_offset_to_angle_range(0) : angle;
  for (int k = 1; k < symmetry.order; ++k) {
    const double equivalent_angle = angle + 360.0 * k / symmetry.order;
    if (compute_cost(equivalent_angle) < compute_cost(best_angle)) best_angle = equivalent_angle;
  }
  if (limits.is_angle_fixed()) best_angle += limits.compute_offset_to_angle_range(best_angle);
  if (best_angle != angle)
    state.pose = state.pose * symmetry.make_rotation(state.pose.mirrored ? angle - best_angle : best_angle - angle);
  state.is_angle_fixed = symmetry.order == 0 || limits.is_angle_fixed();
  return state;
}

/// Returns `degrees` in (-180, 180]. A fixed angle is rounded to 1e-9 degrees, which removes the error of its
/// conversion to sine and cosine, so that it is reported as it was given.
double normalize_angle(double degrees, bool is_angle_fixed) {
  constexpr double kStepsPerDegree = 1e9;
  const double wrapped = std::remainder(degrees, 360);
  const double angle = is_angle_fixed ? std::round(wrapped * kStepsPerDegree) / kStepsPerDegree + 0.0 : wrapped;
  return angle == -180 ? 180 : angle;
}

}  // namespace

Match build_match(const SearchContext& context, const Selection& selection) {
  const Candidate& candidate = *selection.candidate;
  const LessonModel& model = context.get_model(candidate.lesson_index);
  const ResolvedLimits& limits = context.get_limits(candidate.lesson_index);
  const SimilarityRefiner refiner = context.make_refiner(candidate.lesson_index);
  PoseState state = refine_final_pose(refiner, canonicalize_rotation(candidate.state, model, limits), candidate.level);
  // The limits bound this refinement too, one parameter after the other. A candidate outside them keeps its pose.
  for (int attempt = 0; attempt < 2 && AcceptanceCriteria(context).is_pose_allowed(candidate); ++attempt) {
    const std::optional<PoseState> bounded = clamp_to_limits(state, model, limits);
    if (!bounded || compute_pose_distance(bounded->pose, state.pose, 1) < 1e-12) break;
    state = refine_final_pose(refiner, *bounded, candidate.level);
  }
  if (const auto copy = fit_exact_copy(context, candidate)) state = canonicalize_rotation(copy->state, model, limits);
  const Similarity pose = Similarity::from_scale(1, get_top_left(context.source_image->get_roi())) * state.pose;
  Match match;
  match.label = model.source.label;
  match.view = context.snapshot.get_entries()[candidate.lesson_index].view_index;
  match.lesson_checksum = model.source.checksum;
  match.x = pose(model.get_origin()).x;
  match.y = pose(model.get_origin()).y;
  match.angle = normalize_angle(model.source.to_reported_angle(pose), state.is_angle_fixed);
  match.scale =
      state.is_scale_fixed ? std::clamp(pose.get_scale(), limits.scale.low, limits.scale.high) : pose.get_scale();
  match.mirrored = pose.mirrored;
  match.matrix = (pose * Similarity::from_scale(1, -1 * model.shape.center)).to_affine();
  match.corners = compute_corners(model.shape, pose);
  match.score = candidate.evaluation.score;
  match.coverage = candidate.evaluation.coverage;
  match.clutter = candidate.evaluation.clutter;
  match.residual = candidate.evaluation.residual;
  match.correlation = measure_correlation(model.pixel_samples, *context.source_image, get_match_transform(match));
  if (const auto alternative = score_alternative_rotation(context, get_pipeline_parameters().search, candidate)) {
    const PoseState other = canonicalize_rotation(alternative->state, model, limits);
    match.alternative_pose = {normalize_angle(model.source.to_reported_angle(other.pose), other.is_angle_fixed),
                              alternative->evaluation.score};
  }
  match.symmetry = model.symmetry.order;
  if (const Candidate* runner_up = selection.runner_up; runner_up != nullptr)
    match.runner_up = {context.get_model(runner_up->lesson_index).source.label, runner_up->evaluation.score};
  return match;
}

}  // namespace foveate
