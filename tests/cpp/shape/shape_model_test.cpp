#include "shape/shape_model.hpp"

#include <doctest.h>

#include "image/pixel_conversion.hpp"
#include "shape/moment_invariants.hpp"
#include "support/synthetic_shapes.hpp"

namespace foveate {
namespace {

ShapeModel build_synthetic_shape_model(synthetic::SignedDistanceFunction shape, double degrees = 0, double scale = 1) {
  const auto scene = synthetic::Scene{140, 120}.add_shape(shape, synthetic::make_pose({70, 55}, degrees, scale));
  return build_shape_model(extract_object_patch(LessonChannels{read_intensity(scene.get_view()), {}, {}}));
}

TEST_CASE("build_shape_model places the edge points of a square on its contour, with inward normals") {
  const ShapeModel shape = build_synthetic_shape_model(synthetic::kPlate);
  CHECK(length(shape.center - Point{70, 55}) < 0.05);
  CHECK(length(shape.bounds_min - Point{-20, -20}) < 0.1);
  CHECK(length(shape.bounds_max - Point{20, 20}) < 0.1);
  const EdgeTemplate& edges = shape.templates_by_scale.front();
  CHECK(edges.edge_length * edges.sample_spacing == doctest::Approx(160).epsilon(0.1));
  for (int i = 0; i < edges.point_count; ++i) {
    CHECK(std::abs(synthetic::kPlate(edges.get_position(i))) < 0.75);  // blur rounds the corners
    CHECK(dot(edges.get_normal(i), edges.get_position(i)) < -15);
  }
  CHECK(shape.surface_map.is_foreground_bright);
  CHECK_FALSE(shape.is_thin_structure);
}

TEST_CASE("the surface map excludes a hole from foreground_mask but not from support_mask") {
  const ShapeModel shape = build_synthetic_shape_model(synthetic::kLever);
  const auto get_cell = [&](Point lever_position) {
    const Point position = lever_position + Point{70, 55} - shape.center;
    return shape.surface_map.get_nearest_cell(shape.surface_map.get_cell_to_object().inverse()(position));
  };
  CHECK(get_cell({10, 0}).foreground_mask > 0.9);
  CHECK(get_cell({-15, 0}).foreground_mask == 0);
  CHECK(get_cell({-15, 0}).support_mask == 1);
  CHECK(get_cell({25, 20}).support_mask == 0);
}

TEST_CASE("moment invariants depend on the shape but not on its rotation or scale") {
  const MomentInvariants hook = compute_moment_invariants(build_synthetic_shape_model(synthetic::kHook));
  const MomentInvariants transformed =
      compute_moment_invariants(build_synthetic_shape_model(synthetic::kHook, 65, 1.4));
  const MomentInvariants lever = compute_moment_invariants(build_synthetic_shape_model(synthetic::kLever));
  CHECK(hook.compute_distance(transformed) < MomentInvariants::kSameShapeTolerance);
  CHECK(hook.compute_distance(lever) > 2 * MomentInvariants::kSameShapeTolerance);
  CHECK(transformed.rms_radius / hook.rms_radius == doctest::Approx(1.4).epsilon(0.01));
}

}  // namespace
}  // namespace foveate
