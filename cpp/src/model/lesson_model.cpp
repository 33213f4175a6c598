#include "model/lesson_model.hpp"

#include <algorithm>
#include <utility>

#include "image/pixel_conversion.hpp"
#include "model/contour_tracing.hpp"
#include "model/descriptor_training.hpp"
#include "model/occlusion_template.hpp"
#include "model/symmetry_detection.hpp"

namespace foveate {

namespace {

/// Returns the fraction of the edges of `shape`, by weight, whose filters and profiles extend beyond `roi`.
double compute_truncated_edge_fraction(const ShapeModel& shape, const Box& roi) {
  const EdgeTemplate& edges = shape.templates_by_scale.front();
  const Bounds frame = to_bounds(roi);
  double truncated_weight = 0, total_weight = 0;
  for (int i = 0; i < edges.point_count; ++i) {
    const Point p = shape.center + edges.get_position(i);
    const double distance = std::min({p.x - frame.low.x, p.y - frame.low.y, frame.high.x - p.x, frame.high.y - p.y});
    truncated_weight += distance < kernels::kProfileRadius * edges.sample_spacing ? edges.get_weight(i) : 0;
    total_weight += edges.get_weight(i);
  }
  return truncated_weight / total_weight;
}

constexpr double kMaxTruncatedEdgeFraction = 0.2;

}  // namespace

LessonModel::LessonModel(LessonSource lesson) : source(std::move(lesson)) {
  const ObjectPatch patch = extract_object_patch(source);
  is_polarity_known = !patch.is_silhouette_only && !patch.is_chroma_channel;
  shape = build_shape_model(patch);
  symmetry = detect_symmetry(patch, shape);
  color_samples = extract_color_samples(source.get_pixels(source.roi), shape, get_top_left(source.roi));
  pixel_samples = extract_pixel_samples(sanitize_lesson_image(source), get_top_left(source.roi));
  has_truncated_edges =
      !patch.has_alpha() && compute_truncated_edge_fraction(shape, source.roi) > kMaxTruncatedEdgeFraction;
  descriptors = extract_training_descriptors(patch, shape, symmetry, DescriptorPolarity::Normal);
  if (descriptors.empty()) {  // only the sweep can propose this lesson
    keypoint_scale_range = {shape.radius, shape.radius};
    return;
  }
  const auto [smallest, largest] = std::minmax_element(descriptors.begin(), descriptors.end(),
                                                       [](const auto& a, const auto& b) { return a.scale < b.scale; });
  keypoint_scale_range = {smallest->scale, largest->scale};
}

const LessonModel::PolarityInvariantData& LessonModel::get_polarity_invariant_data() const {
  bool has_trained = false;
  std::call_once(polarity_invariant_data_once_, [&] {
    const Deadline no_deadline(std::nullopt, {});  // otherwise a short timeout could cancel every attempt
    has_trained = true;
    const ObjectPatch patch = extract_object_patch(source);
    ThreadPool thread_pool;
    const Pyramid pyramid(copy_image(patch.intensity.image), thread_pool);
    const Similarity to_pixels = patch.get_transform_to(patch.intensity);
    const SamplingCircle circle{to_pixels(compute_sampling_circle(shape).center),
                                compute_sampling_circle(shape).radius * to_pixels.get_scale()};
    polarity_invariant_data_ = std::make_unique<PolarityInvariantData>(
        PolarityInvariantData{extract_training_descriptors(patch, shape, symmetry, DescriptorPolarity::Invariant),
                              OrientationField(pyramid, circle).compute_descriptor(circle)});
  });
  if (has_trained) check_cancellation();
  return *polarity_invariant_data_;
}

const IntensityTemplate& LessonModel::get_intensity_template() const {
  std::call_once(intensity_template_once_,
                 [this] { intensity_template_ = extract_intensity_template(extract_object_patch(source)); });
  return intensity_template_;
}

const OcclusionTemplate& LessonModel::get_occlusion_template() const {
  std::call_once(silhouette_data_.occlusion_template_once, [this] {
    silhouette_data_.occlusion_template = std::make_shared<OcclusionTemplate>(build_occlusion_template(source, shape));
  });
  return *silhouette_data_.occlusion_template;
}

const Polygon& LessonModel::get_contour() const {
  std::call_once(silhouette_data_.contour_once, [this] { silhouette_data_.contour = trace_contour(source, shape); });
  return silhouette_data_.contour;
}

}  // namespace foveate
