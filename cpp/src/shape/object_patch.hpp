// The first step of training: locating the object in the lesson image and cropping it.
#pragma once

#include <optional>

#include "shape/object_extent.hpp"

namespace foveate {

/// A lesson image as channels of equal size. `valid_mask` and `alpha` range from 0 to 1, and may be empty.
struct LessonChannels {
  FloatImage intensity;  ///< inpainted where `valid_mask` is 0
  FloatImage valid_mask;
  FloatImage alpha;
  bool is_silhouette_only = false;  ///< the object's interior may have any appearance
};

/// The object cropped with a margin on every side, at no higher a resolution than training needs. Object coordinates
/// are lesson pixels relative to `center`.
struct ObjectPatch {
  ScaleSpaceImage intensity;               ///< an alpha-masked lesson is composited as background_sign says
  ScaleSpaceImage on_opposite_background;  ///< the same with the opposite sign; empty unless has_alpha()
  FloatImage valid_mask;                   ///< on the pixel grid of `intensity`
  FloatImage alpha;  ///< on the pixel grid of `intensity`; empty unless the lesson is alpha-masked
  bool is_silhouette_only = false;
  bool has_mask = false;           ///< `valid_mask` excludes pixels of the lesson image, not only those outside it
  bool is_chroma_channel = false;  ///< `intensity` is a color difference, whose sign is unrelated to brightness
  Point center;                    ///< in lesson image coordinates
  Point top_left;                  ///< the position of pixel (0, 0), in object coordinates
  Point bounds_min;                ///< the approximate bounding box of the object, in object coordinates
  Point bounds_max;
  float radius = 0;
  float background_sign = 0;  ///< with alpha, 1 if the background of `intensity` is brighter than the border, else -1
  float noise_sigma = 0;      ///< the standard deviation of the noise of one lesson pixel
  float min_sample_spacing = 1;  ///< of the finest edge template, in lesson pixels

  std::optional<int> declared_symmetry;      ///< the order of the rotations over which the channels were averaged
  Point declared_rotation_center;            ///< of those rotations, in object coordinates
  std::optional<Bounds> orientation_bounds;  ///< TeachOptions::orientation_roi, in object coordinates

  bool has_alpha() const { return alpha.data != nullptr; }

  /// Returns the transform from object coordinates to the pixels of `image`, a scale-space image of this patch.
  Similarity get_transform_to(const ScaleSpaceImage& image) const {
    return Similarity::from_scale(1 / image.pixel_spacing, (-1 / image.pixel_spacing) * top_left);
  }

  /// Returns the pixel of `channel` nearest to `position`, which is in object coordinates. `channel` must be on the
  /// pixel grid of `intensity`.
  float sample_nearest(const ConstImageSpan& channel, Point position) const;
};

/// Returns the intensity whose edges are learned: that of an alpha-masked lesson is composited on a contrasting
/// background.
FloatImage compute_edge_intensity(const LessonChannels& channels);

/// Throws std::invalid_argument if `channels` has no edges above the noise level, or if the object is too small.
ObjectPatch extract_object_patch(const LessonChannels& channels);

}  // namespace foveate
