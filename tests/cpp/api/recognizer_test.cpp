#include "support/simd_targets.hpp"
#include "support/synthetic_shapes.hpp"

namespace foveate {
namespace {

void check_match(const std::vector<Match>& matches, const std::string& label, const Similarity& expected_pose,
                 int expected_symmetry = 1) {
  INFO(label);
  const auto match = std::find_if(matches.begin(), matches.end(), [&](const Match& m) { return m.label == label; });
  REQUIRE((match != matches.end()));
  CHECK(length(Point{match->x, match->y} - expected_pose.translation) < 0.15);
  CHECK(std::abs(match->angle - expected_pose.get_angle()) < 0.25);
  CHECK(std::abs(match->scale / expected_pose.get_scale() - 1) < 0.006);
  CHECK(match->mirrored == expected_pose.mirrored);
  CHECK(match->symmetry == expected_symmetry);
  CHECK(match->score > 0.9);
}

Recognizer make_three_shape_recognizer() {
  Recognizer recognizer(1);
  synthetic::teach_shape(recognizer, "hook", synthetic::kHook);
  synthetic::teach_shape(recognizer, "lever", synthetic::kLever);
  synthetic::teach_shape(recognizer, "plate", synthetic::kPlate);
  return recognizer;
}

struct ThreeShapeScene {
  Similarity hook_pose = synthetic::make_pose({61.3, 70.6}, 127, 1.3);
  Similarity lever_pose = synthetic::make_pose({170.8, 55.2}, -48, 0.9);
  Similarity plate_pose = synthetic::make_pose({250.4, 95.9}, 21, 0.7);
  synthetic::Scene image = synthetic::Scene{301, 143}
                               .add_shape(synthetic::kHook, hook_pose)
                               .add_shape(synthetic::kLever, lever_pose)
                               .add_shape(synthetic::kPlate, plate_pose);

  void check_matches(const std::vector<Match>& matches) const {
    CHECK(matches.size() == 3);
    check_match(matches, "hook", hook_pose);
    check_match(matches, "lever", lever_pose);
    check_match(matches, "plate", plate_pose, 4);
  }
};

TEST_CASE("find returns the ground-truth poses on every SIMD target") {
  const ThreeShapeScene scene;
  for_each_simd_target([&] { scene.check_matches(make_three_shape_recognizer().find(scene.image.get_view())); });
}

TEST_CASE("a model trained on one SIMD target works on every other") {
  const ThreeShapeScene scene;
  const std::string bytes = make_three_shape_recognizer().to_bytes();
  for_each_simd_target([&] { scene.check_matches(Recognizer::from_bytes(bytes).find(scene.image.get_view())); });
}

TEST_CASE("an inverted mirror image matches only with the polarity and mirror limits, on every SIMD target") {
  Similarity pose = synthetic::make_pose({60.2, 58.7}, -100, 1.2);
  pose.mirrored = true;
  synthetic::Scene scene = synthetic::Scene{120, 120}.add_shape(synthetic::kLever, pose);
  for (std::uint8_t& pixel : scene.pixels) pixel = 255 - pixel;
  for_each_simd_target([&] {
    const Recognizer recognizer = make_three_shape_recognizer();
    CHECK_FALSE(recognizer.recognize(scene.get_view()).has_value());
    for (const Polarity polarity : {Polarity::Either, Polarity::Ignore}) {
      FindOptions options;
      options.limits.polarity = polarity;
      options.limits.mirror = true;
      check_match(recognizer.find(scene.get_view(), options), "lever", pose);
    }
  });
}

// Under AddressSanitizer, this also detects out-of-bounds reads.
TEST_CASE("find returns no matches for images of 1 to 40 pixels per side") {
  const Recognizer recognizer = make_three_shape_recognizer();
  for_each_simd_target([&] {
    for (const int width : {1, 2, 4, 5, 15, 17, 33}) {
      for (const int height : {1, 4, 7, 40}) {
        synthetic::Scene scene{width, height};
        scene.pixels.back() = 255;
        CHECK(recognizer.find(scene.get_view()).empty());
      }
    }
  });
}

TEST_CASE("invalid input and a timeout throw and leave the recognizer unchanged") {
  Recognizer recognizer = make_three_shape_recognizer();
  const synthetic::Scene uniform{50, 50};
  CHECK_THROWS_AS(recognizer.teach("uniform", uniform.get_view()), std::invalid_argument);
  CHECK_THROWS_AS(recognizer.teach("empty", ImageView{}), std::invalid_argument);
  CHECK_THROWS_AS(recognizer.forget("unknown"), std::invalid_argument);
  CHECK_THROWS_AS(Recognizer().find(uniform.get_view()), std::invalid_argument);
  const ThreeShapeScene scene;
  FindOptions options;
  options.timeout = 0;
  CHECK_THROWS_AS(recognizer.find(scene.image.get_view(), options), TimeoutError);
  scene.check_matches(recognizer.find(scene.image.get_view()));
}

TEST_CASE("forget_repeats removes only the views that are identical to an earlier view of their label") {
  Recognizer recognizer(1);
  for (const double scale : {1.0, 1.0, 0.8}) synthetic::teach_shape(recognizer, "hook", synthetic::kHook, scale);
  synthetic::teach_shape(recognizer, "spare", synthetic::kHook);
  CHECK(recognizer.forget_repeats() == 1);
  const std::vector<LessonInfo> lessons = recognizer.lessons();
  REQUIRE(lessons.size() == 3);
  CHECK(lessons[1].view == 1);
  CHECK(lessons[1].width == 64);
  CHECK(lessons[2].label == "spare");
  CHECK(recognizer.forget_repeats() == 0);
}

}  // namespace
}  // namespace foveate
