#pragma once

#include <string>

#include "candidates/search_context.hpp"
#include "propose/parameters.hpp"
#include "refine/parameters.hpp"
#include "score/parameters.hpp"
#include "search/parameters.hpp"
#include "select/parameters.hpp"

namespace foveate {

/// The constants of all steps of a search.
struct PipelineParameters {
  ProposalParameters proposal;
  RefinementParameters refinement;
  ScoreParameters score;
  SelectionParameters selection;
  SearchParameters search;

  /// Calls `visit("step.name", field)` for each field of each step.
  template <class Visit>
  void for_each_field(Visit&& visit) {
    const auto visit_step = [&visit](const std::string& prefix, auto& step) {
      step.for_each_field([&](const char* name, auto& field) { visit(prefix + name, field); });
    };
    visit_step("proposal.", proposal);
    visit_step("refinement.", refinement);
    visit_step("score.", score);
    visit_step("selection.", selection);
    visit_step("search.", search);
  }
};

/// Returns the defaults with `overrides` applied, a comma-separated list such as "proposal.max_batch_size=8,
/// selection.conflict_threshold=0.5". Throws std::invalid_argument for an unknown name or an invalid value.
PipelineParameters parse_pipeline_parameters(const std::string& overrides);

/// Returns the defaults with the overrides in the environment variable FOVEATE_PARAMETERS, which is parsed once per
/// process. While it is invalid, every call throws std::invalid_argument.
const PipelineParameters& get_pipeline_parameters();

/// Returns those parameters with the lower pruning thresholds that Fit::Affine and Fit::Homography need.
const PipelineParameters& get_distortion_parameters();

/// Returns the context of a search of `pyramid` for all labels, without color. All arguments but `limits` must outlive
/// it.
inline SearchContext make_search_context(const LessonSnapshot& snapshot, const Pyramid& pyramid, const Limits& limits,
                                         const PipelineParameters& parameters) {
  return {snapshot, pyramid, snapshot.compute_search_requirements(limits), parameters.refinement, parameters.score};
}

}  // namespace foveate
