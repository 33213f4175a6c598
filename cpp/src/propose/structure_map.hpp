#pragma once

#include <functional>
#include <vector>

#include "geometry/projective_transform.hpp"
#include "image/pyramid.hpp"
#include "util/thread_pool.hpp"

namespace foveate {

/// Marks the cells of one pyramid level that contain a gradient which neither noise nor a found object explains.
class StructureMap {
 public:
  /// Returns whether a found object explains the square with that center and side, in image pixels. It is called
  /// concurrently.
  using ExplanationTest = std::function<bool(Point center, double side)>;

  /// `is_explained` may be empty.
  StructureMap(const Pyramid& pyramid, int level, float min_gradient, const ExplanationTest& is_explained,
               ThreadPool& thread_pool);

  /// Returns the side of a cell in image pixels.
  double get_cell_size() const { return cell_size_; }
  /// Returns the number of marked cells that overlap `bounds`, which are in image pixels.
  int count_cells(const Bounds& bounds) const;

 private:
  double cell_size_;
  int column_count_;
  int row_count_;
  std::vector<int> integral_image_;  // (row_count_ + 1) x (column_count_ + 1)
};

}  // namespace foveate
