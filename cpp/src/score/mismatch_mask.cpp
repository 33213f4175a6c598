#include "score/mismatch_mask.hpp"

#include <algorithm>

namespace foveate {
namespace {

/// Returns the row or column of the mask for coordinate `cell` on an axis of `cell_count` cells.
int get_mismatch_bin(double cell, int cell_count) {
  return static_cast<int>(std::clamp(cell * MismatchMask::kGridSize / cell_count, 0.0, MismatchMask::kGridSize - 1.0));
}

}  // namespace

void MismatchMask::mark_cell(const SurfaceMap& surface_map, Point cell) {
  rows[get_mismatch_bin(cell.y, surface_map.height)] |= 1U << get_mismatch_bin(cell.x, surface_map.width);
}

bool MismatchMask::has_mismatch_near(const SurfaceMap& surface_map, Point cell, double radius) const {
  const unsigned column_bits = (2U << get_mismatch_bin(cell.x + radius, surface_map.width)) -
                               (1U << get_mismatch_bin(cell.x - radius, surface_map.width));
  return std::any_of(rows.begin() + get_mismatch_bin(cell.y - radius, surface_map.height),
                     rows.begin() + get_mismatch_bin(cell.y + radius, surface_map.height) + 1,
                     [column_bits](std::uint16_t row) { return (row & column_bits) != 0; });
}

std::vector<Point> MismatchMask::get_mismatch_positions(const SurfaceMap& surface_map) const {
  std::vector<Point> positions;
  for (int y = 0; y < kGridSize; ++y) {
    for (int x = 0; x < kGridSize; ++x) {
      if ((rows[y] >> x & 1U) != 0)
        positions.push_back({(x + 0.5) * surface_map.width / kGridSize, (y + 0.5) * surface_map.height / kGridSize});
    }
  }
  return positions;
}

}  // namespace foveate
