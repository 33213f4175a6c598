#include "select/acceptance.hpp"

#include <doctest.h>

#include "support/search_fixtures.hpp"

namespace foveate::synthetic {
namespace {

TEST_CASE("AcceptanceCriteria reports the first violated limit") {
  const Limits limits{Range{0.8, 1.2}, Range{-20, 20}, 0.3, {}, {}};
  const SearchFixture fixture({{"hook", kHook}, {"plate", kPlate}}, Scene{64, 64}, limits);
  const auto find_violation = [&](int lesson_index, double angle, double scale, float score) {
    return AcceptanceCriteria(fixture.context)
        .find_violation(fixture.make_candidate(lesson_index, make_pose({}, angle, scale), score));
  };
  CHECK(find_violation(0, 0, 1, 0.3F) == RejectionReason::None);
  CHECK(find_violation(0, 20.5, 1.21, 1) == RejectionReason::None);  // within the measurement tolerances
  CHECK(find_violation(0, 90, 2, 0.29F) == RejectionReason::ScoreBelowMinimum);
  CHECK(find_violation(0, 90, 1.25, 1) == RejectionReason::ScaleOutOfRange);
  CHECK(find_violation(0, 90, 1, 1) == RejectionReason::AngleOutOfRange);
  CHECK(find_violation(1, 90, 1, 1) == RejectionReason::None);  // equivalent to 0 for a square
  CHECK(find_violation(1, 45, 1, 1) == RejectionReason::AngleOutOfRange);
}

TEST_CASE("a confident candidate reaches the default min_score, whatever min_score is") {
  const auto is_confident = [](double min_score, float score) {
    const SearchFixture fixture({{"hook", kHook}}, Scene{64, 64}, {{}, {}, min_score, {}, {}});
    return AcceptanceCriteria(fixture.context).is_confident(fixture.make_candidate(0, {}, score));
  };
  CHECK(is_confident(0.3, 0.7F));
  CHECK_FALSE(is_confident(0.3, 0.5F));
  CHECK(is_confident(0.9, 0.7F));
}

}  // namespace
}  // namespace foveate::synthetic
