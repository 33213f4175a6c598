#include <doctest.h>

#include <thread>

#include "foveate/match_order.hpp"
#include "support/synthetic_shapes.hpp"

namespace foveate {
namespace {

/// The lever, whose hole of diameter 12 lies at (24.5, 39.5) in its lesson, at 1.5 times the taught size.
struct GaugedLever {
  GaugedLever() {
    synthetic::teach_shape(recognizer, "lever", synthetic::kLever);
    recognizer.add_check("lever", "hole", CircleGauge{{24.5, 39.5}, 12, {17.9, 18.1}});
    recognizer.add_check("lever", "arm", CaliperGauge{{50, 28}, {50, 51}, {std::nullopt, 14}});
    recognizer.add_check("lever", "surface", DefectCheck{});
    scene.add_shape(synthetic::kLever, synthetic::make_pose({70.2, 60.7}, 25, 1.5));
    match = recognizer.find(scene.get_view()).at(0);
  }

  Recognizer recognizer{1};
  synthetic::Scene scene{140, 120};
  Match match;
};

TEST_CASE_FIXTURE(GaugedLever, "inspect_match applies the saved checks in pixels of the searched image") {
  const InspectionResult result = Recognizer::from_bytes(recognizer.to_bytes()).inspect_match(scene.get_view(), match);
  REQUIRE(result.checks.size() == 3);
  CHECK(std::abs(result.checks[0].value - 18) < 0.05);
  CHECK(std::abs(result.checks[1].value - 15) < 0.05);
  CHECK(std::array{result.checks[0].passed, result.checks[1].passed, result.checks[2].passed, result.passed} ==
        std::array{true, false, true, false});
}

TEST_CASE_FIXTURE(GaugedLever, "the contour, the clearance and the variation may be used from several threads") {
  const std::vector<Polygon> finger{{{45, 50}, {60, 50}, {60, 58}, {45, 58}}};
  std::array<double, 3> clearances{};
  std::array<std::size_t, 3> vertex_counts{};
  std::vector<std::thread> threads;
  threads.reserve(clearances.size());
  for (std::size_t i = 0; i < clearances.size(); ++i) {
    threads.emplace_back([&, i] {
      vertex_counts[i] = recognizer.contour(match).size();
      recognizer.teach_variation("lever", {scene.get_view()});
      clearances[i] = recognizer.measure_clearance(scene.get_view(), match, finger);
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(clearances == std::array{1.0, 1.0, 1.0});
  CHECK(vertex_counts[0] > 10);
  CHECK(vertex_counts[0] == vertex_counts[2]);
}

TEST_CASE("sort_matches reorders in place") {
  std::vector<Match> matches(3);
  matches[0].occlusion = 0.3;
  matches[2].occlusion = 0.1;
  sort_matches(matches, MatchOrder::Occlusion);
  CHECK(std::array{matches[0].occlusion, matches[1].occlusion, matches[2].occlusion} == std::array{0.0, 0.1, 0.3});
}

}  // namespace
}  // namespace foveate
