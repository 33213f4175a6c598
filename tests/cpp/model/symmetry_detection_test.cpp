#include "model/symmetry_detection.hpp"

#include <doctest.h>

#include "model/lesson_patch.hpp"
#include "model/lesson_source.hpp"
#include "support/synthetic_shapes.hpp"

namespace foveate {
namespace {

Symmetry detect_synthetic_symmetry(synthetic::SignedDistanceFunction shape) {
  const auto scene = synthetic::Scene{90, 90}.add_shape(shape, synthetic::make_pose({44.3, 45.6}, 20));
  const ObjectPatch patch = extract_object_patch(make_lesson_source("shape", scene.get_view(), {}));
  return detect_symmetry(patch, build_shape_model(patch));
}

TEST_CASE("detect_symmetry finds the order and chirality of a square, a disk and a lever") {
  const Symmetry plate = detect_synthetic_symmetry(synthetic::kPlate);
  CHECK(plate.order == 4);
  CHECK(plate.is_achiral);
  CHECK(length(plate.rotation_center) < 0.2);
  CHECK(plate.find_nearest_rotation(100).get_angle() == doctest::Approx(90));

  const Symmetry disk = detect_synthetic_symmetry([](Point point) { return length(point) - 25; });
  CHECK(disk.order == 0);
  CHECK(disk.is_achiral);

  const Symmetry lever = detect_synthetic_symmetry(synthetic::kLever);
  CHECK(lever.order == 1);
  CHECK_FALSE(lever.is_achiral);
}

TEST_CASE("a notch reduces the symmetries of a square to near symmetries") {
  const Symmetry symmetry = detect_synthetic_symmetry([](Point point) {
    return std::max(synthetic::kPlate(point), -synthetic::compute_box_distance(point, 14, 30, 2, 8));
  });
  CHECK(symmetry.order == 1);
  REQUIRE(symmetry.near_symmetry_rotations.size() == 3);
  for (const Similarity& rotation : symmetry.near_symmetry_rotations)
    CHECK(std::abs(std::remainder(rotation.get_angle(), 90)) < 1);
  CHECK(symmetry.discriminative_points.point_count > 0);
}

}  // namespace
}  // namespace foveate
