#include "inspection/explanation_builder.hpp"

#include <doctest.h>

#include <algorithm>

#include "support/search_fixtures.hpp"

namespace foveate::synthetic {
namespace {

TEST_CASE("explain_search reports the statistics of the caller's own search only") {
  const auto snapshot = train_snapshot({{"hook", kHook}, {"large hook", kHook, 1.25}});
  const Scene scene = Scene{200, 160}.add_shape(kHook, make_pose({90, 80}, 30, 1.02));
  const Explanation explanation = explain_search(*snapshot, scene.get_view(), {}, Inquiry::OwnSearch, 1);
  REQUIRE(explanation.candidates.size() == 2);
  CHECK(explanation.statistics.select.input_count == 2);
  CHECK(explanation.statistics.select.output_count == 1);
  CHECK(explanation.statistics.propose.seconds > 0);
  for (const ExplainedCandidate& candidate : explanation.candidates) {
    CHECK(candidate.accepted == (candidate.match.label == "hook"));
    CHECK(candidate.accepted != (candidate.reason.find("'hook' explains the same edges better") == 0));
  }
  const Explanation thorough = explain_search(*snapshot, scene.get_view(), {}, Inquiry::Thorough, 1);
  CHECK(thorough.statistics.propose.input_count == explanation.statistics.propose.input_count);
}

TEST_CASE("explain_search names the angle of a candidate that a fixed angle rejected") {
  const auto snapshot = train_snapshot({{"hook", kHook}});
  const Scene scene = Scene{300, 160}.add_shape(kHook, make_pose({70, 80})).add_shape(kHook, make_pose({220, 80}, 6));
  FindOptions options;
  options.limits.angle = Range{0, 0};
  const Explanation explanation = explain_search(*snapshot, scene.get_view(), options, Inquiry::OwnSearch, 1);
  REQUIRE(explanation.matches.size() == 1);
  const auto rejected = std::find_if(explanation.candidates.begin(), explanation.candidates.end(),
                                     [](const ExplainedCandidate& candidate) { return candidate.match.x > 150; });
  REQUIRE(rejected != explanation.candidates.end());
  CHECK(rejected->reason == "angle 6 is outside 0 to 0");
  options.limits = rejected->admitting;
  CHECK(explain_search(*snapshot, scene.get_view(), options, Inquiry::OwnSearch, 1).matches.size() == 2);
}

}  // namespace
}  // namespace foveate::synthetic
