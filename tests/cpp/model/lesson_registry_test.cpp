#include "model/lesson_registry.hpp"

#include <doctest.h>

#include "support/synthetic_shapes.hpp"

namespace foveate {
namespace {

std::shared_ptr<LessonModel> train_small_plate(const std::string& label) {
  const auto scene = synthetic::Scene{12, 12}.add_shape(synthetic::kPlate, synthetic::make_pose({5.5, 5.5}, 0, 0.2));
  return std::make_shared<LessonModel>(make_lesson_source(label, scene.get_view(), {}));
}

TEST_CASE("LessonRegistry numbers the views of a label and applies the label's limits to all of them") {
  LessonRegistry registry;
  Limits mirror_limits;
  mirror_limits.mirror = true;
  CHECK(registry.add_lesson(train_small_plate("a"), {}) == 0);
  CHECK(registry.add_lesson(train_small_plate("b"), {}) == 0);
  CHECK(registry.add_lesson(train_small_plate("a"), mirror_limits) == 1);
  CHECK(registry.get_label_settings("a").limits.mirror == true);
  CHECK_FALSE(registry.get_label_settings("b").limits.mirror.has_value());
  CHECK_THROWS_WITH_AS(registry.get_entry("b", 1), doctest::Contains("no view 1"), std::invalid_argument);
}

TEST_CASE("LessonRegistry::remove_label does not modify an existing snapshot") {
  LessonRegistry registry;
  for (const char* label : {"a", "b", "a"}) registry.add_lesson(train_small_plate(label), {});
  const auto snapshot = registry.get_snapshot();
  CHECK(registry.get_snapshot() == snapshot);
  registry.remove_label("a");
  CHECK(snapshot->get_entries().size() == 3);
  CHECK(snapshot->contains_label("a"));
  CHECK(registry.get_snapshot()->get_entries().size() == 1);
  CHECK_FALSE(registry.get_snapshot()->contains_label("a"));
  CHECK_THROWS_WITH_AS(registry.remove_label("a"), doctest::Contains("'a'"), std::invalid_argument);
}

TEST_CASE("LessonRegistry accepts kMaxLessonCount lessons and rejects one more") {
  const auto model = train_small_plate("plate");
  // With a single edge point, add_lesson is fast enough to call a million times.
  model->shape.templates_by_scale.resize(1);
  model->shape.templates_by_scale[0] = model->shape.templates_by_scale[0].select_points({0});
  LessonRegistry registry;
  while (registry.get_entries().size() < kMaxLessonCount) registry.add_lesson(model, {});
  CHECK_THROWS_WITH_AS(registry.add_lesson(model, {}), doctest::Contains("limit"), std::invalid_argument);
  CHECK(registry.get_entries().size() == kMaxLessonCount);
}

}  // namespace
}  // namespace foveate
