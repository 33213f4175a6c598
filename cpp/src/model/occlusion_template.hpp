#pragma once

#include <vector>

#include "image/shading_fit.hpp"
#include "model/lesson_source.hpp"
#include "shape/shape_model.hpp"

namespace foveate {

/// Sparse samples of a lesson's surface and outer boundary, in lesson coordinates. Colors are in units of the lesson's
/// contrast.
struct OcclusionTemplate {
  /// The part of the foreground within one square of a grid.
  struct Cell {
    Point centroid;
    double area_fraction = 0;  ///< the sum over all cells is 1
    Point probe;               ///< the most uniform foreground point nearby, whose color stands for the cell
    Color color{};             ///< at `probe`, minus the mean over the cells; a gray lesson has three equal channels
    double gray = 0;           ///< the luma of `color`
    double uncertainty = 0;    ///< by how much blur or a small misalignment may change `color`
  };
  struct BoundaryPoint {
    Point position;
    Point normal;           ///< outward
    bool has_edge = false;  ///< the lesson has a strong edge between `probe_distance` inside and outside
  };

  std::vector<Cell> cells;
  std::vector<BoundaryPoint> boundary;  ///< in order
  double probe_distance = 0;
  double color_range = 0;           ///< of the cells
  bool reaches_roi_border = false;  ///< as in Silhouette
};

OcclusionTemplate build_occlusion_template(const LessonSource& lesson, const ShapeModel& shape);

}  // namespace foveate
