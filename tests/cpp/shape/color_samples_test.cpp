#include "shape/color_samples.hpp"

#include <doctest.h>

#include <array>

#include "model/lesson_model.hpp"
#include "support/synthetic_shapes.hpp"

namespace foveate {
namespace {

using namespace synthetic;
using Rgb = std::array<double, 3>;

/// Returns 80 x 80 interleaved RGB pixels: kHook at `pose` in `color`, on a gray background of intensity 40.
std::vector<std::uint8_t> render_colored_hook(const Rgb& color, const Similarity& pose) {
  Scene scene{80, 80};
  scene.add_shape(kHook, pose);
  std::vector<std::uint8_t> pixels;
  for (const std::uint8_t intensity : scene.pixels) {
    for (const double channel : color)
      pixels.push_back(static_cast<std::uint8_t>(std::lround(40 + (channel - 40) * (intensity - 40) / 165)));
  }
  return pixels;
}

TEST_CASE("compute_color_distance is about 0 for the same hue, 1 for gray and 2 for the opposite hue") {
  const Similarity lesson_pose = make_pose({39.5, 39.5}), image_pose = make_pose({41, 38}, 70);
  const std::vector<std::uint8_t> lesson = render_colored_hook({240, 100, 100}, lesson_pose);
  const LessonModel model(make_lesson_source("hook", ImageView::of(lesson.data(), 80, 80, 3), {}));
  REQUIRE_FALSE(model.color_samples.empty());
  const auto compute_distance_to = [&](const Rgb& color) {
    const std::vector<std::uint8_t> pixels = render_colored_hook(color, image_pose);
    return compute_color_distance(model.color_samples, ImageView::of(pixels.data(), 80, 80, 3),
                                  image_pose * lesson_pose.inverse() * Similarity::from_scale(1, model.shape.center))
        .direct;
  };
  // Chroma is normalized to a length of c / (c + 0.15 c) = 0.87 when it exceeds the intensity range.
  CHECK(compute_distance_to({240, 100, 100}) < 0.02);
  CHECK(compute_distance_to({140, 70, 70}) < 0.02);  // half the gain
  CHECK(std::abs(compute_distance_to({150, 150, 150}) - 0.87) < 0.03);
  CHECK(std::abs(compute_distance_to({40, 180, 180}) - 2 * 0.87) < 0.06);
}

}  // namespace
}  // namespace foveate
