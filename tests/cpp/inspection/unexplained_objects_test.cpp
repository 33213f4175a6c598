#include <doctest.h>

#include "support/synthetic_shapes.hpp"

namespace foveate {
namespace {

TEST_CASE("unexplained returns one box per object without a match, largest first, subject to min_size and roi") {
  Recognizer recognizer(1);
  synthetic::teach_shape(recognizer, "hook", synthetic::kHook);
  synthetic::Scene scene{300, 120};
  scene.add_shape(synthetic::kHook, synthetic::make_pose({60, 60}, 30))
      .add_shape(synthetic::kPlate, synthetic::make_pose({140, 60}, 0, 0.5))
      .add_shape(synthetic::kLever, synthetic::make_pose({230, 60}));
  const std::vector<Match> matches = recognizer.find(scene.get_view());
  REQUIRE(matches.size() == 1);
  const auto check_box = [](const Box& box, const Box& expected) {
    CHECK(std::abs(box.x - expected.x) <= 2);
    CHECK(std::abs(box.y - expected.y) <= 2);
    CHECK(std::abs(box.width - expected.width) <= 3);
    CHECK(std::abs(box.height - expected.height) <= 3);
  };
  const Box lever_box{201, 45, 59, 29}, plate_box{130, 50, 20, 20};

  std::vector<Box> boxes = recognizer.unexplained(scene.get_view(), matches);
  REQUIRE(boxes.size() == 2);  // the lever's hole is not a separate object
  check_box(boxes[0], lever_box);
  check_box(boxes[1], plate_box);
  CHECK(recognizer.unexplained(scene.get_view(), {}).size() == 3);

  boxes = recognizer.unexplained(scene.get_view(), matches, {std::nullopt, 30});
  REQUIRE(boxes.size() == 1);
  check_box(boxes[0], lever_box);

  boxes = recognizer.unexplained(scene.get_view(), matches, {Box{105, 20, 75, 80}, std::nullopt});
  REQUIRE(boxes.size() == 1);
  check_box(boxes[0], plate_box);
}

}  // namespace
}  // namespace foveate
