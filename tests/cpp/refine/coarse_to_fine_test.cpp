#include "refine/coarse_to_fine.hpp"

#include <doctest.h>

#include "refine/final_refinement.hpp"
#include "support/refinement_fixtures.hpp"

namespace foveate {
namespace {

using namespace synthetic;

TEST_CASE("the fit stages recover a known pose from an initial error of over 8 pixels") {
  const TrainedShape lever(kLever);
  const Similarity expected_pose = make_pose({130.4, 120.7}, 65, 2.5);
  const RefinementFixture fixture(lever, Scene{256, 256}.add_shape(kLever, expected_pose));
  PoseState state{lever.to_object_pose(make_pose({134, 117}, 70, 2.4))};
  REQUIRE(lever.compute_pose_error(state.pose, expected_pose) > 8);

  const std::optional<CoarseFit> coarse_fit = fit_coarse_levels(fixture.refiner, state, kSceneContrast);
  REQUIRE(coarse_fit.has_value());
  CHECK(coarse_fit->has_min_coverage);
  CHECK(coarse_fit->coverage > 0.95);
  CHECK(std::abs(coarse_fit->contrast / kSceneContrast - 1) < 0.25);
  CHECK(lever.compute_pose_error(state.pose, expected_pose) < 1);

  FineFit fit = fit_scoring_level(fixture.refiner, state, coarse_fit->contrast);
  REQUIRE(is_worth_subpixel_refinement(fixture.refiner, fit));
  refine_fit_subpixel(fixture.refiner, fit);
  CHECK(fit.coverage > 0.98);
  CHECK(fit.measurements.block_count == static_cast<int>(fit.measurements.edge_template->blocks.size()));

  const PoseState final_state = refine_final_pose(fixture.refiner, fit.state, fit.level);
  CHECK(lever.compute_pose_error(final_state.pose, expected_pose) < 0.1);
}

TEST_CASE("the fit stages reject a pose on a uniform background") {
  const TrainedShape lever(kLever);
  const RefinementFixture fixture(lever, Scene{128, 128});
  PoseState state{make_pose({64, 64})};
  CHECK_FALSE(fit_coarse_levels(fixture.refiner, state, kSceneContrast).has_value());
  CHECK_FALSE(is_worth_subpixel_refinement(fixture.refiner, fit_scoring_level(fixture.refiner, state, kSceneContrast)));
}

TEST_CASE("fit_from_level refines a pose that is one level pixel off") {
  const TrainedShape hook(kHook);
  const Similarity expected_pose = make_pose({64.3, 63.6}, 40);
  const RefinementFixture fixture(hook, Scene{128, 128}.add_shape(kHook, expected_pose));
  PoseState state{hook.to_object_pose(make_pose({66, 62}, 43))};
  const std::optional<CoarseFit> fit = fit_from_level(fixture.refiner, state, 1);
  REQUIRE(fit.has_value());
  CHECK(fit->coverage > 0.9);
  CHECK(hook.compute_pose_error(state.pose, expected_pose) < 0.5);
}

TEST_CASE("search_endpoints aligns a bar that is displaced along its axis") {
  constexpr SignedDistanceFunction kBar = [](Point p) { return compute_box_distance(p, -45, 45, -4, 4); };
  const TrainedShape bar(kBar, 120);
  const Similarity expected_pose = make_pose({96, 96}, 25);
  const RefinementFixture fixture(bar, Scene{192, 192}.add_shape(kBar, expected_pose));
  const PoseState initial_state{bar.to_object_pose(expected_pose * make_pose({12, 0}))};
  FineFit fit = fit_scoring_level(fixture.refiner, initial_state, kSceneContrast);
  REQUIRE(bar.compute_pose_error(fit.state.pose, expected_pose) > 8);
  search_endpoints(fixture.refiner, fit);
  CHECK(bar.compute_pose_error(fit.state.pose, expected_pose) < 0.5);
}

TEST_CASE("try_near_symmetries finds the rotation of a square with an off-center hole") {
  constexpr SignedDistanceFunction kDrilledPlate = [](Point p) {
    return std::max(kPlate(p), 2 - length(p - Point{6, -4}));
  };
  const TrainedShape plate(kDrilledPlate);
  REQUIRE(plate.get_model().symmetry.near_symmetry_rotations.size() == 3);
  const Similarity expected_pose = make_pose({64, 64}, 15);
  const RefinementFixture fixture(plate, Scene{128, 128}.add_shape(kDrilledPlate, expected_pose));
  for (const double angle_error : {0.0, 90.0, 180.0, 270.0}) {
    CAPTURE(angle_error);
    const PoseState initial_state{plate.to_object_pose(make_pose({64, 64}, 15 + angle_error))};
    FineFit fit = fit_scoring_level(fixture.refiner, initial_state, kSceneContrast);
    try_near_symmetries(fixture.refiner, plate.get_model().symmetry, fit);
    CHECK(plate.compute_pose_error(fit.state.pose, expected_pose) < 0.3);
  }
}

TEST_CASE("refit_with_more_defocus selects a blurrier template and leaves the original fit unchanged") {
  const TrainedShape hook(kHook);
  const Similarity expected_pose = make_pose({64, 64}, 40);
  const RefinementFixture fixture(hook, Scene{128, 128}.add_shape(kHook, expected_pose));
  FineFit fit = fit_scoring_level(fixture.refiner, {hook.to_object_pose(expected_pose)}, kSceneContrast);
  refine_fit_subpixel(fixture.refiner, fit);
  const int original_level = fit.level;
  const PoseState original_state = fit.state;
  const float original_spacing = fit.measurements.edge_template->sample_spacing;
  PoseState state = fit.state;
  CHECK(refit_with_more_defocus(fixture.refiner, fit, state) > 0.95);
  CHECK(fit.measurements.level == original_level);
  CHECK(fit.measurements.edge_template->sample_spacing == doctest::Approx(kSqrt2 * original_spacing));
  CHECK(hook.compute_pose_error(state.pose, expected_pose) < 0.2);
  CHECK(fit.level == original_level);
  CHECK(fit.state.defocus == 0);
  CHECK(compute_pose_distance(fit.state.pose, original_state.pose, 1) == 0);
}

TEST_CASE("refine_final_pose corrects the translation that an illumination gradient causes") {
  const TrainedShape hook(kHook);
  const Similarity expected_pose = make_pose({64, 64}, 30);
  const auto apply_illumination = [](Point position, double intensity) {
    return intensity * std::clamp(0.8 + 0.008 * (position.x - 64), 0.3, 1.2);
  };
  RefinementFixture fixture(hook, map_pixels(Scene{128, 128}.add_shape(kHook, expected_pose), apply_illumination));
  const auto compute_x_error = [&] {
    const Similarity object_pose = hook.to_object_pose(expected_pose);
    return std::abs(refine_final_pose(fixture.refiner, {object_pose}, 0).pose.translation.x -
                    object_pose.translation.x);
  };
  const double corrected_error = compute_x_error();
  fixture.parameters.max_illumination_slope = 0;
  CHECK(corrected_error < compute_x_error() / 2);
}

}  // namespace
}  // namespace foveate
