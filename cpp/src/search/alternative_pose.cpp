#include "search/alternative_pose.hpp"

#include <cmath>

#include "search/hypothesis_verifier.hpp"

namespace foveate {
namespace {

constexpr double kMinAlternativeAngle = 10;  // in degrees, from every equivalent of the candidate's angle
// Of the candidate's gradient similarity. A rotation below it would score far lower, and is not worth the time.
constexpr float kMinAlternativeSimilarityRatio = 0.7F;

}  // namespace

std::optional<Candidate> score_alternative_rotation(const SearchContext& context, const SearchParameters& parameters,
                                                    const Candidate& candidate) {
  const LessonModel& model = context.get_model(candidate.lesson_index);
  const Symmetry& symmetry = model.symmetry;
  if (symmetry.near_symmetry_rotations.empty()) return std::nullopt;
  const auto is_alternative = [&](const Similarity& pose) {
    const double angle_difference = pose.get_angle() - candidate.state.pose.get_angle();
    return std::abs(std::remainder(angle_difference, 360.0 / symmetry.order)) >= kMinAlternativeAngle &&
           context.get_limits(candidate.lesson_index)
               .contains_angle(model.source.to_reported_angle(pose), symmetry.order);
  };
  const SimilarityRefiner refiner = context.make_refiner(candidate.lesson_index);
  const EdgeTemplate& edges = refiner.select_template(candidate.state, candidate.level);
  const auto compute_similarity = [&](const PoseState& state) {
    return refiner.compute_gradient_similarity(state, edges, candidate.level, EdgeTemplate::kFarthestPointBlockCount,
                                               candidate.contrast);
  };
  std::optional<PoseState> best_state;
  float best_similarity = kMinAlternativeSimilarityRatio * compute_similarity(candidate.state);
  for (const Similarity& rotation : symmetry.near_symmetry_rotations) {
    PoseState state = candidate.state;
    state.pose = state.pose * rotation;
    if (const float similarity = compute_similarity(state);
        similarity > best_similarity && is_alternative(state.pose)) {
      best_similarity = similarity;
      best_state = state;
    }
  }
  if (!best_state) return std::nullopt;
  std::optional<Candidate> alternative =
      verify_hypothesis(context, parameters, {candidate.lesson_index, *best_state, candidate.contrast},
                        RotationSearch::None, ScoreRetries::None);
  if (alternative && !is_alternative(alternative->state.pose)) alternative.reset();
  return alternative;
}

}  // namespace foveate
