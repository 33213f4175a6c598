#include <cmath>
#include <stdexcept>
#include <string>

#include "classic/flower_images.hpp"
#include "foveate/classic.hpp"
#include "support/simd_targets.hpp"

namespace foveate {
namespace {

TEST_CASE("ClassicRecognizer::recall returns label and pose with each kind of Center") {
  for_each_simd_target([] {
    ClassicRecognizer recognizer;
    for (const int petal_count : {3, 4, 5})
      recognizer.teach(std::to_string(petal_count), render_flower(petal_count).view(), FrameMiddle{});
    const Image centered = render_flower(4, 110, 1.5);
    const Image off_center = render_flower(4, 110, 1.5, {60, 180});
    for (const Recall& recall :
         {recognizer.recall(centered.view(), FrameMiddle{}), recognizer.recall(off_center.view(), Point{60, 180}),
          recognizer.recall(off_center.view())}) {
      CHECK(recall.label == "4");
      CHECK(std::abs(recall.angle - 110) < 2);
      CHECK(std::abs(recall.scale - 1.5) < 0.05);
      CHECK(recall.snr_db > 10);
      CHECK(recall.reconstruction.pixels == recall.lesson.reconstruct_image().pixels);
    }
  });
}

TEST_CASE("ClassicRecognizer::recall_objects recalls each object, and an unknown one has a higher residual") {
  ClassicRecognizer recognizer;
  for (const int petal_count : {3, 4}) recognizer.teach(std::to_string(petal_count), render_flower(petal_count).view());
  Image scene = render_flower(4, 110, 1.5, {60, 180});
  const Image unknown = render_flower(7, 0, 1, {130, 160});
  for (std::size_t i = 0; i < scene.pixels.size(); ++i) scene.pixels[i] += unknown.pixels[i];
  const std::vector<Recall> recalls = recognizer.recall_objects(scene.view());
  REQUIRE(recalls.size() == 2);
  CHECK(recalls[0].label == "4");
  CHECK(std::abs(recalls[0].angle - 110) < 2);
  CHECK(recalls[1].residual > 3 * recalls[0].residual);
  CHECK(recognizer.get_lesson_image(recalls[0].lesson.index).width == 256);
  CHECK_THROWS_AS(recognizer.get_lesson_image(2), std::invalid_argument);
}

TEST_CASE("a copy of a ClassicRecognizer is independent, and a failed teach leaves it unchanged") {
  ClassicRecognizer original;
  CHECK_THROWS_AS(original.recall(render_flower(3).view()), std::invalid_argument);
  original.teach("three", render_flower(3).view());
  ClassicRecognizer copy = original;
  copy.teach("five", render_flower(5).view());
  CHECK_THROWS_AS(copy.teach("empty", ImageView{}), std::invalid_argument);
  CHECK(original.lessons() == std::vector<std::string>{"three"});
  CHECK(copy.lessons() == std::vector<std::string>{"three", "five"});
}

}  // namespace
}  // namespace foveate
