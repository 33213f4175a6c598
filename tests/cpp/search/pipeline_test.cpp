#include "search/pipeline.hpp"

#include <doctest.h>

#include <algorithm>
#include <utility>

#include "search/search_state.hpp"
#include "support/search_fixtures.hpp"

namespace foveate::synthetic {
namespace {

/// Returns a hook and a lever in an image that is large enough for batches of several keypoints.
SearchFixture make_two_object_fixture() {
  return {
      {{"hook", kHook}, {"lever", kLever}, {"large hook", kHook, 1.25}},
      Scene{512, 400}.add_shape(kHook, make_pose({100, 100}, 30)).add_shape(kLever, make_pose({380, 280}, -70, 1.4))};
}

/// Runs a pipeline, and returns the lesson index and the score of each selection.
std::vector<std::pair<int, float>> run_fixture_pipeline(SearchFixture& fixture, SearchMode mode, SearchTrace* trace) {
  Pipeline pipeline(fixture.context, fixture.parameters, mode, fixture.thread_pool, trace);
  std::vector<std::pair<int, float>> results;
  for (const Selection& selection : pipeline.run())
    results.emplace_back(selection.candidate->lesson_index, selection.candidate->evaluation.score);
  std::sort(results.begin(), results.end());
  return results;
}

TEST_CASE("a trace accounts for every step of the pipeline and changes no result") {
  SearchFixture fixture = make_two_object_fixture();
  SearchTrace trace;
  const auto results = run_fixture_pipeline(fixture, SearchMode::AllMatches, &trace);
  REQUIRE(results.size() == 2);
  CHECK(results[0].first == 0);
  CHECK(results[1].first == 1);
  CHECK(results == run_fixture_pipeline(fixture, SearchMode::AllMatches, nullptr));

  const SearchStatistics& statistics = trace.statistics;
  CHECK(statistics.propose.output_count == trace.proposals.size());
  CHECK(statistics.refine.input_count == statistics.propose.output_count);
  CHECK(statistics.score.input_count == statistics.refine.output_count);
  CHECK(statistics.select.input_count == statistics.score.output_count);
  CHECK(statistics.select.input_count == trace.selection_records.size());
  CHECK(statistics.select.input_count >= 3);  // the large hook is a candidate too
  CHECK(statistics.select.output_count == 2);
  CHECK(statistics.reidentify.input_count == 0);
  CHECK(statistics.propose.seconds > 0);
}

TEST_CASE("BestMatch mode stops at an exact match") {
  SearchFixture fixture({{"hook", kHook}},
                        Scene{256, 200}.add_shape(kHook, make_pose({60, 60})).add_shape(kHook, make_pose({190, 140})));
  CHECK(run_fixture_pipeline(fixture, SearchMode::AllMatches, nullptr).size() == 2);
  CHECK(run_fixture_pipeline(fixture, SearchMode::BestMatch, nullptr).size() == 1);
}

TEST_CASE("the pipeline reads its parameters at run time") {
  SearchFixture fixture = make_two_object_fixture();
  fixture.context.strategy = SearchStrategy::Fast;
  SUBCASE("proposal") { fixture.parameters.proposal.min_gradient_similarity = 2; }
  SUBCASE("refinement") { fixture.parameters.refinement.first_stage_min_coverage = 2; }
  SUBCASE("search") { fixture.parameters.search.coarse_scale_tolerance = 0.1; }
  CHECK(run_fixture_pipeline(fixture, SearchMode::AllMatches, nullptr).empty());
}

TEST_CASE("the extra query budget is 0 for an exact match and grows as the score falls") {
  const auto compute_budget = [](float score, float mismatch_cost) {
    MatchEvaluation evaluation;
    evaluation.score = score;
    evaluation.mismatch_cost = mismatch_cost;
    return compute_extra_query_budget(evaluation, {});
  };
  CHECK(compute_budget(0.99F, 0.01F) == 0);
  CHECK(compute_budget(0.9F, 0.1F) == 24);
  CHECK(compute_budget(0.775F, 0.1F) == 174);
  CHECK(compute_budget(0.6F, 0.1F) == 324);
}

}  // namespace
}  // namespace foveate::synthetic
