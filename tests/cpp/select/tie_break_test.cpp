#include "select/tie_break.hpp"

#include <doctest.h>

#include <algorithm>

#include "select/fine_edge_comparison.hpp"
#include "support/search_fixtures.hpp"

namespace foveate::synthetic {
namespace {

/// kHook with a hole that has a radius of 2.4 pixels at scale 4.
constexpr SignedDistanceFunction kDrilledHook = [](Point p) {
  return std::max(kHook(p), 0.6 - length(p - Point{10, -14}));
};

/// kHook with every edge moved outward by 0.4 pixels.
constexpr SignedDistanceFunction kDilatedHook = [](Point p) { return kHook(p) - 0.4; };

TEST_CASE("fine edges decide between large lessons that differ by a pinhole") {
  const std::vector<LessonSpecification> lessons{{"hook", kHook, 4}, {"drilled hook", kDrilledHook, 4}};
  for (const int true_index : {0, 1}) {
    CAPTURE(true_index);
    const SearchFixture fixture(lessons,
                                Scene{320, 320}.add_shape(lessons[true_index].shape, make_pose({160, 160}, 25, 4)));
    const Candidate correct = fixture.measure_candidate(true_index, make_pose({160, 160}, 25));
    const Candidate incorrect = fixture.measure_candidate(1 - true_index, make_pose({160, 160}, 25));
    SelectionParameters parameters;
    parameters.max_compared_candidate_count = 0;  // disables the photometric residual
    const float margin = compare_fine_edges(fixture.context, parameters, correct, incorrect);
    CHECK(margin > parameters.min_fine_edge_difference);
    CHECK(compare_fine_edges(fixture.context, parameters, incorrect, correct) == -margin);
    CHECK(break_tie(fixture.context, parameters, {&incorrect, &correct}) == 1);
    CHECK(break_tie(fixture.context, parameters, {&correct, &incorrect}) == 0);
  }
}

TEST_CASE("the photometric residual decides between lessons that differ in stroke width") {
  const std::vector<LessonSpecification> lessons{{"hook", kHook}, {"dilated hook", kDilatedHook}};
  const Similarity pose = make_pose({80, 80}, 25, 1.3);
  for (const int true_index : {0, 1}) {
    CAPTURE(true_index);
    const SearchFixture fixture(lessons, Scene{160, 160}.add_shape(lessons[true_index].shape, pose));
    const Candidate correct = fixture.measure_candidate(true_index, pose);
    const Candidate incorrect = fixture.measure_candidate(1 - true_index, pose);
    SelectionParameters parameters;
    CHECK(break_tie(fixture.context, parameters, {&incorrect, &correct}) == 1);
    CHECK(break_tie(fixture.context, parameters, {&correct, &incorrect}) == 0);
    parameters.max_compared_candidate_count = 0;
    CHECK(break_tie(fixture.context, parameters, {&incorrect, &correct}) == 0);
  }
}

TEST_CASE("a candidate nearer its taught size wins only if it is tied") {
  const SearchFixture fixture({{"hook", kHook}, {"large hook", kHook, 1.25}}, Scene{160, 160});
  Candidate maximum = fixture.make_candidate(1, make_pose({80, 80}, 0, 0.8));
  Candidate other = fixture.make_candidate(0, make_pose({80, 80}));
  maximum.evaluation.evidence.log_scale = 0.22F;
  maximum.evaluation.matched_edge_length = 200;
  other.evaluation.matched_edge_length = 195;
  CHECK(break_tie(fixture.context, {}, {&maximum, &other}) == 1);
  SUBCASE("shorter matched edges") { other.evaluation.matched_edge_length = 170; }
  SUBCASE("a higher cost") { other.evaluation.mismatch_cost = 0.05F; }
  SUBCASE("a lower selection score") { other.evaluation.evidence.missing = 0.5F; }
  SUBCASE("a mismatch of its own") { other.evaluation.mismatch_mask.rows[0] = 1; }
  CHECK(break_tie(fixture.context, {}, {&maximum, &other}) == 0);
}

}  // namespace
}  // namespace foveate::synthetic
