#include <doctest.h>

#include <stdexcept>
#include <vector>

#include "foveate/recognizer.hpp"
#include "support/synthetic_shapes.hpp"

namespace foveate {
namespace {

/// Returns interleaved pixels with an opaque alpha channel, in which only channel `index` shows the hook brightly.
std::vector<std::uint8_t> render_colored_hook(int index) {
  std::vector<std::uint8_t> pixels;
  const auto scene = synthetic::Scene{80, 80}.add_shape(synthetic::kHook, synthetic::make_pose({40, 40}, 0));
  for (const std::uint8_t gray : scene.pixels) {
    for (int c = 0; c < 3; ++c) pixels.push_back(c == index ? gray : 30 + gray / 4);
    pixels.push_back(255);
  }
  return pixels;
}

TEST_CASE("an image's channel order overrides the recognizer's, and one of them is needed if labels depend on it") {
  const std::vector<std::uint8_t> first_channel = render_colored_hook(0), last_channel = render_colored_hook(2);
  const auto make_view = [](const std::vector<std::uint8_t>& pixels, std::optional<ChannelOrder> order) {
    ImageView view = ImageView::of(pixels.data(), 80, 80, 4);
    view.channel_order = order;
    return view;
  };
  Recognizer recognizer(1);
  const auto recognize_label = [&](std::optional<ChannelOrder> order) {
    return recognizer.recognize(make_view(first_channel, order)).value_or(Match{}).label;
  };
  recognizer.teach("red", make_view(first_channel, ChannelOrder::Rgb));
  recognizer.teach("blue", make_view(last_channel, ChannelOrder::Rgb));
  CHECK_THROWS_WITH_AS(recognize_label(std::nullopt), doctest::Contains("channel_order"), std::invalid_argument);
  CHECK(recognize_label(ChannelOrder::Bgr) == "blue");
  recognizer.set_channel_order(ChannelOrder::Bgr);
  CHECK(recognize_label(std::nullopt) == "blue");
  CHECK(recognize_label(ChannelOrder::Rgb) == "red");
}

TEST_CASE("editing a recognizer does not change its copy") {
  Recognizer original(1);
  synthetic::teach_shape(original, "hook", synthetic::kHook);
  Recognizer edited = original;
  LessonSettings settings = edited.lesson_settings("hook", 0);
  settings.reference_angle = 30;
  edited.update_lesson("hook", 0, settings);
  edited.rename_label("hook", "arm");
  CHECK(edited.lessons().at(0).reference_angle == 30);
  CHECK(edited.lessons().at(0).origin.x == original.lessons().at(0).origin.x);
  CHECK(original.lesson_settings("hook", 0).reference_angle == 0);
}

TEST_CASE("forget_repeats removes only the views that equal an earlier one") {
  Recognizer recognizer(1);
  for (const auto shape : {synthetic::kHook, synthetic::kLever, synthetic::kHook})
    synthetic::teach_shape(recognizer, "part", shape);
  CHECK(recognizer.forget_repeats() == 1);
  CHECK(recognizer.lessons().size() == 2);
}

}  // namespace
}  // namespace foveate
