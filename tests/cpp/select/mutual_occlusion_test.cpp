#include "select/mutual_occlusion.hpp"

#include <doctest.h>

#include "support/search_fixtures.hpp"

namespace foveate::synthetic {
namespace {

TEST_CASE("rescore_mutual_occlusions credits only the mismatches that lie on another candidate") {
  const Similarity hook_pose = make_pose({90, 100}, 0, 1.5);
  const Similarity lever_pose = make_pose({125, 75}, 110, 1.3);
  SearchFixture fixture({{"hook", kHook}, {"lever", kLever}},
                        Scene{320, 200}.add_shape(kHook, hook_pose).add_shape(kLever, lever_pose));
  const Candidate hook = fixture.measure_candidate(0, hook_pose);
  REQUIRE_FALSE(hook.evaluation.mismatch_mask.is_empty());
  const int hook_index = fixture.insert_candidate(hook);
  const auto rescore_hook = [&] {
    rescore_mutual_occlusions(fixture.context, fixture.parameters.selection, fixture.candidates, fixture.thread_pool);
    return fixture.candidates.get_candidate(hook_index).evaluation;
  };

  SUBCASE("a plausible occluder") {
    fixture.insert_candidate(fixture.make_candidate(1, lever_pose));
    const MatchEvaluation evaluation = rescore_hook();
    CHECK(evaluation.evidence.mismatch_on_neighbors > 0.8F);
    CHECK(evaluation.score > hook.evaluation.score);
  }
  SUBCASE("an occluder below min_occluder_score") {
    fixture.insert_candidate(fixture.make_candidate(1, lever_pose, 0.5F));
    CHECK(rescore_hook().score == hook.evaluation.score);
  }
  SUBCASE("a neighbor away from the mismatches") {
    fixture.insert_candidate(fixture.make_candidate(1, make_pose({70, 160})));
    CHECK(rescore_hook().score == hook.evaluation.score);
  }
  SUBCASE("a dominated candidate") {
    fixture.insert_candidate(fixture.make_candidate(1, lever_pose));
    fixture.insert_candidate(hook, 2);
    CHECK(rescore_hook().score == hook.evaluation.score);
  }
}

}  // namespace
}  // namespace foveate::synthetic
