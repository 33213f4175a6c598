#pragma once

#include <vector>

#include "candidates/candidate_grid.hpp"
#include "candidates/hypothesis_grid.hpp"
#include "propose/proposal_source.hpp"
#include "search/pipeline_parameters.hpp"

namespace foveate {

/// Runs the refine and score steps on a batch in parallel, and inserts the results into a CandidateGrid. It skips
/// hypotheses that duplicate an earlier one or that a candidate dominates.
class BatchVerifier {
 public:
  /// The arguments must outlive the verifier. `trace` may be null.
  BatchVerifier(const SearchContext& context, const PipelineParameters& parameters, CandidateGrid& candidates,
                const ProposalSuppression& suppression, ThreadPool& thread_pool, SearchTrace* trace);

  /// Refines each hypothesis on coarse levels of `batch.proposal_context`, and removes those not worth scoring.
  void refine_batch(ProposalBatch& batch) const;

  /// Scores the first hypothesis of every group, then the second, and so on, so that the candidates of one rank can
  /// dominate the hypotheses of the next. Duplicate and dominated hypotheses have no result.
  std::vector<HypothesisResult> score_batch(const ProposalBatch& batch);

  /// Inserts `candidate` into the grid with its CandidateState, and returns whether it is confident.
  bool insert_candidate(const Candidate& candidate);

 private:
  void refine_group(const ProposalBatch& batch, HypothesisGroup& group) const;
  bool is_dominated(const Hypothesis& hypothesis) const;
  std::optional<Candidate> score_hypothesis(const Hypothesis& hypothesis) const;

  const SearchContext& context_;
  const PipelineParameters& parameters_;
  CandidateGrid& candidates_;
  const ProposalSuppression& suppression_;
  ThreadPool& thread_pool_;
  SearchTrace* trace_;
  HypothesisGrid scored_hypotheses_;
};

}  // namespace foveate
