#include "propose/keypoint_source.hpp"

#include <doctest.h>

#include <algorithm>
#include <cmath>

#include "propose/descriptor_proposals.hpp"
#include "propose/similar_lesson_proposals.hpp"
#include "propose/top_hat_source.hpp"
#include "support/search_fixtures.hpp"

namespace foveate::synthetic {
namespace {

/// A triangular frame with strokes of 2.4 pixels.
constexpr SignedDistanceFunction kWireFrame = [](Point p) {
  return std::abs(std::max({p.y - 22, -p.x - 30, 0.6 * p.x - 0.8 * p.y - 4})) - 1.2;
};

/// Exhausts `source` without scoring anything, and returns its trace.
SearchTrace trace_source(ProposalSource&& source) {
  SearchTrace trace;
  while (source.propose_batch(&trace)) {
  }
  return trace;
}

/// Returns the smallest pose error of the proposals of `lesson_index`, in pixels; infinity if there are none.
double find_min_pose_error(const SearchFixture& fixture, const SearchTrace& trace, int lesson_index,
                           const Similarity& scene_pose) {
  double min_error = HUGE_VAL;
  for (const ProposalRecord& record : trace.proposals) {
    if (record.hypothesis.lesson_index == lesson_index)
      min_error = std::min(min_error, fixture.compute_pose_error(record.hypothesis, scene_pose));
  }
  return min_error;
}

TEST_CASE("KeypointSource proposes the pose of each object and records it") {
  const Similarity hook_pose = make_pose({70, 70}, 130, 1.3);
  const Similarity lever_pose = make_pose({190, 80}, -40, 0.9);
  SearchFixture fixture({{"hook", kHook}, {"lever", kLever}},
                        Scene{260, 160}.add_shape(kHook, hook_pose).add_shape(kLever, lever_pose));
  const SearchTrace trace = trace_source(KeypointSource(fixture.inputs));
  CHECK(find_min_pose_error(fixture, trace, 0, hook_pose) < 2);
  CHECK(find_min_pose_error(fixture, trace, 1, lever_pose) < 2);
  CHECK(trace.proposals.at(0).source_name == "keypoint");
  CHECK(trace.statistics.propose.output_count == trace.proposals.size());
  CHECK(trace.statistics.propose.input_count == static_cast<std::size_t>(fixture.state.query_count));
}

TEST_CASE("KeypointSource skips explained regions and stops at remaining_query_count") {
  const Similarity pose = make_pose({70, 70}, 130, 1.3);
  SearchFixture fixture({{"hook", kHook}}, Scene{160, 160}.add_shape(kHook, pose));
  SUBCASE("explained") {
    fixture.insert_candidate(fixture.make_candidate(0, pose));
    CHECK(find_min_pose_error(fixture, trace_source(KeypointSource(fixture.inputs)), 0, pose) > 5);
  }
  SUBCASE("remaining_query_count") {
    fixture.state.remaining_query_count = 3;
    CHECK(trace_source(KeypointSource(fixture.inputs)).statistics.propose.input_count == 3);
    CHECK(fixture.state.remaining_query_count == 0);
  }
}

TEST_CASE("KeypointSource proposes a mirrored pose only if the limits allow it") {
  Similarity pose = make_pose({70, 70}, 20, 1.2);
  pose.mirrored = true;
  for (const bool allows_mirror : {false, true}) {
    Limits limits;
    limits.mirror = allows_mirror;
    SearchFixture fixture({{"hook", kHook}}, Scene{160, 160}.add_shape(kHook, pose), limits);
    const std::vector<ProposalRecord> proposals = trace_source(KeypointSource(fixture.inputs)).proposals;
    const bool is_proposed = std::any_of(proposals.begin(), proposals.end(), [&](const ProposalRecord& record) {
      return record.hypothesis.state.pose.mirrored && fixture.compute_pose_error(record.hypothesis, pose) < 2;
    });
    CHECK(is_proposed == allows_mirror);
  }
}

TEST_CASE("remove_trailing_hypotheses keeps two leading hypotheses and those tied with the best") {
  const auto count_kept = [](const std::vector<float>& similarities) {
    HypothesisGroup group;
    for (const float similarity : similarities) group.push_back({0, {}, 0, similarity});
    remove_trailing_hypotheses(group, {});
    return group.size();
  };
  CHECK(count_kept({}) == 0);
  CHECK(count_kept({0.9F, 0.65F}) == 1);
  CHECK(count_kept({0.9F, 0.75F, 0.74F}) == 2);
  CHECK(count_kept({0.9F, 0.88F, 0.86F, 0.85F, 0.8F}) == 4);
}

TEST_CASE("TopHatSource proposes a thin structure only for its stroke intensity, and in clutter or occlusion") {
  const Similarity pose = make_pose({100, 90}, 50, 1.1);
  SearchFixture fixture({{"frame", kWireFrame, 1.25}},
                        Scene{200, 200}.add_shape(kWireFrame, pose * make_pose({}, 0, 1.25)));
  REQUIRE(fixture.context.get_model(0).shape.is_thin_structure);
  CHECK_FALSE(TopHatSource(fixture.inputs, StrokeIntensity::Bright).propose_batch());
  SUBCASE("occlusion") { fixture.state.has_occlusion = true; }
  SUBCASE("clutter") { fixture.state.query_count = 40; }
  CHECK_FALSE(TopHatSource(fixture.inputs, StrokeIntensity::Dark).propose_batch());
  const SearchTrace trace = trace_source(TopHatSource(fixture.inputs, StrokeIntensity::Bright));
  CHECK(find_min_pose_error(fixture, trace, 0, pose) < 3);
  CHECK(trace.proposals.at(0).source_name == "top_hat");
}

TEST_CASE("search_best_rotation finds the angle to within half a step") {
  const SearchFixture fixture({{"hook", kHook}}, Scene{160, 160}.add_shape(kHook, make_pose({80, 80}, 123)));
  Hypothesis hypothesis = fixture.make_hypothesis(0, make_pose({80, 80}, 123));
  hypothesis.state.pose = make_pose(hypothesis.state.pose.translation);
  search_best_rotation(fixture.context, fixture.parameters.proposal, hypothesis);
  CHECK(hypothesis.state.pose.get_angle() == doctest::Approx(120));
  CHECK(hypothesis.gradient_similarity > 0.8F);
}

TEST_CASE("SimilarLessonSource proposes the same shape under another label, at the matching scale") {
  const Similarity pose = make_pose({80, 80}, 30, 1.5);
  SearchFixture fixture({{"hook", kHook}, {"lever", kLever}, {"large hook", kHook, 1.25}},
                        Scene{160, 160}.add_shape(kHook, pose));
  const int index = fixture.insert_candidate(fixture.measure_candidate(0, pose));
  SimilarLessonSource source(fixture.inputs, index);
  const std::optional<ProposalBatch> batch = source.propose_batch();
  REQUIRE(batch);
  CHECK(batch->challenges_candidates);
  REQUIRE(batch->count_hypotheses() == 1);
  CHECK(batch->groups[0][0].lesson_index == 2);
  CHECK(fixture.compute_pose_error(batch->groups[0][0], make_pose({80, 80}, 30, 1.2)) < 1);

  SUBCASE("it is exhausted without new candidates") { CHECK_FALSE(source.propose_batch()); }
  SUBCASE("it skips a dominated candidate and stops after two iterations") {
    const Candidate duplicate = fixture.candidates.get_candidate(index);
    fixture.insert_candidate(duplicate, 0.5F);
    CHECK(source.propose_batch().value().count_hypotheses() == 0);
    fixture.insert_candidate(duplicate, 2);
    CHECK_FALSE(source.propose_batch());
  }
}

}  // namespace
}  // namespace foveate::synthetic
