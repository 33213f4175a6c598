#include "image/top_hat.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "image/tiling.hpp"
#include "kernels/erosion.hpp"

namespace foveate {
namespace {

constexpr int kTopHatHalo = 2 * kernels::kErosionRadius;
constexpr int kTopHatTileWidth = kernels::kMaxErosionWidth - kLaneCount;
constexpr int kTopHatTileHeight = 64;
constexpr float kMaxTopHatStrokeWidth = 7;  // level pixels; wider structures are removed with the background

/// Copies the region `box` of `image`, replicating the border where `box` extends beyond it.
FloatImage copy_padded_region(const ConstImageSpan& image, const Box& box) {
  FloatImage region(box.width, box.height);
  const int left = std::max(-box.x, 0);
  const int right = std::min(image.width - box.x, box.width);
  for (int y = 0; y < box.height; ++y) {
    const float* source = image.get_row(std::clamp(box.y + y, 0, image.height - 1));
    std::fill_n(region.get_row(y), left, source[0]);
    std::copy_n(source + box.x + left, right - left, region.get_row(y) + left);
    std::fill(region.get_row(y) + right, region.get_row(y) + region.stride, source[image.width - 1]);
  }
  return region;
}

}  // namespace

int select_top_hat_level(const Pyramid& pyramid, double stroke_width) {
  return std::clamp(static_cast<int>(std::ceil(std::log2(stroke_width / kMaxTopHatStrokeWidth))), 0,
                    pyramid.get_level_count() - 1);
}

Pyramid compute_top_hat_pyramid(const Pyramid& pyramid, int level_index, float polarity, ThreadPool& thread_pool) {
  FloatImage top_hat(pyramid.get_level_box(level_index).width, pyramid.get_level_box(level_index).height);
  for_each_tile(top_hat.get_box(), kTopHatTileWidth, kTopHatTileHeight, thread_pool, [&](int, const Box& box) {
    const ImageSpan tile = top_hat.get_subview(box.x, box.y, box.width, box.height);
    const Box padded_box{box.x - kTopHatHalo, box.y - kTopHatHalo, box.width + 2 * kTopHatHalo,
                         box.height + 2 * kTopHatHalo};
    const FloatImage source = copy_padded_region(pyramid.get_level(level_index, padded_box), padded_box);
    const FloatImage eroded(tile.width + kTopHatHalo, tile.height + kTopHatHalo);
    kernels::erode_image(source, polarity, eroded);
    kernels::erode_image(eroded, -1, tile);  // -polarity times the background, which is the opening or the closing
    for (int row = 0; row < tile.height; ++row) {
      const float* values = source.get_row(row + kTopHatHalo) + kTopHatHalo;
      std::transform(values, values + tile.width, tile.get_row(row), tile.get_row(row),
                     [polarity](float value, float signed_background) { return value + polarity * signed_background; });
    }
  });
  return {std::move(top_hat), level_index, pyramid, thread_pool};
}

}  // namespace foveate
