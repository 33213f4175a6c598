#include "serialization/model_records.hpp"

#include "model/check_validation.hpp"
#include "model/lesson_registry.hpp"
#include "serialization/stored_checks.hpp"
#include "serialization/stored_types.hpp"
#include "serialization/tagged_records.hpp"

namespace foveate {
namespace {

/// RecognizerSettings in types that can be deserialized member by member.
struct StoredSettings {
  std::optional<StoredPlane> plane;
  std::optional<StoredLens> lens;
  std::optional<ImageSize> image_size;
  std::vector<Point> pixel_points, world_points;
  std::optional<ChannelOrder> channel_order;
};

StoredSettings to_stored_settings(const RecognizerSettings& settings) {
  StoredSettings stored;
  if (const auto& plane = settings.plane) {
    stored.plane = {plane->matrix(), plane->anchor(), plane->pixels_per_unit()};
    if (const auto& lens = plane->lens()) stored.lens = {lens->camera_matrix(), lens->distortion(), lens->model()};
    stored.image_size = plane->image_size();
    stored.pixel_points = plane->pixel_points();
    stored.world_points = plane->world_points();
  }
  stored.channel_order = settings.channel_order;
  return stored;
}

RecognizerSettings from_stored_settings(const StoredSettings& stored) {
  RecognizerSettings settings;
  if (const auto& plane = stored.plane) {
    std::optional<Lens> lens;
    if (stored.lens) lens.emplace(stored.lens->camera_matrix, stored.lens->distortion, stored.lens->model);
    settings.plane = Plane(plane->matrix, plane->anchor, plane->pixels_per_unit, lens, stored.image_size,
                           stored.pixel_points, stored.world_points);
  }
  settings.channel_order = stored.channel_order;
  return settings;
}

// The schemas. The type and the meaning of a released tag never change. docs/model-file.md lists every tag.

template <class Settings>
auto make_recognizer_schema(Settings& settings) {
  return [&settings](const auto& visit) {
    visit("plane", settings.plane);
    visit("lens", settings.lens);
    visit("image_size", settings.image_size);
    visit("pixel_points", settings.pixel_points);
    visit("world_points", settings.world_points);
    visit("channel_order", settings.channel_order);
  };
}

template <class Settings>
auto make_label_schema(Settings& settings) {
  return [&settings](const auto& visit) {
    visit("scale", settings.limits.scale);
    visit("angle", settings.limits.angle);
    visit("angle_period", settings.limits.angle_period);
    visit("min_score", settings.limits.min_score);
    visit("min_coverage", settings.limits.min_coverage);
    visit("max_clutter", settings.limits.max_clutter);
    visit("min_correlation", settings.limits.min_correlation);
    visit("polarity", settings.limits.polarity);
    visit("mirror", settings.limits.mirror);
    visit("checks", settings.checks);
    visit("variations", settings.variations);
  };
}

template <class Lesson>
auto make_lesson_schema(Lesson& lesson) {
  return [&lesson](const auto& visit) {
    visit("mask", lesson.stored_mask);
    visit("explicit_region", lesson.has_explicit_region);
    visit("origin", lesson.origin);
    visit("reference_angle", lesson.reference_angle);
    visit("symmetry", lesson.symmetry);
    visit("orientation_roi", lesson.orientation_roi);
    visit("height", lesson.object_height);
    visit("view_name", lesson.view_name);
    visit("channel_order", lesson.channel_order);
    visit("is_channel_order_assumed", lesson.is_channel_order_assumed);
    visit("drawing", lesson.drawing);
  };
}

template <class Lesson, class Archive>
void visit_required_fields(Lesson& lesson, Archive& archive) {
  archive(lesson.label, lesson.width, lesson.height, lesson.roi, lesson.stored_box, lesson.stored_image);
}

LessonSource read_lesson(ByteSource& source) {
  LessonSource lesson;
  ArchiveReader<StoredValueValidator> reader(source);
  visit_required_fields(lesson, reader);
  read_records<StoredValueValidator>(source, make_lesson_schema(lesson));
  check_lesson_source(lesson);
  require(lesson.origin.has_value(), "a lesson of '", lesson.label, "' has no origin");
  return lesson;
}

}  // namespace

void write_lesson(const LessonSource& lesson, ArchiveWriter& writer) {
  visit_required_fields(lesson, writer);
  write_records(writer, make_lesson_schema(lesson));
}

void write_stored_model(const RecognizerSettings& settings, const LessonSnapshot& lessons, ArchiveWriter& writer) {
  const StoredSettings stored_settings = to_stored_settings(settings);
  write_records(writer, make_recognizer_schema(stored_settings));
  writer(std::uint64_t{lessons.get_entries().size()});
  for (const LessonEntry& entry : lessons.get_entries()) {
    write_lesson(entry.model->source, writer);
    if (entry.view_index == 0) write_records(writer, make_label_schema(entry.label_settings));
  }
}

StoredModel read_stored_model(ByteSource& source) {
  StoredSettings stored_settings;
  read_records<StoredValueValidator>(source, make_recognizer_schema(stored_settings));
  StoredModel model{from_stored_settings(stored_settings), {}, {}};
  for (std::uint64_t lesson_count = read_lesson_count(source); lesson_count > 0; --lesson_count) {
    const LessonSource& lesson = model.lessons.emplace_back(read_lesson(source));
    const auto [entry, is_first_view] = model.settings_by_label.try_emplace(lesson.label);
    if (!is_first_view) continue;
    LabelSettings& label_settings = entry->second;
    read_records<StoredValueValidator>(source, make_label_schema(label_settings));
    check_limits(label_settings.limits);
    check_inspection_settings(label_settings);
  }
  return model;
}

std::uint64_t read_lesson_count(ByteSource& source) {
  const auto lesson_count = ArchiveReader<StoredValueValidator>(source).read_next<std::uint64_t>();
  require(lesson_count <= kMaxLessonCount, "it declares ", lesson_count, " lessons, and the limit is ",
          kMaxLessonCount);
  return lesson_count;
}

}  // namespace foveate
