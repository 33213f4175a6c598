#pragma once

#include <vector>

#include "candidates/candidate_grid.hpp"
#include "candidates/search_trace.hpp"
#include "propose/proposal_source.hpp"
#include "search/batch_verification.hpp"
#include "search/pipeline_parameters.hpp"
#include "search/search_mode.hpp"
#include "select/non_max_suppression.hpp"

namespace foveate {

/// The search of one single-channel image: propose, refine, score and select.
class Pipeline {
 public:
  /// The arguments must outlive the pipeline. `trace` receives a record of the search unless it is null.
  Pipeline(const SearchContext& context, const PipelineParameters& parameters, SearchMode mode, ThreadPool& thread_pool,
           SearchTrace* trace = nullptr);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  /// Runs the search; call it once. The selections point to candidates that the pipeline owns.
  std::vector<Selection> run();

  /// Returns every scored candidate, selected or not.
  const std::vector<Candidate>& get_candidates() const { return candidates_.get_candidates(); }

 private:
  /// Turns all hypotheses of `source`, and the similar lessons of each resulting candidate, into candidates.
  void process_source(ProposalSource&& source);
  /// Turns `batch` into candidates, and returns the group index of each confident one.
  std::vector<HypothesisResult> refine_and_score(ProposalBatch& batch);

  const SearchContext& context_;
  const PipelineParameters& parameters_;
  SearchMode mode_;
  ThreadPool& thread_pool_;
  SearchTrace* trace_;
  CandidateGrid candidates_;
  ProposalSuppression suppression_;
  SearchState state_;
  ProposalInputs inputs_;
  BatchVerifier verifier_;
};

}  // namespace foveate
