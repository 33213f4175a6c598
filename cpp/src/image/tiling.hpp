#pragma once

#include <algorithm>

#include "foveate/geometry.hpp"
#include "util/math.hpp"
#include "util/thread_pool.hpp"

namespace foveate {

/// Expands `box` by `margin` on all sides and clips it to `frame`, whose top-left corner is (0, 0).
inline Box expand_box(const Box& box, int margin, const Box& frame) {
  const int left = std::max(box.x - margin, 0);
  const int top = std::max(box.y - margin, 0);
  return {left, top, std::min(box.x + box.width + margin, frame.width) - left,
          std::min(box.y + box.height + margin, frame.height) - top};
}

/// Calls `task(index, tile)` in parallel for each tile of `frame`, whose top-left corner is (0, 0). The indices are in
/// row-major order.
template <class Task>
void for_each_tile(const Box& frame, int tile_width, int tile_height, ThreadPool& thread_pool, const Task& task) {
  const int column_count = ceil_div(frame.width, tile_width);
  thread_pool.parallel_for(column_count * ceil_div(frame.height, tile_height), [&](int index) {
    task(index,
         expand_box({index % column_count * tile_width, index / column_count * tile_height, tile_width, tile_height}, 0,
                    frame));
  });
}

}  // namespace foveate
