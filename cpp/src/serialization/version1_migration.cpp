#include "serialization/version1_migration.hpp"

#include "serialization/stored_types.hpp"

namespace foveate {
namespace {

/// Release 0.1 ignored the alpha channel of a mask, so it is removed.
void remove_mask_alpha(OwnedImage& mask) {
  ImageView view = mask.get_view();
  if (!has_alpha(view)) return;
  --view.channels;
  mask = OwnedImage::from_view(view);
}

}  // namespace

StoredModel read_version1_model(ByteSource& source) {
  ArchiveReader<StoredValueValidator> reader(source);
  StoredModel model;
  if (const auto plane = reader.read_next<std::optional<StoredPlane>>())
    model.settings.plane = Plane(plane->matrix, plane->anchor, plane->pixels_per_unit);
  for (std::uint64_t lesson_count = read_lesson_count(source); lesson_count > 0; --lesson_count) {
    LessonSource& lesson = model.lessons.emplace_back();
    Limits limits;
    reader(lesson.label, lesson.stored_image, lesson.stored_mask, lesson.roi, lesson.origin, lesson.drawing);
    reader(limits.scale, limits.angle, limits.min_score, limits.polarity, limits.mirror);
    lesson.width = lesson.stored_image.width;
    lesson.height = lesson.stored_image.height;
    lesson.stored_box = {0, 0, lesson.width, lesson.height};
    lesson.is_channel_order_assumed = has_color(lesson.stored_image.get_view());
    if (lesson.is_channel_order_assumed) lesson.channel_order = ChannelOrder::Rgb;
    lesson.has_explicit_region = lesson.stored_mask || !contains_box(lesson.roi, lesson.stored_box);
    if (lesson.stored_mask) remove_mask_alpha(*lesson.stored_mask);
    check_lesson_source(lesson);
    check_limits(limits);
    Limits& label_limits = model.settings_by_label[lesson.label].limits;
    label_limits = merge_limits(limits, label_limits);
  }
  return model;
}

}  // namespace foveate
