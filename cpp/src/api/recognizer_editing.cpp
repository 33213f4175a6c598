// The Recognizer methods that change or remove lessons.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "api/recognizer_state.hpp"
#include "image/pixel_conversion.hpp"
#include "model/default_origin.hpp"
#include "serialization/model_file.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

/// Retrains each lesson whose entry satisfies `is_selected`, after `edit` has changed a copy of its source. If any of
/// them throws, `registry` is unchanged.
template <class Predicate, class Editor>
void edit_lessons(LessonRegistry& registry, const Predicate& is_selected, const Editor& edit) {
  if (std::none_of(registry.get_entries().begin(), registry.get_entries().end(), is_selected)) return;
  std::vector<LessonEntry> entries = registry.get_entries();
  for (LessonEntry& entry : entries) {
    if (!is_selected(entry)) continue;
    LessonSource lesson = entry.model->source;
    edit(lesson);
    check_lesson_source(lesson);
    const auto model = std::make_shared<LessonModel>(std::move(lesson));
    if (!model->source.origin) model->source.origin = compute_default_origin(*model);
    entry.model = model;
  }
  registry.set_entries(std::move(entries));
}

}  // namespace

void Recognizer::forget(const std::string& label) {
  state_->call_locked([&](LessonRegistry& registry) { registry.remove_label(label); });
}

void Recognizer::forget(const std::string& label, int view) {
  state_->call_locked([&](LessonRegistry& registry) {
    std::vector<LessonEntry> entries = registry.get_entries();
    entries.erase(entries.begin() + (&registry.get_entry(label, view) - registry.get_entries().data()));
    registry.set_entries(std::move(entries));
  });
}

int Recognizer::forget_repeats() {
  return state_->call_locked([](LessonRegistry& registry) {
    std::vector<LessonEntry> deduplicated;
    std::unordered_map<int, std::vector<const LessonSource*>> views_by_label_id;
    for (const LessonEntry& entry : registry.get_entries()) {
      std::vector<const LessonSource*>& views = views_by_label_id[entry.label_id];
      const auto is_identical = [&](const LessonSource* view) { return are_lessons_equal(*view, entry.model->source); };
      if (std::any_of(views.begin(), views.end(), is_identical)) continue;
      views.push_back(&entry.model->source);
      deduplicated.push_back(entry);
    }
    const auto removed_count = static_cast<int>(registry.get_entries().size() - deduplicated.size());
    if (removed_count > 0) registry.set_entries(std::move(deduplicated));
    return removed_count;
  });
}

Limits Recognizer::label_limits(const std::string& label) const {
  return state_->call_locked([&](const LessonRegistry& registry) { return registry.get_label_settings(label).limits; });
}

void Recognizer::update_label(const std::string& label, const Limits& limits) {
  check_limits(limits);
  state_->call_locked([&](LessonRegistry& registry) {
    LabelSettings settings = registry.get_label_settings(label);
    settings.limits = limits;
    for (const int lesson_index : registry.get_lesson_indices(label))
      apply_default_polarity(*registry.get_entries()[lesson_index].model, settings.limits);
    registry.set_label_settings(label, settings);
  });
}

void Recognizer::rename_label(const std::string& label, const std::string& new_label) {
  state_->call_locked([&](LessonRegistry& registry) {
    const int label_id = registry.get_entry(label, 0).label_id;
    require(new_label == label || !registry.contains_label(new_label), "label '", new_label,
            "' already exists; choose another name, or forget that label first");
    edit_lessons(
        registry, [&](const LessonEntry& entry) { return entry.label_id == label_id; },
        [&](LessonSource& lesson) { lesson.label = new_label; });
  });
}

LessonSettings Recognizer::lesson_settings(const std::string& label, int view) const {
  const LessonModelPointer model = state_->get_model(label, view);
  const LessonSource& lesson = model->source;
  return {lesson.origin, lesson.reference_angle, lesson.symmetry, lesson.orientation_roi, lesson.object_height};
}

void Recognizer::update_lesson(const std::string& label, int view, const LessonSettings& settings) {
  state_->call_locked([&](LessonRegistry& registry) {
    const LessonModelPointer model = registry.get_entry(label, view).model;
    edit_lessons(
        registry, [&](const LessonEntry& entry) { return entry.model == model; },
        [&](LessonSource& lesson) {
          lesson.origin = settings.origin;
          lesson.reference_angle = settings.reference_angle;
          lesson.symmetry = settings.symmetry;
          lesson.orientation_roi = settings.orientation_roi;
          lesson.object_height = settings.height;
        });
  });
}

std::optional<ChannelOrder> Recognizer::channel_order() const { return state_->get_settings().channel_order; }

void Recognizer::set_channel_order(std::optional<ChannelOrder> order) {
  require(!order || *order <= ChannelOrder::Bgr, "channel_order has the value ",
          static_cast<int>(order.value_or(ChannelOrder::Rgb)), "; pass ChannelOrder::Rgb or ChannelOrder::Bgr");
  state_->call_locked([&](LessonRegistry& registry) {
    const auto is_undeclared = [](const LessonEntry& entry) {
      return has_color(entry.model->source.stored_image.get_view()) && !entry.model->source.channel_order;
    };
    if (order) edit_lessons(registry, is_undeclared, [&](LessonSource& lesson) { lesson.channel_order = order; });
    registry.settings.channel_order = order;
  });
}

}  // namespace foveate
