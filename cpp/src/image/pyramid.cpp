#include "image/pyramid.hpp"

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

#include "image/gaussian_filter.hpp"
#include "image/tiling.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

constexpr int kLazyTileWidth = 64;
constexpr int kLazyTileHeight = 32;
constexpr int kPyramidRowsPerTask = 64;
constexpr int kMinLevelSide = 4;
constexpr float kLevelOneNoiseGain = 46;  // the standard deviation of white noise divided by its estimate on level 1
// The fraction of the contrast by which the noise may exceed twice the smaller of its two estimates.
constexpr float kMaxNoiseExcessRatio = 0.005F;
// The contrast is at most this multiple of the noise, which no 8-bit photograph exceeds, but it is reduced by at most
// the second factor. Noise below the third fraction of the contrast is the rounding error of a rendered image.
constexpr float kMaxContrastToNoise = 2048;
constexpr float kMaxContrastReduction = 32;
constexpr float kMinMeasurableNoiseFraction = 1e-5F;
enum TileState : std::uint8_t { kTileMissing, kTileInProgress, kTileReady };

/// Uses the median response, on a grid of positions, to Immerkaer's 3x3 mask, which does not respond to axis-aligned
/// edges. `valid_mask` is empty, or has `mask_step` times the resolution of `source`.
template <class T>
float estimate_noise_stddev(const ArrayView2D<const T>& source, const ConstImageSpan& valid_mask, int mask_step = 1) {
  constexpr int kGridSize = 16;
  constexpr float kMedianResponse = 6 * 0.6745F;  // to Gaussian noise with a standard deviation of 1
  if (source.width < 3 || source.height < 3) return 0;
  std::vector<float> responses;
  responses.reserve(std::size_t{kGridSize} * kGridSize);
  for (int j = 0; j < kGridSize; ++j) {
    const int y = 1 + (2 * j + 1) * (source.height - 2) / (2 * kGridSize);
    for (int i = 0; i < kGridSize; ++i) {
      const int x = 1 + (2 * i + 1) * (source.width - 2) / (2 * kGridSize);
      if (valid_mask.data != nullptr && valid_mask.at(mask_step * x, mask_step * y) == 0) continue;
      const auto compute_curvature = [x](const T* row) {
        return static_cast<float>(row[x - 1] - 2 * row[x] + row[x + 1]);
      };
      responses.push_back(std::abs(compute_curvature(source.get_row(y - 1)) - 2 * compute_curvature(source.get_row(y)) +
                                   compute_curvature(source.get_row(y + 1))));
    }
  }
  return responses.empty() ? 0 : compute_median(responses) / kMedianResponse;
}

}  // namespace

float estimate_noise(const ConstImageSpan& image, const ConstImageSpan& valid_mask) {
  return estimate_noise_stddev(image, valid_mask);
}

Pyramid::Pyramid(const ImageView& image, const IntensityNormalization& normalization, ThreadPool& thread_pool,
                 const ConstImageSpan& valid_mask) {
  if (image.type == PixelType::UInt8 && image.channels == 1 && image.pixel_stride == 1) {
    byte_source_ = {static_cast<const std::uint8_t*>(image.data), image.width, image.height, image.row_stride};
  } else {
    float_source_ = read_intensity(image, normalization);
  }
  build_levels(image.width, image.height, valid_mask, thread_pool);
  if (noise_ > kMinMeasurableNoiseFraction * contrast_)
    contrast_ = std::clamp(kMaxContrastToNoise * noise_, contrast_ / kMaxContrastReduction, contrast_);
}

Pyramid::Pyramid(FloatImage image, ThreadPool& thread_pool, const ConstImageSpan& valid_mask)
    : float_source_(std::move(image)) {
  build_levels(float_source_.width, float_source_.height, valid_mask, thread_pool);
}

Pyramid::Pyramid(FloatImage level, int finest_level, const Pyramid& source, ThreadPool& thread_pool)
    : image_box_(source.image_box_), finest_level_(finest_level), levels_(finest_level), noise_(source.noise_) {
  levels_.push_back(std::move(level));
  add_coarser_levels(thread_pool);
}

