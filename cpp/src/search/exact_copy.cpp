#include "search/exact_copy.hpp"

#include <algorithm>

#include "refine/pixel_refinement.hpp"
#include "search/pose_limits.hpp"

namespace foveate {
namespace {

constexpr double kMinCopyCorrelation = 0.998;  // it gives a score of kDefaultMinScore, and a correlation of 1 gives 1

}  // namespace

std::optional<Candidate> fit_exact_copy(const SearchContext& context, const Candidate& candidate) {
  const LessonModel& model = context.get_model(candidate.lesson_index);
  if (!model.has_truncated_edges || context.source_image == nullptr) return std::nullopt;
  Candidate copy = candidate;
  const auto refine_pose = [&] {
    return refine_by_pixels(model.pixel_samples, model.shape, *context.source_image, copy.state);
  };
  double correlation = refine_pose();
  if (correlation < kMinCopyCorrelation) return std::nullopt;
  if (const auto bounded = clamp_to_limits(copy.state, model, context.get_limits(candidate.lesson_index))) {
    copy.state = *bounded;
    correlation = refine_pose();
    if (correlation < kMinCopyCorrelation) return std::nullopt;
  }
  const auto score = static_cast<float>(1 - (1 - kDefaultMinScore) * (1 - correlation) / (1 - kMinCopyCorrelation));
  copy.evaluation.score = std::max(copy.evaluation.score, score);
  copy.evaluation.coverage = std::max(copy.evaluation.coverage, score);
  copy.evaluation.mismatch_cost = std::min(copy.evaluation.mismatch_cost, 1 - score);
  return copy;
}

}  // namespace foveate
