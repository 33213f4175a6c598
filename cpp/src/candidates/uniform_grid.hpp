#pragma once

#include <algorithm>
#include <vector>

#include "geometry/similarity.hpp"
#include "util/math.hpp"

namespace foveate {

/// Square cells over an image, each with a list of item indices. A position outside the image maps to the nearest cell.
class UniformGrid {
 public:
  /// A cell is four times `min_object_radius` wide, within 48 to 1024 pixels.
  UniformGrid(int image_width, int image_height, double min_object_radius)
      : cell_size_(static_cast<int>(std::clamp(4 * min_object_radius, 48.0, 1024.0))),
        column_count_(ceil_div(image_width, cell_size_)),
        row_count_(ceil_div(image_height, cell_size_)),
        cells_(static_cast<std::size_t>(column_count_) * row_count_) {}

  /// Returns the column and the row of the cell that contains `position`.
  Pixel find_cell(Point position) const {
    const auto find_index = [this](double coordinate, int cell_count) {
      return static_cast<int>(std::clamp(coordinate / cell_size_, 0.0, cell_count - 1.0));
    };
    return {find_index(position.x, column_count_), find_index(position.y, row_count_)};
  }

  /// Returns the items of `cell` in the order of insertion.
  const std::vector<int>& get_items(Pixel cell) const { return cells_[cell.y * column_count_ + cell.x]; }

  /// Calls `visit(cell)`, in row-major order, for each cell that overlaps the square of half side `radius` at `center`.
  template <class Visit>
  void for_each_cell_near(Point center, double radius, const Visit& visit) const {
    const Pixel first = find_cell(center - Point{radius, radius});
    const Pixel last = find_cell(center + Point{radius, radius});
    for (int row = first.y; row <= last.y; ++row) {
      for (int column = first.x; column <= last.x; ++column) visit(Pixel{column, row});
    }
  }

  /// Appends `item` to each cell that for_each_cell_near(center, radius) visits.
  void insert_item(int item, Point center, double radius) {
    for_each_cell_near(center, radius, [&](Pixel cell) { cells_[cell.y * column_count_ + cell.x].push_back(item); });
  }

 private:
  int cell_size_;
  int column_count_;
  int row_count_;
  std::vector<std::vector<int>> cells_;
};

}  // namespace foveate
