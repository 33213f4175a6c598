#include "propose/structure_map.hpp"

#include <algorithm>

#include "kernels/orientation_sweep.hpp"
#include "util/math.hpp"

namespace foveate {

using kernels::kStructureCellSize;

StructureMap::StructureMap(const Pyramid& pyramid, int level, float min_gradient, const ExplanationTest& is_explained,
                           ThreadPool& thread_pool)
    : cell_size_(kStructureCellSize << level),
      column_count_(ceil_div(pyramid.get_level_box(level).width, kStructureCellSize)),
      row_count_(ceil_div(pyramid.get_level_box(level).height, kStructureCellSize)),
      integral_image_(static_cast<std::size_t>(column_count_ + 1) * (row_count_ + 1)) {
  constexpr int kRowsPerTask = 16;
  const ConstImageSpan image = pyramid.get_level(level);
  const std::ptrdiff_t stride = column_count_ + 1;
  thread_pool.parallel_for(ceil_div(row_count_, kRowsPerTask), [&](int task) {
    std::vector<int> columns;
    for (int row = task * kRowsPerTask; row < std::min((task + 1) * kRowsPerTask, row_count_); ++row) {
      columns.clear();
      kernels::find_structured_cells(image, row, min_gradient, columns);
      int* const counts = &integral_image_[(row + 1) * stride + 1];
      for (const int column : columns) {
        const Point center = cell_size_ * Point{column + 0.4, row + 0.4};
        counts[column] = is_explained && is_explained(center, cell_size_) ? 0 : 1;
      }
      for (int column = 1; column < column_count_; ++column) counts[column] += counts[column - 1];
    }
  });
  for (std::size_t i = stride; i < integral_image_.size(); ++i) integral_image_[i] += integral_image_[i - stride];
}

int StructureMap::count_cells(const Bounds& bounds) const {
  const double cells_per_pixel = 1 / cell_size_;
  const auto to_index = [&](double coordinate, int count) {
    return static_cast<int>(std::clamp<double>(coordinate * cells_per_pixel, 0, count));
  };
  const int left = to_index(bounds.low.x, column_count_), right = to_index(bounds.high.x + cell_size_, column_count_);
  const std::ptrdiff_t stride = column_count_ + 1;
  const int* const top = &integral_image_[to_index(bounds.low.y, row_count_) * stride];
  const int* const bottom = &integral_image_[to_index(bounds.high.y + cell_size_, row_count_) * stride];
  return bottom[right] - bottom[left] - top[right] + top[left];
}

}  // namespace foveate
