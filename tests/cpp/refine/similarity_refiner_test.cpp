#include "refine/similarity_refiner.hpp"

#include <doctest.h>

#include <string_view>

#include "support/parameter_checks.hpp"
#include "support/refinement_fixtures.hpp"

namespace foveate {
namespace {

using namespace synthetic;

TEST_CASE("refine_coarse and refine_subpixel recover a known similarity transform") {
  const TrainedShape hook(kHook);
  for (const double angle : {0.0, 37.0, -120.0}) {
    CAPTURE(angle);
    const Similarity expected_pose = make_pose({80.3, 70.6}, angle, 1.25);
    const RefinementFixture fixture(hook, Scene{160, 144}.add_shape(kHook, expected_pose));
    PoseState state{hook.to_object_pose(make_pose({81.8, 69.4}, angle + 3, 1.21))};
    REQUIRE(hook.compute_pose_error(state.pose, expected_pose) > 2.5);

    EdgeMeasurements measurements;
    fixture.refiner.refine_coarse(state, 1, EdgeTemplate::kFarthestPointBlockCount, 5, 0, measurements);
    CHECK(hook.compute_pose_error(state.pose, expected_pose) < 0.4);
    fixture.refiner.refine_subpixel(state, fixture.refiner.select_template(state, 0), 0, 4, measurements);
    CHECK(hook.compute_pose_error(state.pose, expected_pose) < 0.05);
    CHECK(measurements.summary.coverage > 0.98);
  }
}

TEST_CASE("refine_coarse keeps a fixed scale and a fixed angle") {
  // The square's symmetry decouples scale from angle, so the free parameter still reaches its true value.
  const TrainedShape plate(kPlate);
  const RefinementFixture fixture(plate, Scene{128, 128}.add_shape(kPlate, make_pose({64, 64}, 21, 1.02)));
  PoseState state{plate.to_object_pose(make_pose({65, 63}, 20, 1))};
  EdgeMeasurements measurements;
  const auto refine_state = [&] {
    fixture.refiner.refine_coarse(state, 1, EdgeTemplate::kMaxBlockCount, 5, 0, measurements);
  };
  SUBCASE("is_scale_fixed") {
    state.is_scale_fixed = true;
    refine_state();
    CHECK(std::abs(state.pose.get_scale() - 1) < 1e-9);
    CHECK(std::abs(state.pose.get_angle() - 21) < 0.4);
  }
  SUBCASE("is_angle_fixed") {
    state.is_angle_fixed = true;
    refine_state();
    CHECK(std::abs(state.pose.get_angle() - 20) < 1e-9);
    CHECK(std::abs(state.pose.get_scale() - 1.02) < 0.008);
  }
}

TEST_CASE("edges match a negative image only with Inverted or Invariant polarity") {
  const TrainedShape hook(kHook);
  const Similarity pose = make_pose({64, 64}, 30);
  const RefinementFixture fixture(hook, invert_scene(Scene{128, 128}.add_shape(kHook, pose)));
  const auto measure_coverage = [&](ContrastPolarity polarity) {
    const PoseState state{hook.to_object_pose(pose), polarity};
    EdgeMeasurements measurements;
    fixture.refiner.measure_edges(state, fixture.refiner.select_template(state, 0), 0, EdgeTemplate::kMaxBlockCount,
                                  measurements);
    return measurements.summary.coverage;
  };
  CHECK(measure_coverage(ContrastPolarity::Normal) < 0.02);
  CHECK(measure_coverage(ContrastPolarity::Inverted) > 0.98);
  CHECK(measure_coverage(ContrastPolarity::Invariant) > 0.98);
}

TEST_CASE("compute_gradient_similarity is near 1 at the true pose and 0 on a uniform background") {
  const TrainedShape hook(kHook);
  const RefinementFixture fixture(hook, Scene{256, 128}.add_shape(kHook, make_pose({64, 64}, 30)));
  const auto compute_similarity = [&](Point position) {
    const PoseState state{hook.to_object_pose(make_pose(position, 30))};
    return fixture.refiner.compute_gradient_similarity(state, fixture.refiner.select_template(state, 1), 1, 2,
                                                       kSceneContrast);
  };
  CHECK(compute_similarity({64, 64}) > 0.9);
  CHECK(std::abs(compute_similarity({192, 64})) < 0.01);
}

TEST_CASE("select_level returns one level more for each doubling of the scale") {
  const TrainedShape hook(kHook);
  const RefinementFixture fixture(hook, Scene{512, 512});
  for (int level = 0; level < 4; ++level)
    CHECK(fixture.refiner.select_level({Similarity::from_scale(1 << level)}, hook.get_shape().radius) == level);
}

TEST_CASE("refine_subpixel reports a uniform dilation as edge_bias and keeps the scale") {
  const TrainedShape hook(kHook);
  const Similarity pose = make_pose({64, 64}, 30);
  const RefinementFixture fixture(hook, Scene{128, 128}.add_shape([](Point p) { return kHook(p) - 0.3; }, pose));
  PoseState state{hook.to_object_pose(pose)};
  const EdgeTemplate& edge_template = fixture.refiner.select_template(state, 0);
  EdgeMeasurements measurements;
  fixture.refiner.refine_subpixel(state, edge_template, 0, 4, measurements);
  // Normals point to the brighter side, which is the inside, so a dilation is a negative bias.
  CHECK(std::abs(measurements.edge_bias * edge_template.sample_spacing + 0.3) < 0.1);
  CHECK(std::abs(state.pose.get_scale() - 1) < 0.004);
}

TEST_CASE("RefinementParameters::for_each_field visits every field") { check_field_visitor<RefinementParameters>(); }

TEST_CASE("overriding inlier_tolerance by name changes the coverage of a displaced pose") {
  const TrainedShape hook(kHook);
  RefinementFixture fixture(hook, Scene{128, 128}.add_shape(kHook, make_pose({64, 64})));
  const auto measure_coverage = [&] {
    const PoseState state{hook.to_object_pose(make_pose({64.4, 64.4}))};
    EdgeMeasurements measurements;
    fixture.refiner.measure_edges(state, fixture.refiner.select_template(state, 0), 0, EdgeTemplate::kMaxBlockCount,
                                  measurements);
    return measurements.summary.coverage;
  };
  CHECK(measure_coverage() > 0.9);
  fixture.parameters.for_each_field([](std::string_view name, auto& field) {
    if (name == "inlier_tolerance") field /= 4;
  });
  CHECK(measure_coverage() < 0.2);
}

}  // namespace
}  // namespace foveate
