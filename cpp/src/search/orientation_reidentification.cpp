#include "search/orientation_reidentification.hpp"

#include <algorithm>
#include <optional>

#include "search/hypothesis_verifier.hpp"
#include "select/non_max_suppression.hpp"

namespace foveate {
namespace {

/// One lesson, with the sampling circle in the image that correlates best with it so far.
struct OrientationHypothesis {
  int lesson_index;
  SamplingCircle circle;
  OrientationMatch match;
};

class OrientationIdentifier {
 public:
  OrientationIdentifier(const SearchContext& context, const SearchParameters& parameters)
      : context_(context), parameters_(parameters) {}

  std::optional<Candidate> reidentify_selection(const Selection& selection) const {
    if (!is_ambiguous(*selection.candidate)) return std::nullopt;
    std::optional<Candidate> result = reidentify_candidate(*selection.candidate);
    // A loose fit may lie on the border of a shadow, too far from the object for its descriptor to correlate.
    if (!result && selection.runner_up != nullptr && is_ambiguous(*selection.runner_up))
      return reidentify_candidate(*selection.runner_up);
    return result;
  }

 private:
  bool is_ambiguous(const Candidate& candidate) const {
    return candidate.state.polarity == ContrastPolarity::Invariant && !candidate.state.pose.mirrored &&
           candidate.evaluation.mismatch_cost >= parameters_.min_reidentification_cost &&
           candidate.evaluation.evidence.weak_edge_fraction >= parameters_.min_weak_edge_fraction;
  }

  std::optional<Candidate> reidentify_candidate(const Candidate& candidate) const {
    const Similarity& pose = candidate.state.pose;
    const SamplingCircle object_circle = compute_lesson_circle(candidate.lesson_index);
    const std::optional<OrientationHypothesis> best =
        find_best_lesson({pose(object_circle.center), object_circle.radius * pose.get_scale()});
    if (!best) return std::nullopt;
    const Hypothesis hypothesis{best->lesson_index, compute_pose(*best), candidate.contrast,
                                /*gradient_similarity=*/0, candidate.coarse_coverage};
    std::optional<Candidate> result = verify_hypothesis(context_, parameters_, hypothesis, RotationSearch::None);
    if (!result) return std::nullopt;
    result->orientation_correlation = best->match.correlation;
    result->evaluation.score = std::max(result->evaluation.score, result->orientation_correlation);
    return result;
  }

  /// Correlates every eligible lesson on a 3 x 3 grid of circles around `circle`, refines the best few, and returns the
  /// best of those if it reaches `min_orientation_correlation`.
  std::optional<OrientationHypothesis> find_best_lesson(const SamplingCircle& circle) const {
    std::vector<OrientationHypothesis> hypotheses = list_eligible_lessons(circle);
    const OrientationField field(context_.pyramid, circle);
    for (const double dy : {-1, 0, 1}) {
      for (const double dx : {-1, 0, 1}) {
        const SamplingCircle grid_circle{circle.center + parameters_.circle_grid_step * circle.radius * Point{dx, dy},
                                         circle.radius};
        const OrientationDescriptor descriptor = field.compute_descriptor(grid_circle);
        for (OrientationHypothesis& hypothesis : hypotheses) update_best_circle(grid_circle, descriptor, hypothesis);
      }
    }
    const auto is_better = [](const OrientationHypothesis& a, const OrientationHypothesis& b) {
      return a.match.correlation > b.match.correlation;
    };
    std::stable_sort(hypotheses.begin(), hypotheses.end(), is_better);
    hypotheses.resize(std::min(hypotheses.size(), static_cast<std::size_t>(parameters_.refined_circle_count)));
    for (OrientationHypothesis& hypothesis : hypotheses) refine_by_coordinate_search(field, hypothesis);
    const auto best = std::min_element(hypotheses.begin(), hypotheses.end(), is_better);
    if (best == hypotheses.end() || best->match.correlation < parameters_.min_orientation_correlation)
      return std::nullopt;
    return *best;
  }

