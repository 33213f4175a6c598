#pragma once

#include <vector>

#include "shape/edge_template.hpp"
#include "shape/surface_map.hpp"

namespace foveate {

/// The data of one lesson that refinement and scoring use, in object coordinates.
struct ShapeModel {
  /// Ordered from the finest in steps of half an octave. No template is empty.
  std::vector<EdgeTemplate> templates_by_scale;
  SurfaceMap surface_map;
  Point center;      ///< in lesson image coordinates
  Point bounds_min;  ///< the bounding box of the edge points
  Point bounds_max;
  float radius = 0;
  float rms_radius = 0;  ///< of the edges, from `center`
  /// sqrt(3) times the geometric mean of the edges' principal deviations: about the radius of a compact shape. Unlike
  /// `radius`, it is small for a narrow shape such as a line of text, whose detail a level chosen by its length would
  /// lose.
  float effective_size = 0;
  float stroke_width = 0;  ///< the median width of the foreground between opposite edges

  /// The shape consists of thin strokes, which vanish on coarse pyramid levels and in a cluttered background.
  bool is_thin_structure = false;

  /// Returns the radius, in pixels, at which `effective_size` measures `size` pixels.
  float get_radius_for_size(float size) const { return size * radius / effective_size; }

  bool has_thin_strokes() const {
    constexpr float kMaxStrokeWidthToRadiusRatio = 0.125F;
    return stroke_width < kMaxStrokeWidthToRadiusRatio * radius;
  }
  /// Returns the template whose spacing is nearest to `sample_spacing` on a logarithmic scale.
  const EdgeTemplate& find_nearest_template(double sample_spacing) const;
};

/// Throws std::invalid_argument if the edges of `patch` are too few or do not constrain a position.
ShapeModel build_shape_model(const ObjectPatch& patch);

}  // namespace foveate
