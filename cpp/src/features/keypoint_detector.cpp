#include "features/keypoint_detector.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "image/difference_of_gaussians.hpp"
#include "image/gaussian_filter.hpp"
#include "image/tiling.hpp"
#include "kernels/local_extrema.hpp"

namespace foveate {
namespace {

constexpr int kDetectorTileWidth = 176;  // the DoG stack of one tile and its halo fits in the L2 cache
constexpr int kDetectorTileHeight = 128;
constexpr int kSeedTileSide = 48;                 // of the smaller tiles of detect_dog_keypoints_near
constexpr int kTilesPerRegionSide = 8;            // keypoints are sorted within each region
constexpr int kDetectorTileHalo = 8;              // in pixels; the coarsest band's filter has little weight beyond it
constexpr float kDogResponsePerContrast = 0.14F;  // for a typical blob
constexpr float kEdgeEnergyResponsePerContrast = 0.003F;  // for a typical object
constexpr float kMinDogContrastToNoise = 5.0F;            // in standard deviations of the level's noise
constexpr float kMinEdgeEnergyContrastToNoise = 3.0F;     // lower, because the response integrates many edges
constexpr float kMinRelativeKeypointContrast = 0.01F;     // as a fraction of the image's contrast
// From this ratio of principal curvatures, an extremum is a ridge, whose position along its length is undefined.
constexpr float kMaxBlobCurvatureRatio = 12.0F;
constexpr float kMinLineCurvatureRatio = 2.0F;  // from this ratio, an EdgeEnergyBlob may be a line
constexpr float kBandScaleRatio = 1.26F;        // between adjacent DoG bands

/// Describes the image in which blobs are detected, and how they convert to keypoints.
struct BlobDetectorConfig {
  int pixel_spacing;  // in full-resolution pixels
  int descriptor_level;
  float response_per_contrast;
  float min_contrast;
  bool is_edge_energy;
};

/// Appends the keypoints of `image` that lie in `tile` to `keypoints`.
void detect_blobs_in_tile(const ConstImageSpan& image, const Box& tile, const BlobDetectorConfig& config,
                          std::vector<Keypoint>& keypoints) {
  const auto [left, top, width, height] = expand_box(tile, kDetectorTileHalo, {0, 0, image.width, image.height});
  const ConstImageSpan padded_tile = image.get_subview(left, top, width, height);
  const DogStack bands = compute_dog_stack(padded_tile);
  // Edge-energy extrema are compared across scale only after the spatial interpolation below.
  const FloatImage zeros = config.is_edge_energy ? FloatImage(padded_tile.width, padded_tile.height, 0) : FloatImage();
  std::vector<Pixel> extrema;
  for (int band_index = 1; band_index <= kBandsPerOctave; ++band_index) {
    const ConstImageSpan band = bands[band_index];
    extrema.clear();
    kernels::find_extrema(config.is_edge_energy ? zeros : bands[band_index - 1], band,
                          config.is_edge_energy ? zeros : bands[band_index + 1],
                          config.min_contrast * config.response_per_contrast, extrema);
    for (const auto [x, y] : extrema) {
      const float response = band.at(x, y);
      const bool is_in_tile =
          left + x >= tile.x && left + x < tile.x + tile.width && top + y >= tile.y && top + y < tile.y + tile.height;
      if (!is_in_tile || (config.is_edge_energy && response < 0)) continue;
      const float dx = (band.at(x + 1, y) - band.at(x - 1, y)) / 2;
      const float dy = (band.at(x, y + 1) - band.at(x, y - 1)) / 2;
      const float dxx = band.at(x + 1, y) + band.at(x - 1, y) - 2 * response;
      const float dyy = band.at(x, y + 1) + band.at(x, y - 1) - 2 * response;
      const float dxy =
          (band.at(x + 1, y + 1) + band.at(x - 1, y - 1) - band.at(x + 1, y - 1) - band.at(x - 1, y + 1)) / 4;
      const float determinant = dxx * dyy - dxy * dxy;
      if (determinant * square(kMaxBlobCurvatureRatio + 1) <= square(dxx + dyy) * kMaxBlobCurvatureRatio) continue;
      const float offset_x = std::clamp((dxy * dy - dyy * dx) / determinant, -1.0F, 1.0F);
      const float offset_y = std::clamp((dxy * dx - dxx * dy) / determinant, -1.0F, 1.0F);
      const auto interpolate_at_peak = [&, x = x, y = y](const ConstImageSpan& values) {
        return values.at(x, y) + (offset_x * (values.at(x + 1, y) - values.at(x - 1, y)) +
                                  offset_y * (values.at(x, y + 1) - values.at(x, y - 1))) /
                                     2;
      };
      float finer_response = interpolate_at_peak(bands[band_index - 1]);
      float coarser_response = interpolate_at_peak(bands[band_index + 1]);
      if (config.is_edge_energy) {
        // The response to a thin line decreases monotonically with scale, and has a peak only if weighted by scale.
        if (determinant * square(kMinLineCurvatureRatio + 1) <= square(dxx + dyy) * kMinLineCurvatureRatio &&
            finer_response > interpolate_at_peak(band)) {
          finer_response /= kBandScaleRatio;
          coarser_response *= kBandScaleRatio;
        }
        if (interpolate_at_peak(band) <= std::max(finer_response, coarser_response)) continue;
      }
      const float band_offset = interpolate_parabolic_peak(finer_response, interpolate_at_peak(band), coarser_response);
      const auto pixel_spacing = static_cast<float>(config.pixel_spacing);
      const KeypointKind dog_kind = response > 0 ? KeypointKind::BrightBlob : KeypointKind::DarkBlob;
      keypoints.push_back({(static_cast<float>(left + x) + offset_x) * pixel_spacing,
                           (static_cast<float>(top + y) + offset_y) * pixel_spacing,
                           compute_band_sigma(static_cast<float>(band_index) + band_offset) *
                               static_cast<float>(1 << config.descriptor_level),
                           std::abs(response) / config.response_per_contrast,
                           config.is_edge_energy ? KeypointKind::EdgeEnergyBlob : dog_kind, config.descriptor_level});
    }
  }
}

/// Concatenates the keypoints of `tiles` region by region, so that consecutive queries in a large image hit the cache,
/// and sorts each region by descending contrast.
std::vector<Keypoint> sort_keypoints_by_region(const std::vector<std::vector<Keypoint>>& tiles, int column_count,
                                               ThreadPool& thread_pool) {
  const int row_count = static_cast<int>(tiles.size()) / column_count;
  std::vector<Keypoint> keypoints;
  keypoints.reserve(std::accumulate(tiles.begin(), tiles.end(), std::size_t{0},
                                    [](std::size_t sum, const auto& tile) { return sum + tile.size(); }));
  std::vector<std::ptrdiff_t> region_starts{0};
  for (int top = 0; top < row_count; top += kTilesPerRegionSide) {
    for (int left = 0; left < column_count; left += kTilesPerRegionSide) {
      for (int row = top; row < std::min(top + kTilesPerRegionSide, row_count); ++row) {
        for (int tile_index = row * column_count + left;
             tile_index < row * column_count + std::min(left + kTilesPerRegionSide, column_count); ++tile_index)
          keypoints.insert(keypoints.end(), tiles[tile_index].begin(), tiles[tile_index].end());
      }
      region_starts.push_back(static_cast<std::ptrdiff_t>(keypoints.size()));
    }
  }
  thread_pool.parallel_for(static_cast<int>(region_starts.size()) - 1, [&](int region_index) {
    std::sort(keypoints.begin() + region_starts[region_index], keypoints.begin() + region_starts[region_index + 1],
              [](const Keypoint& a, const Keypoint& b) { return a.contrast > b.contrast; });
  });
  return keypoints;
}

/// `get_image(tile_index, tile)` returns the image, valid in `tile` and its halo, or an empty view to skip the tile.
template <class ImageGetter>
std::vector<Keypoint> detect_blobs(const Box& box, Pixel tile_size, const BlobDetectorConfig& config,
                                   const KeypointFilter& is_suppressed, ThreadPool& thread_pool,
                                   const ImageGetter& get_image) {
  const int column_count = ceil_div(box.width, tile_size.x);
  std::vector<std::vector<Keypoint>> tiles(static_cast<std::size_t>(column_count) * ceil_div(box.height, tile_size.y));
  for_each_tile(box, tile_size.x, tile_size.y, thread_pool, [&](int tile_index, const Box& tile) {
    const ConstImageSpan image = get_image(tile_index, tile);
    if (image.width == 0) return;
    std::vector<Keypoint>& keypoints = tiles[tile_index];
    detect_blobs_in_tile(image, tile, config, keypoints);
    if (is_suppressed)
      keypoints.erase(std::remove_if(keypoints.begin(), keypoints.end(), std::cref(is_suppressed)), keypoints.end());
  });
  return sort_keypoints_by_region(tiles, column_count, thread_pool);
}

/// Returns the absolute value of the finest DoG band of `level_image`, downsampled by two octaves.
FloatImage compute_edge_energy(const ConstImageSpan& level_image, ThreadPool& thread_pool) {
  constexpr int kDownsamplingFactor = 4;
  constexpr int kFilterMargin = 4;  // the combined radius of the three filters, in output pixels
  static const kernels::FilterKernel kernel =
      make_gaussian_kernel(compute_incremental_sigma(Pyramid::kLevelSigma, 2 * Pyramid::kLevelSigma));
  FloatImage energy(ceil_div(level_image.width, kDownsamplingFactor),
                    ceil_div(level_image.height, kDownsamplingFactor));
  for_each_tile(energy.get_box(), kDetectorTileWidth, kDetectorTileHeight / 2, thread_pool, [&](int, const Box& tile) {
    const Box padded_tile = expand_box(tile, kFilterMargin, energy.get_box());
    const int left = kDownsamplingFactor * padded_tile.x, top = kDownsamplingFactor * padded_tile.y;
    const ConstImageSpan source =
        level_image.get_subview(left, top, std::min(kDownsamplingFactor * padded_tile.width, level_image.width - left),
                                std::min(kDownsamplingFactor * padded_tile.height, level_image.height - top));
    const FloatImage tile_energy = downsample_image(downsample_image(compute_rectified_band(source), kernel), kernel);
    for (int y = tile.y; y < tile.y + tile.height; ++y)
      std::copy_n(&tile_energy.at(tile.x - padded_tile.x, y - padded_tile.y), tile.width, &energy.at(tile.x, y));
  });
  return energy;
}

float compute_min_keypoint_contrast(const Pyramid& pyramid, int level, float min_contrast_to_noise) {
  return std::max({min_contrast_to_noise * pyramid.get_noise(level),
                   kMinRelativeKeypointContrast * pyramid.get_contrast(), Pyramid::kIntensityEpsilon});
}

template <class TilePredicate>
std::vector<Keypoint> detect_dog_keypoints_in_tiles(const Pyramid& pyramid, int level, Pixel tile_size,
                                                    ThreadPool& thread_pool, const KeypointFilter& is_suppressed,
                                                    const TilePredicate& is_tile_selected) {
  const BlobDetectorConfig config{1 << level, level, kDogResponsePerContrast,
                                  compute_min_keypoint_contrast(pyramid, level, kMinDogContrastToNoise), false};
  return detect_blobs(pyramid.get_level_box(level), tile_size, config, is_suppressed, thread_pool,
                      [&](int tile_index, const Box& tile) {
                        return is_tile_selected(tile_index)
                                   ? pyramid.get_level(
                                         level, expand_box(tile, kDetectorTileHalo, pyramid.get_level_box(level)))
                                   : ConstImageSpan{};
                      });
}

}  // namespace

Range get_keypoint_scale_range(int level) {
  return {std::ldexp(compute_band_sigma(0.5F), level), std::ldexp(compute_band_sigma(kBandsPerOctave + 0.5F), level)};
}

std::vector<Keypoint> detect_dog_keypoints(const Pyramid& pyramid, int level, ThreadPool& thread_pool,
                                           const KeypointFilter& is_suppressed) {
  return detect_dog_keypoints_in_tiles(pyramid, level, {kDetectorTileWidth, kDetectorTileHeight}, thread_pool,
                                       is_suppressed, [](int) { return true; });
}

std::vector<Keypoint> detect_dog_keypoints_near(const std::vector<Keypoint>& seeds, double max_tile_fraction,
                                                const Pyramid& pyramid, int level, ThreadPool& thread_pool,
                                                const KeypointFilter& is_suppressed) {
  const Box box = pyramid.get_level_box(level);
  const int column_count = ceil_div(box.width, kSeedTileSide), row_count = ceil_div(box.height, kSeedTileSide);
  const auto to_tile_coordinate = [level](float coordinate, int tile_count) {
    return std::clamp((static_cast<int>(coordinate) >> level) / kSeedTileSide, 0, tile_count - 1);
  };
  std::vector<bool> has_seed(static_cast<std::size_t>(column_count) * row_count);
  for (const Keypoint& seed : seeds)
    has_seed[to_tile_coordinate(seed.y, row_count) * column_count + to_tile_coordinate(seed.x, column_count)] = true;
  if (static_cast<double>(std::count(has_seed.begin(), has_seed.end(), true)) >
      max_tile_fraction * column_count * row_count)
    return {};
  return detect_dog_keypoints_in_tiles(pyramid, level, {kSeedTileSide, kSeedTileSide}, thread_pool, is_suppressed,
                                       [&has_seed](int tile_index) { return has_seed[tile_index]; });
}

std::vector<Keypoint> detect_edge_energy_keypoints(const Pyramid& pyramid, int level, ThreadPool& thread_pool,
                                                   const KeypointFilter& is_suppressed) {
  // The edge energy is computed from `level` - 1, and its blobs are detected at the resolution of `level` + 1.
  if (level <= pyramid.get_finest_level() || level + 1 >= pyramid.get_level_count()) return {};
  const FloatImage energy = compute_edge_energy(pyramid.get_level(level - 1), thread_pool);
  const BlobDetectorConfig config{2 << level, level, kEdgeEnergyResponsePerContrast,
                                  compute_min_keypoint_contrast(pyramid, level - 1, kMinEdgeEnergyContrastToNoise),
                                  true};
  return detect_blobs(energy.get_box(), {kDetectorTileWidth, kDetectorTileHeight}, config, is_suppressed, thread_pool,
                      [&](int, const Box&) { return ConstImageSpan(energy); });
}

LogPolarDescriptor compute_descriptor(const Pyramid& pyramid, const Keypoint& keypoint, DescriptorPolarity polarity,
                                      bool mirrored) {
  const float level_scale = 1 / static_cast<float>(1 << keypoint.level);
  const float x = keypoint.x * level_scale;
  const float y = keypoint.y * level_scale;
  const float scale = keypoint.scale * level_scale;
  return compute_descriptor(pyramid.get_level(keypoint.level, compute_sampling_box(x, y, kDescriptorRadius * scale)), x,
                            y, scale, polarity, mirrored);
}

}  // namespace foveate
