#include "model/lesson_patch.hpp"

#include "image/alpha_compositing.hpp"
#include "image/chroma_edges.hpp"
#include "image/hot_pixels.hpp"
#include "kernels/separable_filter.hpp"
#include "model/rotation_center.hpp"
#include "shape/rotational_average.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

// A lesson is trained on a chroma channel if more than this fraction of its edges is visible only in chroma.
constexpr float kChromaLessonEdgeFraction = 0.5F;

}  // namespace

SanitizedImage sanitize_lesson_image(const LessonSource& lesson) {
  const ImageView image = lesson.get_pixels(lesson.roi);
  return {image, lesson.get_mask(lesson.roi), get_image_box(image)};
}

ObjectPatch extract_object_patch(const LessonSource& lesson) {
  const SanitizedImage sanitized = sanitize_lesson_image(lesson);
  const ImageView& image = sanitized.get_view();
  LessonChannels channels{{}, {}, read_alpha(image, "image"), lesson.drawing.has_value()};
  if (const ConstImageSpan valid_mask = sanitized.get_valid_mask(); valid_mask.data != nullptr) {
    require(kernels::compute_value_range(valid_mask).high > 0,
            "mask is zero everywhere in the taught region; set it to a nonzero value on the valid pixels");
    channels.valid_mask = copy_image(valid_mask);
  }
  const std::optional<ChromaEdges> chroma_edges =
      channels.alpha.data == nullptr ? find_chroma_edges(image, sanitized.get_normalization()) : std::nullopt;
  const bool is_chroma_channel = chroma_edges && chroma_edges->edge_fraction > kChromaLessonEdgeFraction;
  channels.intensity =
      read_intensity(image, sanitized.get_normalization(), is_chroma_channel ? chroma_edges->weights : kLumaWeights);
  remove_hot_pixels(channels.intensity);

  ObjectPatch patch = extract_object_patch(channels);
  if (const int order = lesson.symmetry.value_or(1); order != 1) {
    const Point center = patch.center + estimate_rotation_center(patch, build_shape_model(patch), order);
    patch = extract_object_patch(average_over_rotations(channels, center, patch.radius, order));
    patch.declared_rotation_center = center - patch.center;
  }
  patch.declared_symmetry = lesson.symmetry;
  patch.center = patch.center + get_top_left(lesson.roi);
  patch.is_chroma_channel = is_chroma_channel;
  if (lesson.orientation_roi) {
    const Bounds bounds = to_bounds(*lesson.orientation_roi);
    patch.orientation_bounds = {bounds.low - patch.center, bounds.high - patch.center};
  }
  return patch;
}

}  // namespace foveate
