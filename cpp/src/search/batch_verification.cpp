#include "search/batch_verification.hpp"

#include <algorithm>
#include <optional>

#include "candidates/selection_score.hpp"
#include "search/hypothesis_verifier.hpp"
#include "select/acceptance.hpp"

namespace foveate {
namespace {

/// Returns the indices of the groups of `batch` that have a hypothesis at `rank`.
std::vector<int> find_groups_with_rank(const ProposalBatch& batch, std::size_t rank) {
  std::vector<int> group_indices;
  for (int index = 0; index < static_cast<int>(batch.groups.size()); ++index) {
    if (rank < batch.groups[index].size()) group_indices.push_back(index);
  }
  return group_indices;
}

}  // namespace

BatchVerifier::BatchVerifier(const SearchContext& context, const PipelineParameters& parameters,
                             CandidateGrid& candidates, const ProposalSuppression& suppression, ThreadPool& thread_pool,
                             SearchTrace* trace)
    : context_(context),
      parameters_(parameters),
      candidates_(candidates),
      suppression_(suppression),
      thread_pool_(thread_pool),
      trace_(trace),
      scored_hypotheses_(context) {}

void BatchVerifier::refine_batch(ProposalBatch& batch) const {
  const StepRecorder recorder(trace_, &SearchStatistics::refine);
  const std::size_t input_count = trace_ == nullptr ? 0 : batch.count_hypotheses();
  const std::vector<int> group_indices = batch.is_refined ? std::vector<int>{} : find_groups_with_rank(batch, 0);
  thread_pool_.parallel_for(static_cast<int>(group_indices.size()),
                            [&](int i) { refine_group(batch, batch.groups[group_indices[i]]); });
  if (trace_ != nullptr) recorder.add_counts(input_count, batch.count_hypotheses());
}

void BatchVerifier::refine_group(const ProposalBatch& batch, HypothesisGroup& group) const {
  const SearchParameters& parameters = parameters_.search;
  std::size_t kept_count = 0;
  for (Hypothesis& hypothesis : group) {
    if (scored_hypotheses_.has_nearby_hypothesis(hypothesis, parameters.convergence_basin_tolerance)) continue;
    if (!batch.challenges_candidates && suppression_.is_hypothesis_dominated(hypothesis, hypothesis.gradient_similarity,
                                                                             parameters.unrefined_coverage_margin))
      continue;
    if (refine_hypothesis(*batch.proposal_context, parameters, hypothesis)) group[kept_count++] = hypothesis;
  }
  group.resize(kept_count);
  if (!batch.challenges_candidates) sort_hypotheses(group, &Hypothesis::coarse_coverage);
}

std::vector<HypothesisResult> BatchVerifier::score_batch(const ProposalBatch& batch) {
  const StepRecorder recorder(trace_, &SearchStatistics::score);
  const std::size_t initial_candidate_count = candidates_.get_candidates().size();
  std::vector<HypothesisResult> outcomes;
  for (std::size_t rank = 0;; ++rank) {
    const std::vector<int> ranked_group_indices = find_groups_with_rank(batch, rank);
    if (ranked_group_indices.empty()) break;
    std::vector<int> group_indices;
    for (const int index : ranked_group_indices) {
      const Hypothesis& hypothesis = batch.groups[index][rank];
      if (scored_hypotheses_.insert_hypothesis(hypothesis, parameters_.search.duplicate_pose_tolerance) &&
          !is_dominated(hypothesis))
        group_indices.push_back(index);
    }
    std::vector<std::optional<Candidate>> results(group_indices.size());
    thread_pool_.parallel_for(static_cast<int>(results.size()),
                              [&](int i) { results[i] = score_hypothesis(batch.groups[group_indices[i]][rank]); });
    for (std::size_t i = 0; i < results.size(); ++i) {
      const bool is_confident = results[i] && insert_candidate(*results[i]);
      outcomes.push_back({group_indices[i], results[i] ? results[i]->evaluation.score : 0, is_confident});
    }
  }
  if (trace_ != nullptr)
    recorder.add_counts(batch.count_hypotheses(), candidates_.get_candidates().size() - initial_candidate_count);
  return outcomes;
}

bool BatchVerifier::is_dominated(const Hypothesis& hypothesis) const {
  // In a blurred image a lesson with thicker strokes fits a thin structure too, so the latter gets the wider margin.
  const float margin = context_.get_model(hypothesis.lesson_index).shape.is_thin_structure
                           ? parameters_.search.unrefined_coverage_margin
                           : parameters_.search.refined_coverage_margin;
  return suppression_.is_hypothesis_dominated(hypothesis, hypothesis.coarse_coverage, margin);
}

std::optional<Candidate> BatchVerifier::score_hypothesis(const Hypothesis& hypothesis) const {
  const SearchParameters& parameters = parameters_.search;
  constexpr float kAnyCoverageMargin = -1;  // coverages lie between 0 and 1, so only the shared edges decide
  const bool skips_retries =
      !context_.get_model(hypothesis.lesson_index).shape.is_thin_structure &&
      suppression_.is_hypothesis_dominated(hypothesis, hypothesis.coarse_coverage, kAnyCoverageMargin);
  return verify_hypothesis(context_, parameters, hypothesis, RotationSearch::NearSymmetries,
                           skips_retries ? ScoreRetries::None : ScoreRetries::IfPoor);
}

bool BatchVerifier::insert_candidate(const Candidate& candidate) {
  const CandidateState state{compute_selection_score(candidate, parameters_.selection.weights),
                             AcceptanceCriteria(context_).is_confident(candidate)};
  candidates_.insert_candidate(candidate, state);
  return state.is_confident;
}

}  // namespace foveate
