#include "propose/sweep_source.hpp"

#include <doctest.h>

#include <algorithm>
#include <cmath>

#include "propose/sweep_schedule.hpp"
#include "support/parameter_checks.hpp"
#include "support/search_fixtures.hpp"

namespace foveate::synthetic {
namespace {

std::vector<SweepPlan> make_hook_plans(const Limits& limits) {
  const SearchFixture fixture({{"hook", kHook}}, Scene{256, 256}, limits);
  return make_sweep_plans(fixture.context.get_model(0), 0, fixture.context.get_limits(0), 5, {});
}

TEST_CASE("the plans leave no scale within the limits more than half a step away") {
  Limits limits;
  limits.scale = Range{0.5, 2};
  const std::vector<SweepPlan> plans = make_hook_plans(limits);
  for (int step = 0; step <= 40; ++step) {
    const double scale = 0.5 * std::pow(4, step / 40.0);
    CHECK(std::any_of(plans.begin(), plans.end(), [&](const SweepPlan& plan) {
      return std::abs(std::log(plan.scale / scale)) <= SweepParameters{}.max_log_scale_step / 2 + 1e-6;
    }));
  }
}

TEST_CASE("fixed limits leave one plan with one rotation, and mirror doubles the rotations") {
  Limits limits;
  limits.scale = Range{1, 1};
  limits.angle = Range{0, 0};
  const std::vector<SweepPlan> plans = make_hook_plans(limits);
  REQUIRE(plans.size() == 1);
  CHECK(plans[0].scale == doctest::Approx(1));
  CHECK(plans[0].get_rotation_count() == 1);
  limits.mirror = true;
  CHECK(make_hook_plans(limits).at(0).get_rotation_count() == 2);
}

TEST_CASE("SweepSource proposes each object without a keypoint, and nothing on a uniform image") {
  const Similarity hook_pose = make_pose({70, 70}, 130, 1.3), lever_pose = make_pose({190, 80}, -40, 0.9);
  Scene scene{260, 160};
  const auto find_min_pose_error = [&](int lesson_index, const Similarity& pose) {
    SearchFixture fixture({{"hook", kHook}, {"lever", kLever}}, scene);
    SweepSource source(fixture.inputs);
    SearchTrace trace;
    while (source.propose_batch(&trace)) {
    }
    double min_error = HUGE_VAL;
    for (const ProposalRecord& record : trace.proposals) {
      if (record.hypothesis.lesson_index == lesson_index)
        min_error = std::min(min_error, fixture.compute_pose_error(record.hypothesis, pose));
    }
    return min_error;
  };
  CHECK(find_min_pose_error(0, hook_pose) == HUGE_VAL);
  scene.add_shape(kHook, hook_pose).add_shape(kLever, lever_pose);
  CHECK(find_min_pose_error(0, hook_pose) < 1.5);
  CHECK(find_min_pose_error(1, lever_pose) < 1.5);
}

TEST_CASE("SweepSchedule schedules nothing without a budget") {
  SearchFixture fixture({{"hook", kHook}}, Scene{160, 160}.add_shape(kHook, make_pose({80, 80})));
  CHECK_FALSE(SweepSchedule(fixture.inputs).get_plans().empty());
  SweepParameters& parameters = fixture.parameters.proposal.sweep;
  parameters.base_budget = parameters.budget_per_pixel = parameters.plausible_budget_per_pixel = 0;
  CHECK(SweepSchedule(fixture.inputs).get_plans().empty());
}

TEST_CASE("SweepParameters::for_each_field visits every field") { check_field_visitor<SweepParameters>(); }

}  // namespace
}  // namespace foveate::synthetic