void Pyramid::add_coarser_levels(ThreadPool& thread_pool) {
  static const kernels::FilterKernel source_kernel =
      make_gaussian_kernel(compute_incremental_sigma(kCameraSigma, 2 * kLevelSigma));
  static const kernels::FilterKernel level_kernel =
      make_gaussian_kernel(compute_incremental_sigma(kLevelSigma, 2 * kLevelSigma));
  int width = levels_.back().width;
  int height = levels_.back().height;
  while (std::min(width = (width + 1) / 2, height = (height + 1) / 2) >= kMinLevelSide) {
    FloatImage next_level(width, height);
    for_each_tile(next_level.get_box(), width, kPyramidRowsPerTask, thread_pool, [&](int, const Box& tile) {
      if (get_level_count() == 1 && !tile_states_.empty()) return filter_source(source_kernel, 2, tile, next_level);
      kernels::filter_separable(levels_.back(), level_kernel, 2, tile, next_level);
    });
    levels_.push_back(std::move(next_level));
  }
  const ConstImageSpan second_level = get_level(std::min(finest_level_ + 1, get_level_count() - 1));
  std::vector<kernels::ValueRange> tile_ranges(ceil_div(second_level.height, kPyramidRowsPerTask));
  for_each_tile({0, 0, second_level.width, second_level.height}, second_level.width, kPyramidRowsPerTask, thread_pool,
                [&](int index, const Box& tile) {
                  tile_ranges[index] =
                      kernels::compute_value_range(second_level.get_subview(0, tile.y, tile.width, tile.height));
                });
  kernels::ValueRange range = tile_ranges[0];
  for (const auto [low, high] : tile_ranges) range = {std::min(range.low, low), std::max(range.high, high)};
  contrast_ = range.high - range.low;
}

void Pyramid::build_levels(int width, int height, const ConstImageSpan& valid_mask, ThreadPool& thread_pool) {
  if (valid_mask.data != nullptr) valid_mask_ = copy_image(valid_mask);
  image_box_ = {0, 0, width, height};
  levels_.emplace_back(width, height);
  tile_column_count_ = ceil_div(width, kLazyTileWidth);
  tile_states_ = std::vector<std::atomic<std::uint8_t>>(static_cast<std::size_t>(tile_column_count_) *
                                                        ceil_div(height, kLazyTileHeight));
  add_coarser_levels(thread_pool);
  const ConstImageSpan level_one = get_level(std::min(1, get_level_count() - 1));

  noise_ = byte_source_.data != nullptr ? estimate_noise_stddev(byte_source_, valid_mask)
                                        : estimate_noise(float_source_, valid_mask);
  // Compression and demosaicing remove high-frequency noise and leave the lower frequencies, which level 1 measures, so
  // use the larger estimate. Cap it relative to the smaller one, because texture inflates the estimate on level 1, and
  // a pattern at the pixel pitch inflates the estimate on the source image.
  const float coarse_noise =
      kLevelOneNoiseGain * estimate_noise_stddev(level_one, valid_mask, get_level_count() > 1 ? 2 : 1);
  noise_ =
      std::min(std::max(noise_, coarse_noise), 2 * std::min(noise_, coarse_noise) + kMaxNoiseExcessRatio * contrast_);
}

void Pyramid::filter_source(const kernels::FilterKernel& kernel, int decimation, const Box& window,
                            const ImageSpan& output) const {
  if (byte_source_.data != nullptr) return kernels::filter_separable(byte_source_, kernel, decimation, window, output);
  kernels::filter_separable(float_source_, kernel, decimation, window, output);
}

ConstImageSpan Pyramid::get_level(int index, const Box& required_box) const {
  if (index == 0 && !tile_states_.empty()) {
    // Sampling clamps to the image border, so a required_box outside the image needs the nearest tiles.
    const auto to_tile_column = [&](int x) { return std::clamp(x, 0, get_width() - 1) / kLazyTileWidth; };
    const auto to_tile_row = [&](int y) { return std::clamp(y, 0, get_height() - 1) / kLazyTileHeight; };
    const int last_column = to_tile_column(std::max(required_box.x + required_box.width - 1, 1));
    const int last_row = to_tile_row(std::max(required_box.y + required_box.height - 1, 1));
    for (int row = to_tile_row(std::min(required_box.y, get_height() - 2)); row <= last_row; ++row) {
      for (int column = to_tile_column(std::min(required_box.x, get_width() - 2)); column <= last_column; ++column)
        ensure_tile(column, row);
    }
  }
  return levels_[index];
}

void Pyramid::ensure_tile(int column, int row) const {
  static const kernels::FilterKernel kernel =
      make_gaussian_kernel(compute_incremental_sigma(kCameraSigma, kLevelSigma));
  std::atomic<std::uint8_t>& state = tile_states_[static_cast<std::size_t>(row) * tile_column_count_ + column];
  if (state.load(std::memory_order_acquire) == kTileReady) return;
  if (std::uint8_t expected = kTileMissing; state.compare_exchange_strong(expected, kTileInProgress)) {
    const int x = column * kLazyTileWidth;
    const int y = row * kLazyTileHeight;
    filter_source(kernel, 1,
                  {x, y, std::min(kLazyTileWidth, get_width() - x), std::min(kLazyTileHeight, get_height() - y)},
                  levels_[0]);
    state.store(kTileReady, std::memory_order_release);
  }
  while (state.load(std::memory_order_acquire) != kTileReady) std::this_thread::yield();
}

float Pyramid::get_noise(int index) const {
  constexpr float kTwoSqrtPi = 3.5449F;  // a 2D Gaussian filter divides white noise by 2 * sqrt(pi) * sigma
  return noise_ / (kTwoSqrtPi * compute_incremental_sigma(kCameraSigma, kLevelSigma * static_cast<float>(1 << index)));
}

}  // namespace foveate
