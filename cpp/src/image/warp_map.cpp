#include "image/warp_map.hpp"

#include <algorithm>
#include <cmath>

#include "image/tiling.hpp"
#include "kernels/grid_warp.hpp"

namespace foveate {
namespace {

using kernels::kWarpGridSpacing;

constexpr int kWarpedRowsPerTask = 32;
// Relative to the homogeneous w at the plane's anchor. It maps the points behind the camera far outside the image.
constexpr double kMinNodeHomogeneousW = 1e-3;

/// Returns whether horizontally adjacent `nodes` differ by at most `max_step`.
bool are_steps_within(const ConstImageSpan& nodes, float max_step) {
  int large_step_count = 0;
  for (int y = 0; y < nodes.height; ++y) {
    const float* row = nodes.get_row(y);
    for (int x = 1; x < nodes.width; ++x) large_step_count += std::abs(row[x] - row[x - 1]) <= max_step ? 0 : 1;
  }
  return large_step_count == 0;
}

}  // namespace

WarpMap::WarpMap(const CameraTransform& to_source, ImageSize output_size, const SourceLayout& source,
                 ThreadPool& thread_pool)
    : output_size_(output_size),
      x_nodes_(round_up(output_size.width, kLaneCount) / kWarpGridSpacing + 1,
               ceil_div(output_size.height, kWarpGridSpacing) + 1, 0),
      y_nodes_(x_nodes_.width, x_nodes_.height, 0) {
  const int column_count = x_nodes_.width;
  const Point origin = get_top_left(source.box);
  const double scale = 1 / source.pixel_spacing;
  for_each_tile(x_nodes_.get_box(), column_count, kWarpedRowsPerTask, thread_pool, [&](int, const Box& tile) {
    std::vector<Point> positions(column_count);
    const Homography m = to_source.projective.matrix;
    for (int row = tile.y; row < tile.y + tile.height; ++row) {
      for (int column = 0; column < column_count; ++column) {
        const double x = column * kWarpGridSpacing, y = row * kWarpGridSpacing;
        positions[column] = (1 / std::max(m[6] * x + m[7] * y + m[8], kMinNodeHomogeneousW)) *
                            Point{m[0] * x + m[1] * y + m[2], m[3] * x + m[4] * y + m[5]};
      }
      if (to_source.lens) {
        for (Point& position : positions) position = to_source.lens->distort(position);
      }
      float *x_row = x_nodes_.get_row(row), *y_row = y_nodes_.get_row(row);
      const auto [box, pixel_spacing, padding] = source;
      for (int column = 0; column < column_count; ++column) {
        const Point position = scale * (positions[column] - origin);
        x_row[column] = padding.to_padded_coordinate(static_cast<float>(position.x), box.width);
        y_row[column] = padding.to_padded_coordinate(static_cast<float>(position.y), box.height);
      }
    }
  });
}

PixelType WarpMap::choose_pixel_type(PixelType image_type) const {
  return image_type == PixelType::UInt8 && are_steps_within(x_nodes_, kernels::kMaxByteWarpStepX) &&
                 are_steps_within(y_nodes_, kernels::kMaxByteWarpStepY)
             ? PixelType::UInt8
             : PixelType::Float32;
}

PaddedChannels WarpMap::warp_channels(const PaddedChannels& source, ThreadPool& thread_pool) const {
  const auto [width, height] = output_size_;
  PaddedChannels output(source.get_view().type, width, height, source.get_view().channels);
  for_each_tile({0, 0, width, height}, width, kWarpedRowsPerTask, thread_pool, [&](int, const Box& tile) {
    source.dispatch_by_type([&](auto zero) {
      using T = decltype(zero);
      for (int c = 0; c < source.get_view().channels; ++c) {
        kernels::warp_by_grid(source.get_channel<const T>(c), {x_nodes_, y_nodes_}, tile.y, tile.y + tile.height,
                              output.get_channel<T>(c));
      }
    });
  });
  return output;
}

}  // namespace foveate
