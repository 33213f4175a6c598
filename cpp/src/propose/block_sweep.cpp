#include "propose/block_sweep.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "image/tiling.hpp"
#include "kernels/fractional_downsampling.hpp"
#include "util/math.hpp"

namespace foveate {
namespace {

using kernels::kNeutralSweepScore;
using kernels::kOrientationCount;
using kernels::kSweepTileHeight;
using kernels::kSweepTileWidth;

// The score map has a border of zeros, so that the peak search needs no bounds check.
constexpr int kScoreStride = kSweepBlockWidth + kSweepTileWidth;
constexpr int kScoreMapSize = kScoreStride * (kSweepBlockHeight + 3);

}  // namespace

Box get_sweep_level_box(const Pyramid& pyramid, SweepLevel level) {
  const Box box = pyramid.get_level_box(level.get_pyramid_level());
  return level.is_resampled() ? Box{0, 0, (2 * box.width + 1) / 3, (2 * box.height + 1) / 3} : box;
}

int get_response_stride(int margin) {
  // The kernel writes up to one tile beyond the right margin.
  return round_up(kSweepBlockWidth + 2 * margin, kSweepTileWidth) + kSweepTileWidth;
}

BlockSweep::BlockSweep(const Pyramid& pyramid, SweepLevel level, const Box& block, int margin, float epsilon)
    : level_(level), block_(block) {
  const int stride = get_response_stride(margin);
  const std::size_t maps_size =
      static_cast<std::size_t>(stride) * kOrientationCount * (round_up(block.height, kSweepTileHeight) + 2 * margin);
  storage_ = AlignedBuffer((maps_size + std::size_t{2} * kScoreMapSize) / sizeof(float));
  auto* const bytes = reinterpret_cast<std::uint8_t*>(storage_.data());
  maps_ = {bytes + (stride * kOrientationCount + 1) * margin, block.width, block.height * kOrientationCount, stride};
  scores_ = {bytes + maps_size + kScoreStride + kSweepTileWidth, block.width, block.height, kScoreStride};
  rotation_indices_ = {scores_.data + kScoreMapSize, block.width, block.height, kScoreStride};
  compute_maps(pyramid, margin, epsilon);
}

void BlockSweep::compute_maps(const Pyramid& pyramid, int margin, float epsilon) {
  // Pixels outside the level, and those on its border, which have no central difference, are neutral.
  const Box level_box = get_sweep_level_box(pyramid, level_);
  const int padded_width = round_up(block_.width, kSweepTileWidth);
  const int padded_height = round_up(block_.height, kSweepTileHeight);
  const int left = std::max(block_.x - margin, 1), top = std::max(block_.y - margin, 1);
  const int width = std::max(std::min(block_.x + padded_width + margin, level_box.width - 1) - left, 0);
  const int height = std::max(std::min(block_.y + padded_height + margin, level_box.height - 1) - top, 0);
  if (width > 0 && height > 0) {
    const kernels::ResponseMaps target =
        maps_.get_subview(left - block_.x, (top - block_.y) * kOrientationCount, width, height * kOrientationCount);
    const int pyramid_level = level_.get_pyramid_level();
    const int read_width = round_up(width, kSweepTileWidth) + 4;
    if (level_.is_resampled()) {
      const Pixel origin{(left - 1) / 2 * 2, top - 1};
      const FloatImage resampled(round_up(read_width, 2 * kLaneCount), height + 2);
      const Box source{3 * origin.x / 2 - 2, 3 * origin.y / 2 - 2, 3 * resampled.width / 2 + 2 * kLaneCount,
                       3 * resampled.height / 2 + 6};
      kernels::downsample_by_three_halves(pyramid.get_level(pyramid_level, source), origin, resampled);
      kernels::compute_response_maps(resampled.get_subview(left - origin.x, 1, width, height), epsilon, target);
    } else {
      const ConstImageSpan image = pyramid.get_level(pyramid_level, {left - 1, top - 1, read_width, height + 2});
      kernels::compute_response_maps(image.get_subview(left, top, width, height), epsilon, target);
    }
  }
  for (int y = -margin; y < padded_height + margin; ++y) {
    const int computed_width = block_.y + y >= top && block_.y + y < top + height ? width : 0;
    const int begin = left - block_.x, end = std::min(begin + computed_width, padded_width + margin);
    if (begin == -margin && end == padded_width + margin) continue;
    for (int orientation = 0; orientation < kOrientationCount; ++orientation) {
      std::uint8_t* const row = maps_.get_row(y * kOrientationCount + orientation);
      std::fill(row - margin, row + begin, kernels::kNeutralResponse);
      std::fill(row + end, row + padded_width + margin, kernels::kNeutralResponse);
    }
  }
}

std::vector<SweepPeak> BlockSweep::find_peaks(const SweepTemplates& templates, const std::vector<Pixel>& tiles,
                                              int min_score, int peak_count) {
  constexpr int kMaxThreshold = kNeutralSweepScore * 3 / 2;
  std::memset(scores_.data - kScoreStride - 1, 0, kScoreStride * (round_up(block_.height, kSweepTileHeight) + 2) + 2);
  std::vector<SweepPeak> peaks;
  std::vector<Pixel> pixels;
  // `threshold` rises for as long as `peak_count` peaks remain above it.
  std::array<int, 256> histogram{};
  int threshold = min_score;
  int count_above_threshold = 0;
  for (std::size_t sector = 0; sector < templates.size(); ++sector) {
    kernels::sweep_tiles(maps_, tiles, templates[sector].data(), static_cast<int>(templates[sector].size()), scores_,
                         rotation_indices_);
    for (const Pixel tile : tiles) {
      pixels.clear();
      kernels::find_sweep_peaks(scores_, tile, threshold, pixels);
      for (const auto [x, y] : pixels) {
        const int score = scores_.at(x, y);
        const auto interpolate = [score](int before, int after) {
          if (before == 0 || after == 0) return 0.0F;  // not swept
          return interpolate_parabolic_peak(static_cast<float>(before), static_cast<float>(score),
                                            static_cast<float>(after));
        };
        const Point position{block_.x + x + double{interpolate(scores_.at(x - 1, y), scores_.at(x + 1, y))},
                             block_.y + y + double{interpolate(scores_.at(x, y - 1), scores_.at(x, y + 1))}};
        peaks.push_back(
            {level_.get_pixel_size() * position, score, static_cast<int>(sector), rotation_indices_.at(x, y)});
        ++histogram[score];
        ++count_above_threshold;
      }
      while (threshold < kMaxThreshold && count_above_threshold - histogram[threshold + 1] >= peak_count) {
        count_above_threshold -= histogram[++threshold];
      }
    }
  }
  const auto is_below_threshold = [threshold](const SweepPeak& peak) { return peak.score <= threshold; };
  peaks.erase(std::remove_if(peaks.begin(), peaks.end(), is_below_threshold), peaks.end());
  std::stable_sort(peaks.begin(), peaks.end(),
                   [](const SweepPeak& first, const SweepPeak& second) { return first.score > second.score; });
  return peaks;
}

}  // namespace foveate
