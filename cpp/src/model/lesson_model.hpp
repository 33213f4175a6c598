#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "model/lesson_patch.hpp"
#include "refine/pose_state.hpp"
#include "retrieval/descriptor_database.hpp"
#include "shape/color_samples.hpp"
#include "shape/intensity_template.hpp"
#include "shape/orientation_descriptor.hpp"
#include "shape/pixel_samples.hpp"
#include "shape/shape_model.hpp"
#include "shape/symmetry.hpp"

namespace foveate {

struct OcclusionTemplate;

/// One lesson and the data trained from it. It is immutable, so searches and copies of a recognizer share it.
class LessonModel {
 public:
  /// Trains the model. Throws std::invalid_argument if `lesson` contains no detectable object.
  explicit LessonModel(LessonSource lesson);
  /// Skips training; the caller deserializes the trained members from a model file's cache.
  struct UntrainedTag {};
  LessonModel(LessonSource lesson, UntrainedTag /*tag*/) : source(std::move(lesson)) {}

  LessonSource source;
  ShapeModel shape;
  Symmetry symmetry;
  TrainingDescriptors descriptors;
  Range keypoint_scale_range;     ///< of `descriptors`
  bool is_polarity_known = true;  ///< false for a drawing, and if only chroma separates the object from its background
  ColorSamples color_samples;     ///< empty for a grayscale lesson
  PixelSamples pixel_samples;
  bool has_truncated_edges = false;  ///< many edges lie at the border of the lesson image, which distorts them

  struct PolarityInvariantData {
    TrainingDescriptors descriptors;
    OrientationDescriptor orientation_descriptor;
  };
  /// For searches with Polarity::Ignore. Trained on the first call; thread-safe.
  const PolarityInvariantData& get_polarity_invariant_data() const;
  /// For tie-breaks against similar lessons. Extracted on the first call; thread-safe.
  const IntensityTemplate& get_intensity_template() const;
  /// These two are also computed on the first call; thread-safe.
  const OcclusionTemplate& get_occlusion_template() const;
  const Polygon& get_contour() const;

  /// Returns whether the lesson predicts the image intensities at `pose_state`. It does not if the polarity, the
  /// background or the object's interior is arbitrary.
  bool predicts_intensities(const PoseState& pose_state) const {
    return pose_state.polarity != ContrastPolarity::Invariant && is_polarity_known &&
           !shape.surface_map.is_polarity_invariant;
  }

  /// Returns the lesson's origin in object coordinates.
  Point get_origin() const { return source.origin ? *source.origin - shape.center : Point{}; }

 private:
  friend struct FieldList<LessonModel>;

  mutable std::once_flag polarity_invariant_data_once_;
  mutable std::unique_ptr<const PolarityInvariantData> polarity_invariant_data_;
  mutable std::once_flag intensity_template_once_;
  mutable IntensityTemplate intensity_template_;
  mutable struct {
    std::once_flag occlusion_template_once, contour_once;
    std::shared_ptr<const OcclusionTemplate> occlusion_template;
    Polygon contour;
  } silhouette_data_;
};

using LessonModelPointer = std::shared_ptr<const LessonModel>;

}  // namespace foveate
