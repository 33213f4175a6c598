// Teaches a bracket, then finds two instances of it in a camera frame. Exits with 0 if both poses are correct.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <exception>
#include <foveate/recognizer.hpp>
#include <iostream>
#include <vector>

namespace {

struct Pose {
  double x, y, angle, scale;
};

/// Returns whether the image point (x, y) lies on an L-shaped bracket with one hole, placed at `pose`.
bool is_inside_bracket(const Pose& pose, double x, double y) {
  const double radians = pose.angle * std::acos(-1.0) / 180;
  const double u = ((x - pose.x) * std::cos(radians) - (y - pose.y) * std::sin(radians)) / pose.scale;
  const double v = ((x - pose.x) * std::sin(radians) + (y - pose.y) * std::cos(radians)) / pose.scale;
  const bool is_inside_outline = std::abs(u) < 24 && std::abs(v) < 32 && (u < -4 || v > 14);
  return is_inside_outline && std::hypot(u + 14, v + 20) > 5;
}

/// Simulates a camera: renders bright brackets on a dark background, one byte per pixel, with 2 x 2 supersampling.
std::vector<std::uint8_t> render_brackets(int width, int height, const std::vector<Pose>& poses) {
  std::vector<std::uint8_t> pixels;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      int intensity = 40;
      for (const Pose& pose : poses) {
        for (const double dy : {-0.25, 0.25}) {
          for (const double dx : {-0.25, 0.25}) intensity += is_inside_bracket(pose, x + dx, y + dy) ? 45 : 0;
        }
      }
      pixels.push_back(static_cast<std::uint8_t>(intensity));
    }
  }
  return pixels;
}

bool has_pose(const foveate::Match& match, const Pose& pose) {
  return std::hypot(match.x - pose.x, match.y - pose.y) < 1 && std::abs(match.angle - pose.angle) < 1 &&
         std::abs(match.scale - pose.scale) < 0.03;
}

bool teach_and_find_brackets() {
  const std::vector<std::uint8_t> lesson = render_brackets(96, 96, {{48, 48, 0, 1}});
  foveate::TeachOptions teach_options;
  teach_options.origin = foveate::Point{48, 48};
  foveate::Recognizer recognizer;
  recognizer.teach("bracket", foveate::ImageView::of(lesson.data(), 96, 96), teach_options);

  const std::vector<Pose> expected_poses{{80, 90, 35, 1.0}, {220, 140, -120, 1.4}};
  const std::vector<std::uint8_t> frame = render_brackets(320, 240, expected_poses);
  foveate::FindOptions find_options;
  find_options.limits.scale = foveate::Range{0.8, 1.6};
  const std::vector<foveate::Match> matches =
      recognizer.find(foveate::ImageView::of(frame.data(), 320, 240), find_options);

  for (const foveate::Match& match : matches) {
    std::cout << match.label << " at (" << match.x << ", " << match.y << "), angle " << match.angle << ", scale "
              << match.scale << ", score " << match.score << '\n';
  }
  const auto was_found = [&](const Pose& pose) {
    return std::any_of(matches.begin(), matches.end(), [&](const auto& match) { return has_pose(match, pose); });
  };
  return matches.size() == expected_poses.size() &&
         std::all_of(expected_poses.begin(), expected_poses.end(), was_found);
}

}  // namespace

int main() {
  try {
    return teach_and_find_brackets() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
