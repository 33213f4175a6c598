#include "score/match_evaluation.hpp"

#include <doctest.h>

#include "score/occluder_estimation.hpp"
#include "support/refinement_fixtures.hpp"

namespace foveate {
namespace {

using namespace synthetic;

constexpr Point kPlateCenter{64, 64};

/// Returns kPlate at kPlateCenter, where it covers the pixels from 44 to 84 on both axes.
Scene render_plate() { return Scene{128, 128}.add_shape(kPlate, make_pose(kPlateCenter)); }

/// Returns render_plate() with the columns from `min_x` to `max_x` set to an intensity of 120.
Scene render_occluded_plate(double min_x, double max_x) {
  return map_pixels(render_plate(), [=](Point position, double intensity) {
    return position.x >= min_x && position.x <= max_x ? 120 : intensity;
  });
}

/// Measures the whole template on level 0, without changing `state`.
EdgeMeasurements measure_all_edges(const SimilarityRefiner& refiner, const PoseState& state) {
  EdgeMeasurements measurements;
  refiner.measure_edges(state, refiner.select_template(state, 0), 0, EdgeTemplate::kMaxBlockCount, measurements);
  return measurements;
}

MatchEvaluation evaluate_scene(const TrainedShape& trained, const Scene& scene, const Similarity& scene_pose,
                               ContrastPolarity polarity = ContrastPolarity::Normal) {
  const RefinementFixture fixture(trained, scene);
  const PoseState state{trained.to_object_pose(scene_pose), polarity};
  return evaluate_match(fixture.refiner, state, measure_all_edges(fixture.refiner, state), kDefaultScoreParameters);
}

TEST_CASE("evaluate_match scores an exact copy near 1 and measures its perimeter") {
  const TrainedShape plate(kPlate);
  const Similarity pose = make_pose({64.2, 63.7}, 25, 1.5);
  const Scene scene = Scene{128, 128}.add_shape(kPlate, pose);
  MatchEvaluation evaluation;
  SUBCASE("normal polarity") {
    evaluation = evaluate_scene(plate, scene, pose);
    CHECK(evaluation.score > 0.97);
  }
  SUBCASE("inverted polarity") {
    evaluation = evaluate_scene(plate, invert_scene(scene), pose, ContrastPolarity::Inverted);
    CHECK(evaluation.score > 0.9);
  }
  CHECK(evaluation.coverage > 0.99);
  CHECK(evaluation.clutter < 0.01);
  CHECK(evaluation.residual < 0.15);
  CHECK(evaluation.mismatch_cost < 0.03);
  CHECK(evaluation.mismatch_mask.is_empty());
  CHECK(std::abs(evaluation.matched_edge_length / (4 * 40 * 1.5) - 1) < 0.1);
}

TEST_CASE("evaluate_match attributes the edges beyond the image border to out_of_frame") {
  const Similarity pose = make_pose({10, 64});
  const MatchEvaluation evaluation =
      evaluate_scene(TrainedShape(kPlate), Scene{128, 128}.add_shape(kPlate, pose), pose);
  CHECK(std::abs(evaluation.evidence.out_of_frame - 60.0 / 160) < 0.06);
  CHECK(evaluation.evidence.visible_missing_segments < 0.1);
}

TEST_CASE("evaluate_match attributes occluded edges to occluded_by_other") {
  const MatchEvaluation evaluation =
      evaluate_scene(TrainedShape(kPlate), render_occluded_plate(74, 127), make_pose(kPlateCenter));
  CHECK(std::abs(evaluation.coverage - 100.0 / 160) < 0.06);
  CHECK(std::abs(evaluation.evidence.occluded_by_other - 60.0 / 160) < 0.06);
  CHECK(evaluation.evidence.occluded_by_background < 0.02);
  CHECK(evaluation.evidence.two_sided_occluder == 0);
}

TEST_CASE("evaluate_match scores an occluded object higher than one that lacks the same edges") {
  const TrainedShape hook(kHook);
  const Similarity pose = make_pose({64, 64});
  const auto evaluate_with_fill = [&](double fill_intensity) {
    const Scene scene = map_pixels(Scene{128, 128}.add_shape(kHook, pose), [=](Point position, double intensity) {
      return position.x > 74 ? fill_intensity : intensity;
    });
    return evaluate_scene(hook, scene, pose);
  };
  const MatchEvaluation occluded = evaluate_with_fill(120), truncated = evaluate_with_fill(40);
  CHECK(std::abs(occluded.coverage - truncated.coverage) < 0.03);
  CHECK(truncated.evidence.occluded_by_background > 0.1);
  CHECK(occluded.score > kDefaultMinScore);
  CHECK(occluded.score > truncated.score + 0.05);
}

TEST_CASE("evaluate_match reports an untaught hole as extra_on_foreground and marks its position") {
  const TrainedShape plate(kPlate);
  const Scene scene = Scene{128, 128}.add_shape(
      [](Point p) { return std::max(kPlate(p), 5 - length(p - Point{8, -8})); }, make_pose(kPlateCenter));
  const MatchEvaluation evaluation = evaluate_scene(plate, scene, make_pose(kPlateCenter));
  CHECK(evaluation.coverage > 0.99);
  CHECK(evaluation.evidence.extra_on_foreground > 0.1);
  CHECK(evaluation.clutter > 0.1);
  CHECK(evaluation.score < 0.9);
  const SurfaceMap& surface_map = plate.get_shape().surface_map;
  const auto has_mismatch_at = [&](Point point) {
    const Point cell = surface_map.get_cell_to_object().inverse()(plate.to_object_point(point));
    return evaluation.mismatch_mask.has_mismatch_near(surface_map, cell, 5 / surface_map.cell_size);
  };
  CHECK(has_mismatch_at({8, -8}));
  CHECK_FALSE(has_mismatch_at({-10, 10}));
}

TEST_CASE("estimate_occluder locates the band that covers the missing edges") {
  const TrainedShape plate(kPlate);
  const auto estimate_band = [&](const Scene& scene) {
    const RefinementFixture fixture(plate, scene);
    return estimate_occluder(measure_all_edges(fixture.refiner, {plate.to_object_pose(make_pose(kPlateCenter))}),
                             plate.get_shape().radius, kDefaultScoreParameters);
  };
  const auto contains_x = [&](const Occluder& occluder, double x) {
    return occluder.compute_depth(plate.to_object_point({x - kPlateCenter.x, 0})) > 0;
  };
  SUBCASE("a half plane") {
    const Occluder occluder = estimate_band(render_occluded_plate(74, 127));
    CHECK_FALSE(occluder.is_two_sided);
    CHECK_FALSE(contains_x(occluder, 71));
    CHECK(contains_x(occluder, 77));
    CHECK(contains_x(occluder, 120));
  }
  SUBCASE("a band across the object") {
    const Occluder occluder = estimate_band(render_occluded_plate(56, 70));
    CHECK(occluder.is_two_sided);
    CHECK_FALSE(contains_x(occluder, 53));
    CHECK(contains_x(occluder, 59));
    CHECK(contains_x(occluder, 67));
    CHECK_FALSE(contains_x(occluder, 73));
  }
  SUBCASE("no occluder") { CHECK_FALSE(contains_x(estimate_band(render_plate()), 64)); }
}

TEST_CASE("MismatchMask maps cells to bins and clamps cells outside the surface map") {
  SurfaceMap surface_map;
  surface_map.width = 64;
  surface_map.height = 32;
  MismatchMask mask;
  CHECK(mask.is_empty());
  mask.mark_cell(surface_map, {9, 5});
  mask.mark_cell(surface_map, {100, 100});
  CHECK_FALSE(mask.is_empty());
  const std::vector<Point> positions = mask.get_mismatch_positions(surface_map);
  REQUIRE(positions.size() == 2);
  CHECK(length(positions[0] - Point{10, 5}) == 0);
  CHECK(length(positions[1] - Point{62, 31}) == 0);
  CHECK(mask.has_mismatch_near(surface_map, {14, 5}, 2.5));
  CHECK_FALSE(mask.has_mismatch_near(surface_map, {14, 5}, 1.5));
  CHECK(mask.has_mismatch_near(surface_map, {63, 31}, 0));
}

}  // namespace
}  // namespace foveate
