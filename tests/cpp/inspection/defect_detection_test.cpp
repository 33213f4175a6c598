#include <doctest.h>

#include <stdexcept>

#include "support/synthetic_shapes.hpp"

namespace foveate {
namespace {

/// The square plate, taught in 80 x 80 pixels and found in a scene at (60.5, 50.5) without rotation.
struct InspectedPlate {
  InspectedPlate() {
    synthetic::teach_shape(recognizer, "plate", synthetic::kPlate);
    scene.add_shape(synthetic::kPlate, synthetic::make_pose({60.5, 50.5}));
    match = recognizer.find(scene.get_view()).at(0);
  }

  void fill_box(const Box& box, std::uint8_t intensity) {
    for (int y = box.y; y < box.y + box.height; ++y)
      std::fill_n(&scene.pixels[static_cast<std::size_t>(y) * scene.width + box.x], box.width, intensity);
  }

  Recognizer recognizer{1};
  synthetic::Scene scene{120, 100};
  Match match;
};

TEST_CASE_FIXTURE(InspectedPlate, "compare reports a hole as missing and a burr as extra, by descending area") {
  CHECK(recognizer.compare(scene.get_view(), match).defects.empty());
  fill_box({50, 40, 8, 8}, 40);
  fill_box({81, 55, 3, 6}, 205);
  const std::vector<Defect> defects = recognizer.compare(scene.get_view(), match).defects;
  REQUIRE(defects.size() == 2);
  CHECK(defects[0].missing);
  CHECK(length(defects[0].in_picture - Point{53.5, 43.5}) < 0.5);
  CHECK(length(defects[0].centre - Point{32.5, 32.5}) < 0.5);
  CHECK(defects[0].area == doctest::Approx(64).epsilon(0.25));
  CHECK_FALSE(defects[1].missing);
  CHECK(length(defects[1].in_picture - Point{82, 57.5}) < 1);
}

TEST_CASE_FIXTURE(InspectedPlate, "compare ignores a change of gain and offset") {
  for (std::uint8_t& pixel : scene.pixels) pixel = 100 + pixel / 2;
  CHECK(recognizer.compare(scene.get_view(), match).defects.empty());
}

TEST_CASE_FIXTURE(InspectedPlate, "compare throws for invalid options and for a match outside the image") {
  CHECK_THROWS_WITH_AS(recognizer.compare(scene.get_view(), match, {0, 0.6}), doctest::Contains("threshold is 0"),
                       std::invalid_argument);
  CHECK_THROWS_WITH_AS(recognizer.compare(scene.get_view(), match, {0.25, -1}), doctest::Contains("tolerance is -1"),
                       std::invalid_argument);
  CHECK_THROWS_WITH_AS(recognizer.compare(synthetic::Scene{20, 10}.get_view(), match),
                       doctest::Contains("outside the image of 20 x 10"), std::invalid_argument);
}

}  // namespace
}  // namespace foveate
