#include "propose/proposal_suppression.hpp"

#include <doctest.h>

#include "support/search_fixtures.hpp"

namespace foveate::synthetic {
namespace {

/// Returns the number of queries that `suppression` allows at `keypoint`, up to 100.
int count_allowed_queries(ProposalSuppression& suppression, const Keypoint& keypoint) {
  int query_count = 0;
  while (query_count < 100 && suppression.consume_query_budget(keypoint) != KeypointStatus::Suppressed) ++query_count;
  return query_count;
}

TEST_CASE("a candidate suppresses the keypoints on it according to its certainty") {
  SearchFixture fixture({{"plate", kPlate}}, Scene{300, 200});
  ProposalSuppression& suppression = fixture.suppression;
  Candidate candidate = fixture.make_candidate(0, make_pose({100, 100}));
  const Keypoint keypoint = make_keypoint(112, 112);

  SUBCASE("an exact match allows no query, and leaves other keypoints uncovered") {
    fixture.insert_candidate(candidate);
    CHECK(suppression.is_keypoint_explained(keypoint));
    CHECK(count_allowed_queries(suppression, keypoint) == 0);
    CHECK_FALSE(suppression.is_keypoint_covered(make_keypoint(140, 100)));
    CHECK(suppression.consume_query_budget(make_keypoint(140, 100)) == KeypointStatus::Uncovered);
  }
  SUBCASE("a loose fit allows uncertain_query_count queries") {
    candidate.evaluation.mismatch_cost = 0.2F;
    fixture.insert_candidate(candidate);
    CHECK(suppression.is_keypoint_covered(keypoint));
    CHECK_FALSE(suppression.is_keypoint_explained(keypoint));
    CHECK(suppression.consume_query_budget(keypoint) == KeypointStatus::OnCandidate);
    CHECK(count_allowed_queries(suppression, keypoint) == 5);
  }
  SUBCASE("a mismatch allows mismatch_query_count queries near it, and none elsewhere") {
    const int index = fixture.insert_candidate(candidate);
    candidate.evaluation.mismatch_mask.mark_cell(fixture.context.get_model(0).shape.surface_map,
                                                 fixture.candidates.get_image_to_cell(index)({112, 112}));
    fixture.candidates.set_evaluation(index, candidate.evaluation);
    CHECK(suppression.is_keypoint_explained(make_keypoint(88, 88)));
    CHECK(count_allowed_queries(suppression, keypoint) == 40);
  }
  SUBCASE("an exact match outside the limits suppresses keypoints") {
    fixture.insert_candidate(candidate, 1, /*is_confident=*/false);
    CHECK(suppression.is_keypoint_explained(keypoint));
  }
  SUBCASE("a loose fit outside the limits and a low score suppress nothing") {
    candidate.evaluation.mismatch_cost = 0.2F;
    fixture.insert_candidate(candidate, 1, /*is_confident=*/false);
    fixture.insert_candidate(fixture.make_candidate(0, make_pose({100, 100}), 0.5F), 1, /*is_confident=*/false);
    CHECK_FALSE(suppression.is_keypoint_covered(keypoint));
    CHECK(count_allowed_queries(suppression, keypoint) == 100);
  }
}

TEST_CASE("a confident candidate dominates a hypothesis on its edges whose coverage trails by more than the margin") {
  SearchFixture fixture({{"plate", kPlate}}, Scene{300, 200});
  const Candidate candidate = fixture.make_candidate(0, make_pose({100, 100}));
  const Hypothesis hypothesis = fixture.make_hypothesis(0, make_pose({100, 100}));
  fixture.insert_candidate(candidate, 1, /*is_confident=*/false);
  CHECK_FALSE(fixture.suppression.is_hypothesis_dominated(hypothesis, 0.6F, 0.3F));
  fixture.insert_candidate(candidate);
  CHECK(fixture.suppression.is_hypothesis_dominated(hypothesis, 0.6F, 0.3F));
  CHECK_FALSE(fixture.suppression.is_hypothesis_dominated(hypothesis, 0.8F, 0.3F));
  const Hypothesis overlapping = fixture.make_hypothesis(0, make_pose({115, 115}));
  CHECK_FALSE(fixture.suppression.is_hypothesis_dominated(overlapping, 0.6F, 0.3F));
}

}  // namespace
}  // namespace foveate::synthetic
