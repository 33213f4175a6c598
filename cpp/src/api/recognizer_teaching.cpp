// The Recognizer methods that add lessons.
#include <algorithm>
#include <utility>

#include "api/recognizer_state.hpp"
#include "model/default_origin.hpp"
#include "search/duplicate_detection.hpp"
#include "search/label_frame.hpp"

namespace foveate {
namespace {

std::vector<LessonModelPointer> list_views(const LessonRegistry& registry, const std::string& label) {
  std::vector<LessonModelPointer> views;
  if (!registry.contains_label(label)) return views;
  for (const int lesson_index : registry.get_lesson_indices(label))
    views.push_back(registry.get_entries()[lesson_index].model);
  return views;
}

/// Returns the index of the first of `views` for whose source `predicate` is true.
template <class Predicate>
std::optional<int> find_view(const std::vector<LessonModelPointer>& views, const Predicate& predicate) {
  const auto found =
      std::find_if(views.begin(), views.end(), [&](const auto& view) { return predicate(view->source); });
  return found == views.end() ? std::nullopt : std::optional{static_cast<int>(found - views.begin())};
}

std::optional<int> find_identical_view(const std::vector<LessonModelPointer>& views, const LessonSource& lesson) {
  return find_view(views, [&](const LessonSource& view) { return have_equal_pixels(view, lesson); });
}

std::optional<int> find_replaced_view(const std::vector<LessonModelPointer>& views, const LessonSource& lesson) {
  if (lesson.view_name.empty()) return std::nullopt;
  const auto named_index =
      find_view(views, [&](const LessonSource& view) { return view.view_name == lesson.view_name; });
  return named_index ? named_index : find_identical_view(views, lesson);
}

/// Trains `lesson`, with each setting that `options` leaves unset taken from the view that shows the same object.
LessonModelPointer train_view(LessonSource lesson, const TeachOptions& options,
                              const std::vector<LessonModelPointer>& earlier_views) {
  std::optional<LabelFrame> frame;
  if (const std::optional<int> index = find_identical_view(earlier_views, lesson)) {
    const LessonSource& identical = earlier_views[*index]->source;
    if (!lesson.origin) lesson.origin = identical.origin;
    frame = {{}, identical.reference_angle, identical.object_height};
    if (!lesson.symmetry) lesson.symmetry = identical.symmetry;
    if (!lesson.orientation_roi) lesson.orientation_roi = identical.orientation_roi;
  }
  const auto model = std::make_shared<LessonModel>(std::move(lesson));
  LessonSource& source = model->source;
  if (!frame && !earlier_views.empty()) frame = find_label_frame(earlier_views, *model);
  if (!source.origin) source.origin = frame ? frame->origin : compute_default_origin(*model);
  if (frame && !options.reference_angle) source.reference_angle = frame->reference_angle;
  if (frame && options.height == 0) source.object_height = frame->object_height;
  return model;
}

}  // namespace

TeachReport Recognizer::State::teach_lesson(LessonSource source, const TeachOptions& options) {
  check_limits(options.limits);
  const std::string label = source.label;
  const LessonModelPointer model =
      train_view(std::move(source), options,
                 call_locked([&](const LessonRegistry& lessons) { return list_views(lessons, label); }));
  TeachReport report;
  report.indistinguishable_from = find_duplicate_labels(
      call_locked([&](const LessonRegistry& lessons) { return lessons.find_possible_duplicates(*model); }), model);
  call_locked([&](LessonRegistry& lessons) {
    const std::optional<int> replaced_view = find_replaced_view(list_views(lessons, label), model->source);
    report.is_replacement = replaced_view.has_value();
    report.view = lessons.add_lesson(model, options.limits, replaced_view);
  });
  return report;
}

TeachReport Recognizer::teach(const std::string& label, const ImageView& image, const TeachOptions& options) {
  return state_->teach_lesson(make_lesson_source(label, state_->apply_channel_order(image), options), options);
}

TeachReport Recognizer::teach(const std::string& label, const Drawing& drawing, const TeachOptions& options) {
  return state_->teach_lesson(make_lesson_source(label, drawing, options), options);
}

TeachReport Recognizer::teach_outline(const std::string& label, const Drawing& drawing, const Limits& limits) {
  TeachOptions options;
  options.limits = limits;
  return teach(label, drawing, options);
}

}  // namespace foveate
