// The workflow of a robot work cell, through the public C++ API only.
#include <doctest.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include "foveate/recognizer.hpp"

namespace {

using foveate::Point;

constexpr int kCameraWidth = 320, kCameraHeight = 240;

// The calibration points of a tilted camera.
const std::vector<Point> kCalibrationPixels{{40, 30}, {280, 30}, {320, 220}, {0, 220}};
const std::vector<Point> kCalibrationWorldPoints{{0, 0}, {160, 0}, {160, 120}, {0, 120}};

/// The world contains an L-shaped plate at (100, 50), with an optional hole at (90, 42), and a disk at (35, 80).
bool is_world_point_on_object(Point p, bool has_hole) {
  const double x = p.x - 100, y = p.y - 50;
  if (has_hole && std::hypot(x + 10, y + 8) < 2) return false;
  return (std::abs(x) < 20 && std::abs(y) < 15 && (x < -4 || y < -3)) || std::hypot(p.x - 35, p.y - 80) < 10;
}

std::vector<std::uint8_t> render_camera_image(const foveate::Plane& plane, bool has_hole) {
  std::vector<std::uint8_t> pixels;
  for (int y = 0; y < kCameraHeight; ++y) {
    for (int x = 0; x < kCameraWidth; ++x) {
      int intensity = 200;
      for (const double dy : {-0.375, -0.125, 0.125, 0.375}) {
        for (const double dx : {-0.375, -0.125, 0.125, 0.375})
          intensity -= is_world_point_on_object(plane.to_world({x + dx, y + dy}), has_hole) ? 10 : 0;
      }
      pixels.push_back(static_cast<std::uint8_t>(intensity));
    }
  }
  return pixels;
}

}  // namespace

TEST_CASE("teach_outline, find, compare, unexplained, explain and reconstruct work with a tilted camera") {
  const auto plane = foveate::Plane::from_points(kCalibrationPixels, kCalibrationWorldPoints, 2);
  foveate::Recognizer recognizer;
  recognizer.set_plane(plane);
  recognizer.teach_outline("angle",
                           {{{{-20, -15}, {20, -15}, {20, -3}, {-4, -3}, {-4, 15}, {-20, 15}}}, 2, Point{0, 0}});

  const std::vector<std::uint8_t> intact_pixels = render_camera_image(plane, false);
  const auto image = foveate::ImageView::of(intact_pixels.data(), kCameraWidth, kCameraHeight);
  const std::vector<foveate::Match> matches = recognizer.find(image);
  REQUIRE(matches.size() == 1);
  const foveate::WorldPose world = matches[0].world.value_or(foveate::WorldPose{});
  CHECK(std::hypot(world.x - 100, world.y - 50) < 0.1);
  CHECK(std::abs(world.angle) < 0.2);

  CHECK(recognizer.compare(image, matches[0]).defects.empty());
  const std::vector<std::uint8_t> defective_pixels = render_camera_image(plane, true);
  const auto defective_image = foveate::ImageView::of(defective_pixels.data(), kCameraWidth, kCameraHeight);
  const std::vector<foveate::Defect> defects = recognizer.compare(defective_image, matches[0]).defects;
  REQUIRE(defects.size() == 1);
  CHECK(defects[0].missing);
  CHECK(plane.to_world(defects[0].in_picture).x == doctest::Approx(90).epsilon(0.01));

  const std::vector<foveate::Box> unknown_objects = recognizer.unexplained(image, matches);
  REQUIRE(unknown_objects.size() == 1);
  CHECK(std::abs(unknown_objects[0].x + unknown_objects[0].width / 2.0 - plane.to_pixels({35, 80}).x) < 2);

  foveate::FindOptions options;
  options.limits.scale = {1.5, 2};
  const foveate::Explanation explanation = recognizer.explain(image, options);
  REQUIRE(!explanation.candidates.empty());
  CHECK(explanation.candidates[0].reason == "scale 1 is outside 1.5 to 2");

  // The lesson image outlives its lesson. Byte 1 is the alpha of the top left pixel.
  const foveate::TaughtPicture lesson_image = recognizer.reconstruct(matches[0]);
  recognizer.forget("angle");
  CHECK(static_cast<const std::uint8_t*>(lesson_image.view.data)[1] == 0);
}
