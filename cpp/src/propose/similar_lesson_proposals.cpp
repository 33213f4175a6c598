#include "propose/similar_lesson_proposals.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace foveate {
namespace {

/// Returns the lessons to try in place of `lesson_index`, which matched with `rms_radius` in image pixels. Those of the
/// same shape come first, by their distance from that size; then the stroke width variants, by their distance in shape.
std::vector<int> rank_similar_lessons(const SearchContext& context, const ProposalParameters& parameters,
                                      int lesson_index, double rms_radius) {
  const std::vector<LessonEntry>& entries = context.snapshot.get_entries();
  const float tolerance = context.get_model(lesson_index).shape.has_thin_strokes()
                              ? parameters.stroke_variant_tolerance
                              : MomentInvariants::kSameShapeTolerance;
  std::vector<int> indices = context.snapshot.find_similar_lessons(lesson_index, tolerance);
  const auto compute_shape_distance = [&](int index) {
    return entries[lesson_index].moment_invariants.compute_distance(entries[index].moment_invariants);
  };
  const auto compute_size_distance = [&](int index) {
    return std::abs(std::log(rms_radius / entries[index].moment_invariants.rms_radius));
  };
  const auto first_variant = std::stable_partition(indices.begin(), indices.end(), [&](int index) {
    return compute_shape_distance(index) <= MomentInvariants::kSameShapeTolerance;
  });
  std::stable_sort(indices.begin(), first_variant,
                   [&](int a, int b) { return compute_size_distance(a) < compute_size_distance(b); });
  std::stable_sort(first_variant, indices.end(),
                   [&](int a, int b) { return compute_shape_distance(a) < compute_shape_distance(b); });
  const auto same_shape_count = static_cast<std::size_t>(first_variant - indices.begin());
  indices.resize(std::min({indices.size(), static_cast<std::size_t>(parameters.max_similar_lesson_count),
                           same_shape_count + parameters.max_stroke_variant_count}));
  return indices;
}

/// Returns `lesson_index` at the pose of `candidate`, resized to `rms_radius` and adapted to the lesson's own limits.
Hypothesis make_similar_hypothesis(const SearchContext& context, const Candidate& candidate, int lesson_index,
                                   double rms_radius) {
  const ResolvedLimits& limits = context.get_limits(lesson_index);
  const float lesson_rms_radius = context.snapshot.get_entries()[lesson_index].moment_invariants.rms_radius;
  const double scale = std::clamp(rms_radius / lesson_rms_radius, limits.scale.low, limits.scale.high);
  PoseState state = candidate.state;
  state.pose = state.pose * Similarity::from_scale(scale / state.pose.get_scale());
  state.pose.mirrored = state.pose.mirrored && limits.mirror && !context.get_model(lesson_index).symmetry.is_achiral;
  const bool is_inverted = limits.polarity == Polarity::Either && state.polarity == ContrastPolarity::Inverted;
  state.polarity = limits.polarity == Polarity::Ignore ? ContrastPolarity::Invariant
                   : is_inverted                       ? ContrastPolarity::Inverted
                                                       : ContrastPolarity::Normal;
  state.is_scale_fixed = limits.is_scale_fixed();
  return {lesson_index, state, candidate.contrast};
}

}  // namespace

void search_best_rotation(const SearchContext& context, const ProposalParameters& parameters, Hypothesis& hypothesis) {
  const Similarity rotation_step = Similarity::from_rotation(360.0 / parameters.rotation_step_count);
  const SimilarityRefiner refiner = context.make_refiner(hypothesis.lesson_index);
  PoseState state = hypothesis.state;
  const int level = refiner.select_level(state, parameters.rotation_search_radius);
  const EdgeTemplate& edge_template = refiner.select_template(state, level);
  hypothesis.gradient_similarity = 0;
  for (int step = 0; step < parameters.rotation_step_count; ++step, state.pose = state.pose * rotation_step) {
    const float similarity = refiner.compute_gradient_similarity(
        state, edge_template, level, parameters.similarity_block_count, hypothesis.contrast);
    if (similarity > hypothesis.gradient_similarity) {
      hypothesis.gradient_similarity = similarity;
      hypothesis.state = state;
    }
  }
}

HypothesisGroup propose_similar_lessons(const SearchContext& context, const ProposalParameters& parameters,
                                        const Candidate& candidate) {
  const double rms_radius = context.snapshot.get_entries()[candidate.lesson_index].moment_invariants.rms_radius *
                            candidate.state.pose.get_scale();
  const std::vector<int> lesson_indices = rank_similar_lessons(context, parameters, candidate.lesson_index, rms_radius);
  if (lesson_indices.empty()) return {};
  const SimilarityRefiner refiner = context.make_refiner(candidate.lesson_index);
  const int level = refiner.select_level(candidate.state, parameters.rotation_search_radius);
  const float candidate_similarity =
      refiner.compute_gradient_similarity(candidate.state, refiner.select_template(candidate.state, level), level,
                                          parameters.similarity_block_count, candidate.contrast);
  const bool is_poor_fit = candidate.evaluation.mismatch_cost > parameters.poor_fit_cost;
  HypothesisGroup hypotheses;
  for (const int lesson_index : lesson_indices) {
    if (is_poor_fit && static_cast<int>(hypotheses.size()) == parameters.max_poor_fit_hypothesis_count) break;
    Hypothesis hypothesis = make_similar_hypothesis(context, candidate, lesson_index, rms_radius);
    search_best_rotation(context, parameters, hypothesis);
    if (hypothesis.gradient_similarity >= parameters.min_relative_similarity * candidate_similarity)
      hypotheses.push_back(hypothesis);
  }
  return hypotheses;
}

std::optional<ProposalBatch> SimilarLessonSource::create_batch() {
  const CandidateGrid& candidates = inputs_.candidates;
  const int first_index = std::exchange(next_candidate_index_, candidates.get_candidate_count());
  const int new_candidate_count = candidates.get_candidate_count() - first_index;
  if (new_candidate_count == 0 || iteration_count_ == inputs_.parameters.similar_lesson_iteration_count)
    return std::nullopt;
  ++iteration_count_;
  ProposalBatch batch{&inputs_.context, std::vector<HypothesisGroup>(new_candidate_count),
                      /*challenges_candidates=*/true};
  inputs_.thread_pool.parallel_for(new_candidate_count, [&](int i) {
    const int index = first_index + i;
    if (inputs_.suppression.suppresses_keypoints(index) && !candidates.is_candidate_dominated(index))
      batch.groups[i] = propose_similar_lessons(inputs_.context, inputs_.parameters, candidates.get_candidate(index));
  });
  return batch;
}

}  // namespace foveate
