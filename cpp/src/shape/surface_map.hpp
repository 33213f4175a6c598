#pragma once

#include <vector>

#include "kernels/surface_comparison.hpp"
#include "shape/edge_template.hpp"

namespace foveate {

/// A coarse grid of a lesson's gradients and masks. The EdgeTemplate specifies the edges that a match must have, and
/// the SurfaceMap those that it must not have.
struct SurfaceMap {
  Point top_left;       ///< the position of cell (0, 0), in object coordinates
  float cell_size = 1;  ///< in lesson pixels
  int width = 0;
  int height = 0;
  float edge_length = 0;  ///< the total, in cells
  float hull_area = 0;    ///< in cells
  /// Converts SurfaceBlock::intensity to units in which a typical edge has a gradient of 1.
  float intensity_gain = 1;
  /// The lesson's normalized intensity is SurfaceBlock::intensity times the first plus the second.
  float intensity_step = 1, intensity_offset = 0;
  bool is_polarity_invariant = false;
  bool is_foreground_bright = true;  ///< the foreground is brighter than the background
  std::vector<kernels::SurfaceBlock> blocks;

  ArrayView2D<const kernels::SurfaceBlock> get_block_view() const {
    return {blocks.data(), ceil_div(width, kLaneCount), height, ceil_div(width, kLaneCount)};
  }
  /// Returns the transform from cell coordinates to object coordinates.
  Similarity get_cell_to_object() const { return Similarity::from_scale(cell_size, top_left); }

  /// Returns the distance of a cell from the convex hull, in cells; negative inside.
  float get_hull_distance(int x, int y) const {
    return get_block_view().at(x / kLaneCount, y).hull_distance[x % kLaneCount] / kernels::SurfaceBlock::kDistanceScale;
  }

  /// Returns whether the foreground area is small relative to `edge_length`: true for a wire frame, false for a
  /// texture.
  bool is_edge_dominated() const;

  /// Returns the fraction of the points of `edges`, the template of another shape, that lie on an edge of this map.
  /// `to_cells` maps that shape's object coordinates to cells. `polarity` is 1 for equal gradient directions, -1 for
  /// opposite ones and 0 for either.
  float compute_shared_edge_fraction(const EdgeTemplate& edges, const Similarity& to_cells, float polarity) const;

  struct Cell {
    Point gradient;             ///< of magnitude 1 on a typical edge
    float foreground_mask = 0;  ///< from 0 to 1
    float support_mask = 0;     ///< from 0 to 1: the foreground, its holes and its immediate neighborhood
  };
  /// Returns the cell nearest to `position`, which is in cell coordinates, or a zero cell outside the map.
  Cell get_nearest_cell(Point position) const {
    using kernels::SurfaceBlock;
    const Point from_border{position.x + 0.5, position.y + 0.5};
    if (!(from_border.x >= 0 && from_border.y >= 0 && from_border.x < width && from_border.y < height)) return {};
    const int x = static_cast<int>(from_border.x);
    const SurfaceBlock& block = get_block_view().at(x / kLaneCount, static_cast<int>(from_border.y));
    const int lane = x % kLaneCount;
    return {{block.dx[lane] / SurfaceBlock::kTypicalGradient, block.dy[lane] / SurfaceBlock::kTypicalGradient},
            block.foreground_mask[lane] / SurfaceBlock::kMaskScale,
            block.support_mask[lane] / SurfaceBlock::kMaskScale};
  }
};

/// `image` is `patch` at the blur of `edges`. The cell size is `edges.sample_spacing`.
SurfaceMap build_surface_map(const ObjectPatch& patch, const ScaleSpaceImage& image, const EdgeTemplate& edges);

}  // namespace foveate
