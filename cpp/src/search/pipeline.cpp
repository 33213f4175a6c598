#include "search/pipeline.hpp"

#include "propose/keypoint_source.hpp"
#include "propose/similar_lesson_proposals.hpp"
#include "propose/sweep_source.hpp"
#include "propose/top_hat_source.hpp"
#include "search/orientation_reidentification.hpp"
#include "search/search_state.hpp"
#include "select/mutual_occlusion.hpp"

namespace foveate {

Pipeline::Pipeline(const SearchContext& context, const PipelineParameters& parameters, SearchMode mode,
                   ThreadPool& thread_pool, SearchTrace* trace)
    : context_(context),
      parameters_(parameters),
      mode_(mode),
      thread_pool_(thread_pool),
      trace_(trace),
      candidates_(context, parameters.selection.conflict_threshold),
      suppression_(context, parameters.proposal, candidates_),
      inputs_{context, parameters.proposal, candidates_, suppression_, state_, thread_pool},
      verifier_(context, parameters, candidates_, suppression_, thread_pool, trace) {}

std::vector<Selection> Pipeline::run() {
  if (context_.strategy != SearchStrategy::Exhaustive) {
    process_source(KeypointSource(inputs_));
    process_source(TopHatSource(inputs_, StrokeIntensity::Bright));
    process_source(TopHatSource(inputs_, StrokeIntensity::Dark));
  }
  process_source(SweepSource(inputs_));
  rescore_mutual_occlusions(context_, parameters_.selection, candidates_, thread_pool_, trace_);
  for (const Candidate& candidate : reidentify_by_orientation(context_, parameters_, candidates_, thread_pool_, trace_))
    verifier_.insert_candidate(candidate);
  return select_candidates(context_, parameters_.selection, candidates_, thread_pool_, trace_);
}

void Pipeline::process_source(ProposalSource&& source) {
  int first_new_index = candidates_.get_candidate_count();
  while (std::optional<ProposalBatch> batch = source.propose_batch(trace_)) {
    for (const HypothesisResult& result : refine_and_score(*batch)) source.report_result(result);
    SimilarLessonSource similar_lessons(inputs_, first_new_index);
    while (std::optional<ProposalBatch> alternatives = similar_lessons.propose_batch(trace_))
      refine_and_score(*alternatives);
    update_search_state(inputs_, parameters_.search, mode_, first_new_index);
    first_new_index = candidates_.get_candidate_count();
  }
}

std::vector<HypothesisResult> Pipeline::refine_and_score(ProposalBatch& batch) {
  verifier_.refine_batch(batch);
  return verifier_.score_batch(batch);
}

}  // namespace foveate
