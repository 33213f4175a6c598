#include "candidates/hypothesis_grid.hpp"

#include <doctest.h>

#include "support/search_fixtures.hpp"

namespace foveate::synthetic {
namespace {

TEST_CASE("are_poses_equivalent compares the displacement with a fraction of the radius") {
  const SearchFixture fixture({{"hook", kHook}}, Scene{64, 64});
  const LessonModel& model = fixture.context.get_model(0);
  const double radius = model.shape.radius;
  const PoseState state{make_pose({100, 100})};
  CHECK(are_poses_equivalent(model, state, {make_pose({100 + 0.09 * radius, 100})}, 0.1));
  CHECK_FALSE(are_poses_equivalent(model, state, {make_pose({100 + 0.11 * radius, 100})}, 0.1));
  CHECK_FALSE(are_poses_equivalent(model, state, {make_pose({100, 100}, 90)}, 0.1));
  CHECK_FALSE(are_poses_equivalent(model, state, {state.pose, ContrastPolarity::Inverted}, 0.1));
}

TEST_CASE("are_poses_equivalent ignores the rotations of a symmetry") {
  const SearchFixture fixture({{"plate", kPlate}}, Scene{64, 64});
  const LessonModel& model = fixture.context.get_model(0);
  REQUIRE(model.symmetry.order == 4);
  const PoseState state{make_pose({100, 100}, 10)};
  CHECK(are_poses_equivalent(model, state, {make_pose({100, 100}, 100)}, 0.04));
  CHECK(are_poses_equivalent(model, state, {make_pose({100, 100}, -170)}, 0.04));
  CHECK_FALSE(are_poses_equivalent(model, state, {make_pose({100, 100}, 55)}, 0.04));
}

TEST_CASE("sort_hypotheses sorts by the given key in descending order and is stable") {
  std::vector<Hypothesis> hypotheses{{0, {}, 0, 0.5F, 0.9F}, {1, {}, 0, 0.7F, 0.1F}, {2, {}, 0, 0.5F, 0.95F}};
  const auto list_lesson_indices = [&] {
    return std::vector{hypotheses[0].lesson_index, hypotheses[1].lesson_index, hypotheses[2].lesson_index};
  };
  sort_hypotheses(hypotheses, &Hypothesis::gradient_similarity);
  CHECK(list_lesson_indices() == std::vector{1, 0, 2});
  sort_hypotheses(hypotheses, &Hypothesis::coarse_coverage);
  CHECK(list_lesson_indices() == std::vector{2, 0, 1});
}

TEST_CASE("HypothesisGrid rejects a duplicate of the same lesson, also across a cell boundary") {
  const SearchFixture fixture({{"hook", kHook}, {"lever", kLever}}, Scene{300, 100});
  for (int x = 0; x < 300; ++x) {
    CAPTURE(x);
    HypothesisGrid grid(fixture.context);
    const PoseState state{make_pose({x - 0.3, 50})};
    const PoseState nearby_state{make_pose({x + 0.3, 50})};
    REQUIRE(grid.insert_hypothesis({0, state}, 0.04));
    REQUIRE_FALSE(grid.insert_hypothesis({0, nearby_state}, 0.04));
    REQUIRE(grid.insert_hypothesis({1, nearby_state}, 0.04));
  }
}

TEST_CASE("HypothesisGrid applies the tolerance of each query") {
  const SearchFixture fixture({{"hook", kHook}}, Scene{300, 100});
  HypothesisGrid grid(fixture.context);
  grid.insert_hypothesis({0, {make_pose({100, 50})}}, 0.04);
  const Hypothesis displaced{0, {make_pose({102, 50})}};
  CHECK(grid.has_nearby_hypothesis(displaced, 0.1));
  CHECK_FALSE(grid.has_nearby_hypothesis(displaced, 0.04));
}

}  // namespace
}  // namespace foveate::synthetic
