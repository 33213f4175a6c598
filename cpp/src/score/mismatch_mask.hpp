#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "shape/surface_map.hpp"

namespace foveate {

/// The regions of a surface map in which a match has missing or extra edges, on a grid of kGridSize x kGridSize bins.
/// Positions and radii are in cells of the surface map; a position outside it belongs to the nearest bin.
struct MismatchMask {
  static constexpr int kGridSize = 16;
  std::array<std::uint16_t, kGridSize> rows{};  ///< one bit for each column

  bool is_empty() const { return rows == decltype(rows){}; }

  void mark_cell(const SurfaceMap& surface_map, Point cell);

  /// Returns whether a marked bin intersects the square of half width `radius` around `cell`.
  bool has_mismatch_near(const SurfaceMap& surface_map, Point cell, double radius) const;

  /// Returns the center of each marked bin.
  std::vector<Point> get_mismatch_positions(const SurfaceMap& surface_map) const;
};

}  // namespace foveate
