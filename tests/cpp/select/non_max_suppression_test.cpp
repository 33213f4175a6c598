#include "select/non_max_suppression.hpp"

#include <doctest.h>

#include "support/search_fixtures.hpp"

namespace foveate::synthetic {
namespace {

/// Runs select_candidates on `fixture`, and returns the indices of the selected candidates.
std::vector<int> select_indices(SearchFixture& fixture, SearchTrace* trace) {
  std::vector<int> indices;
  for (const Selection& selection :
       select_candidates(fixture.context, fixture.parameters.selection, fixture.candidates, fixture.thread_pool, trace))
    indices.push_back(static_cast<int>(selection.candidate - fixture.candidates.get_candidates().data()));
  return indices;
}

TEST_CASE("select_candidates keeps the maximum of each object and records why the others lost") {
  SearchFixture fixture({{"hook", kHook}}, Scene{500, 200});
  const int duplicate = fixture.insert_candidate(fixture.make_candidate(0, make_pose({100.5, 100})), 1);
  const int maximum = fixture.insert_candidate(fixture.make_candidate(0, make_pose({100, 100}), 0.7F), 2);
  const int separate = fixture.insert_candidate(fixture.make_candidate(0, make_pose({200, 100})), 3);
  const int low_score = fixture.insert_candidate(fixture.make_candidate(0, make_pose({200, 100}), 0.5F), 9);
  const int too_large = fixture.insert_candidate(fixture.make_candidate(0, make_pose({400, 100}, 0, 3)), 9);
  SearchTrace trace;
  CHECK(select_indices(fixture, &trace) == std::vector{separate, maximum});
  CHECK(select_indices(fixture, nullptr) == std::vector{separate, maximum});

  const std::vector<SelectionRecord>& records = trace.selection_records;
  REQUIRE(records.size() == 5);
  CHECK(records[duplicate].reason == RejectionReason::Suppressed);
  CHECK(records[duplicate].suppressor_index == maximum);
  CHECK(records[maximum].reason == RejectionReason::None);
  CHECK_FALSE(records[maximum].suppressor_index);
  CHECK_FALSE(records[maximum].runner_up_index);  // the duplicate has the same label
  CHECK(records[low_score].reason == RejectionReason::ScoreBelowMinimum);
  CHECK(records[too_large].reason == RejectionReason::ScaleOutOfRange);
  CHECK(trace.statistics.select.input_count == 5);
  CHECK(trace.statistics.select.output_count == 2);
}

TEST_CASE("a suppressed candidate suppresses no other") {
  SearchFixture fixture({{"plate", kPlate}}, Scene{300, 200});
  for (int i = 0; i < 3; ++i)
    fixture.insert_candidate(fixture.make_candidate(0, make_pose({100.0 + 12 * i, 100})), static_cast<float>(3 - i));
  REQUIRE(fixture.candidates.are_conflicting(0, 1));
  REQUIRE(fixture.candidates.are_conflicting(1, 2));
  REQUIRE_FALSE(fixture.candidates.are_conflicting(0, 2));
  CHECK(select_indices(fixture, nullptr) == std::vector{0, 2});
}

TEST_CASE("a candidate of another label below min_score is the runner-up") {
  SearchFixture fixture({{"first", kHook}, {"second", kHook}}, Scene{200, 200});
  const int maximum = fixture.insert_candidate(fixture.make_candidate(0, make_pose({100, 100})), 1);
  fixture.insert_candidate(fixture.make_candidate(1, make_pose({100, 100}), 0.2F), 2);
  const int runner_up = fixture.insert_candidate(fixture.make_candidate(1, make_pose({100, 100}), 0.4F), 3);
  SearchTrace trace;
  CHECK(select_indices(fixture, &trace) == std::vector{maximum});
  CHECK(trace.selection_records[maximum].runner_up_index == runner_up);
}

TEST_CASE("a candidate chosen by orientation suppresses others even if it violates its limits") {
  SearchFixture fixture({{"first", kHook}, {"second", kHook}}, Scene{200, 200});
  const int loser = fixture.insert_candidate(fixture.make_candidate(0, make_pose({100, 100})), 1);
  Candidate identified = fixture.make_candidate(1, make_pose({100, 100}), 0.55F);
  identified.orientation_correlation = 0.55F;
  const int suppressor = fixture.insert_candidate(identified, 2);
  SearchTrace trace;
  CHECK(select_indices(fixture, &trace).empty());
  CHECK(trace.selection_records[suppressor].reason == RejectionReason::ScoreBelowMinimum);
  CHECK(trace.selection_records[loser].suppressor_index == suppressor);
}

TEST_CASE("the tie-break replaces a maximum with the lesson that is nearer its taught size") {
  const Similarity pose = make_pose({80, 80}, 30, 1.02);
  SearchFixture fixture({{"hook", kHook}, {"large hook", kHook, 1.25}}, Scene{160, 160}.add_shape(kHook, pose));
  const int maximum = fixture.insert_candidate(fixture.measure_candidate(1, make_pose({80, 80}, 30, 1.02 / 1.25)), 2);
  const int best = fixture.insert_candidate(fixture.measure_candidate(0, pose), 1);
  SearchTrace trace;
  CHECK(select_indices(fixture, &trace) == std::vector{best});
  const std::vector<SelectionRecord>& records = trace.selection_records;
  CHECK(records[maximum].reason == RejectionReason::LostTieBreak);
  CHECK(records[maximum].suppressor_index == best);
  CHECK(records[best].reason == RejectionReason::None);
  CHECK_FALSE(records[best].suppressor_index);
  CHECK(records[best].runner_up_index == maximum);
}

}  // namespace
}  // namespace foveate::synthetic