  /// Returns the lessons that ignore polarity and whose scale limits allow the radius of `circle`.
  std::vector<OrientationHypothesis> list_eligible_lessons(const SamplingCircle& circle) const {
    const float scale_tolerance = 1 + parameters_.circle_grid_step;
    std::vector<OrientationHypothesis> hypotheses;
    for (int index = 0; index < static_cast<int>(context_.snapshot.get_entries().size()); ++index) {
      const ResolvedLimits& limits = context_.get_limits(index);
      if (limits.polarity == Polarity::Ignore &&
          limits.contains_scale(circle.radius / compute_lesson_circle(index).radius, scale_tolerance))
        hypotheses.push_back({index, circle, {}});
    }
    return hypotheses;
  }

  /// Resizes and moves the circle of `hypothesis` in decreasing steps, for as long as the correlation improves.
  void refine_by_coordinate_search(const OrientationField& field, OrientationHypothesis& hypothesis) const {
    double step = parameters_.initial_circle_step_ratio * parameters_.circle_grid_step * hypothesis.circle.radius;
    for (int iteration = 0; iteration < parameters_.max_circle_iteration_count; ++iteration) {
      bool has_improved = false;
      for (const SamplingCircle& offset :
           {SamplingCircle{{0, 0}, step}, SamplingCircle{{step, 0}, 0}, SamplingCircle{{0, step}, 0}}) {
        for (const double direction : {1.0, -1.0}) {
          const SamplingCircle circle{hypothesis.circle.center + direction * offset.center,
                                      hypothesis.circle.radius + direction * offset.radius};
          if (update_best_circle(circle, field.compute_descriptor(circle), hypothesis)) {
            has_improved = true;
            break;
          }
        }
      }
      if (!has_improved) return;
      step *= parameters_.circle_step_decay;
    }
  }

  /// Moves `hypothesis` to `circle` if the `descriptor` sampled there correlates better. Returns whether it did.
  bool update_best_circle(const SamplingCircle& circle, const OrientationDescriptor& descriptor,
                          OrientationHypothesis& hypothesis) const {
    const LessonModel& model = context_.get_model(hypothesis.lesson_index);
    const OrientationMatch match =
        correlate_orientations(descriptor, model.get_polarity_invariant_data().orientation_descriptor);
    if (!(match.correlation > hypothesis.match.correlation)) return false;
    hypothesis = {hypothesis.lesson_index, circle, match};
    return true;
  }

  /// Returns the pose that maps the lesson's sampling circle onto that of `hypothesis`.
  PoseState compute_pose(const OrientationHypothesis& hypothesis) const {
    const SamplingCircle lesson_circle = compute_lesson_circle(hypothesis.lesson_index);
    const ResolvedLimits& limits = context_.get_limits(hypothesis.lesson_index);
    const double scale =
        std::clamp(hypothesis.circle.radius / lesson_circle.radius, limits.scale.low, limits.scale.high);
    Similarity pose = Similarity::from_rotation(hypothesis.match.degrees, scale);
    pose.translation = hypothesis.circle.center - pose.transform_vector(lesson_circle.center);
    return {pose, ContrastPolarity::Invariant, limits.is_scale_fixed()};
  }

  SamplingCircle compute_lesson_circle(int lesson_index) const {
    return compute_sampling_circle(context_.get_model(lesson_index).shape);
  }

  const SearchContext& context_;
  const SearchParameters& parameters_;
};

}  // namespace

std::vector<Candidate> reidentify_by_orientation(const SearchContext& context, const PipelineParameters& parameters,
                                                 const CandidateGrid& candidates, ThreadPool& thread_pool,
                                                 SearchTrace* trace) {
  if (!context.requirements.needs_invariant_polarity) return {};
  const StepRecorder recorder(trace, &SearchStatistics::reidentify);
  const std::vector<Selection> selections = select_candidates(context, parameters.selection, candidates, thread_pool);
  const OrientationIdentifier identifier(context, parameters.search);
  std::vector<std::optional<Candidate>> results(selections.size());
  thread_pool.parallel_for(static_cast<int>(selections.size()),
                           [&](int i) { results[i] = identifier.reidentify_selection(selections[i]); });
  std::vector<Candidate> new_candidates;
  for (const std::optional<Candidate>& result : results) {
    if (result) new_candidates.push_back(*result);
  }
  recorder.add_counts(selections.size(), new_candidates.size());
  return new_candidates;
}

}  // namespace foveate
