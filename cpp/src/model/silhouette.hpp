// The segmentation of a lesson image into the object and its background.
#pragma once

#include <vector>

#include "model/lesson_source.hpp"
#include "shape/shape_model.hpp"

namespace foveate {

/// A raster of the object's neighborhood. Its cells are point samples of the lesson image, not averages.
struct Silhouette {
  Similarity to_lesson;              ///< from cells to lesson coordinates
  std::vector<FloatImage> channels;  ///< gray, or red, green and blue, in units of the typical edge's contrast
  double contrast = 0;               ///< that unit, in the values of the lesson image
  FloatImage alpha;                  ///< empty unless the lesson is alpha-masked
  FloatImage foreground_mask;        ///< 1 on the object, and 0 on the background, in holes and on masked pixels
  /// The outer boundary of each part of the object, largest first, clockwise on screen and in lesson coordinates. It
  /// runs between cells, with a vertex on each cell's side. There is at least one.
  std::vector<Polygon> boundaries;
  bool reaches_roi_border = false;  ///< the lesson does not show background on every side of the object

  /// Returns the outward unit normal of `boundary` at vertex `index`.
  static Point compute_normal(const Polygon& boundary, std::size_t index);
};

/// The raster has at most `max_side` cells on its longer side. If the lesson has no uniform background, the whole
/// raster is foreground.
Silhouette segment_silhouette(const LessonSource& lesson, const ShapeModel& shape, int max_side);

}  // namespace foveate
