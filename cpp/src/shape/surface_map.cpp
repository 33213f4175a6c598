#include "shape/surface_map.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "image/gaussian_filter.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

using kernels::SurfaceBlock;

constexpr float kSupportMaskMargin = 4.0F;  // support_mask falls to 0 this many cells outside the convex hull

constexpr float kEdgeContrastPerGradient = 2.9F;  // the intensity step of an edge with gradient 1 at the map's blur
// The next three are fractions of the typical edge contrast. Holes are segmented from the foreground only if the
// background's deviation is below the first. The foreground weight then rises from 0 to 1 as a cell's difference from
// the background intensity goes from the second to the third.
constexpr float kMaxUniformBackgroundDeviation = 0.15F;
constexpr float kMinForegroundDifference = 0.2F;
constexpr float kFullForegroundDifference = 0.4F;
constexpr int kConvexHullSideCount = 16;
constexpr float kMaxEdgeDominatedAreaRatio = 0.7F;  // foreground cells per cell of edge length
constexpr float kMinSharedEdgeGradient = 0.2F * SurfaceBlock::kTypicalGradient;
constexpr float kMinSharedEdgeCosine = 0.8F;  // between the normal and the map's gradient
constexpr int kSharedEdgeBlockCount = 2;      // the farthest-point order makes this prefix representative

/// Returns the signed distance of each cell of `map` from the convex hull of `edges`, in cells; negative inside. The
/// hull is approximated by kConvexHullSideCount half-planes.
FloatImage compute_hull_distance(const SurfaceMap& map, const EdgeTemplate& edges) {
  FloatImage distance(map.width, map.height, -1e9F);
  for (int side = 0; side < kConvexHullSideCount; ++side) {
    const Point normal = Similarity::from_rotation(360.0 * side / kConvexHullSideCount).transform_vector({1, 0});
    double max_projection = -HUGE_VAL;
    for (int i = 0; i < edges.point_count; ++i)
      max_projection = std::max(max_projection, dot(normal, edges.get_position(i) - map.top_left) / map.cell_size);
    for (int y = 0; y < map.height; ++y) {
      const auto intercept = static_cast<float>(normal.y * y - max_projection);
      const auto slope = static_cast<float>(normal.x);
      float* row = distance.get_row(y);
      for (int x = 0; x < map.width; ++x) row[x] = std::max(row[x], intercept + slope * static_cast<float>(x));
    }
  }
  return distance;
}

struct BackgroundStatistics {
  float intensity, deviation;
};

/// Returns the median and the median absolute deviation of `intensity` in a band around the convex hull. The estimates
/// must be robust, because the inpainted margin of a tight crop contains object intensities.
BackgroundStatistics estimate_background_statistics(const ConstImageSpan& intensity,
                                                    const ConstImageSpan& hull_distance) {
  std::vector<float> values;
  for (int y = 0; y < hull_distance.height; ++y) {
    for (int x = 0; x < hull_distance.width; ++x) {
      if (hull_distance.at(x, y) >= 2.5F && hull_distance.at(x, y) <= 2 * kSupportMaskMargin)
        values.push_back(intensity.at(x, y));
    }
  }
  if (values.empty()) return {0, HUGE_VALF};
  const float median = compute_median(values);
  for (float& value : values) value = std::abs(value - median);
  return {median, compute_median(values)};
}

std::int8_t round_to_int8(float value) {
  return static_cast<std::int8_t>(std::clamp(value, -127.0F, 127.0F) + (value < 0 ? -0.5F : 0.5F));
}

}  // namespace

bool SurfaceMap::is_edge_dominated() const {
  int mask_sum = 0;
  for (const SurfaceBlock& block : blocks)
    mask_sum = std::accumulate(block.foreground_mask.begin(), block.foreground_mask.end(), mask_sum);
  return static_cast<float>(mask_sum) < kMaxEdgeDominatedAreaRatio * SurfaceBlock::kMaskScale * edge_length;
}

float SurfaceMap::compute_shared_edge_fraction(const EdgeTemplate& edges, const Similarity& to_cells,
                                               float polarity) const {
  const kernels::AffineTransform transform =
      (Similarity::from_scale(1, {0.5, 0.5}) * to_cells * Similarity::from_scale(edges.sample_spacing))
          .to_kernel_transform();
  const kernels::AffineTransform rotation =
      (to_cells * Similarity::from_scale(1 / to_cells.get_scale())).to_kernel_transform();
  const ArrayView2D<const SurfaceBlock> block_view = get_block_view();
  const int point_count = std::min(edges.point_count, kSharedEdgeBlockCount * kLaneCount);
  int shared_count = 0;
  for (int first_index = 0; first_index < point_count; first_index += kLaneCount) {
    const kernels::EdgeBlock& points = edges.blocks[first_index / kLaneCount];
    kernels::LaneArray x, y, dx{}, dy{};
    for (int i = 0; i < kLaneCount; ++i) {
      x[i] = transform.xx * points.x[i] + transform.xy * points.y[i] + transform.x0;
      y[i] = transform.yx * points.x[i] + transform.yy * points.y[i] + transform.y0;
    }
    for (int i = 0; i < kLaneCount; ++i) {
      if (!(x[i] >= 0 && y[i] >= 0 && x[i] < static_cast<float>(width) && y[i] < static_cast<float>(height))) continue;
      const auto column = static_cast<unsigned>(x[i]);
      const SurfaceBlock& block = block_view.at(static_cast<int>(column / kLaneCount), static_cast<int>(y[i]));
      dx[i] = block.dx[column % kLaneCount];
      dy[i] = block.dy[column % kLaneCount];
    }
    for (int i = 0; i < kLaneCount; ++i) {
      const float normal_gradient = dx[i] * (rotation.xx * points.nx[i] + rotation.xy * points.ny[i]) +
                                    dy[i] * (rotation.yx * points.nx[i] + rotation.yy * points.ny[i]);
      const float aligned_gradient =
          std::max(polarity * normal_gradient, (1 - std::abs(polarity)) * std::abs(normal_gradient));
      shared_count +=
          static_cast<int>(aligned_gradient > kMinSharedEdgeGradient) &
          static_cast<int>(square(aligned_gradient) > square(kMinSharedEdgeCosine) * (square(dx[i]) + square(dy[i])));
    }
  }
  return static_cast<float>(shared_count) / static_cast<float>(point_count);
}

SurfaceMap build_surface_map(const ObjectPatch& patch, const ScaleSpaceImage& image, const EdgeTemplate& edges) {
  SurfaceMap map;
  map.cell_size = edges.sample_spacing;
  map.edge_length = edges.edge_length;
  map.is_polarity_invariant = patch.has_alpha() && !patch.is_silhouette_only;
  const double margin = (kSupportMaskMargin - 1) * map.cell_size;
  map.top_left = patch.bounds_min - Point{margin, margin};
  map.width = static_cast<int>((patch.bounds_max.x - patch.bounds_min.x + 2 * margin) / map.cell_size) + 2;
  map.height = static_cast<int>((patch.bounds_max.y - patch.bounds_min.y + 2 * margin) / map.cell_size) + 2;

  const FloatImage padded_intensity(map.width + 4, map.height + 4);
  kernels::warp_affine(image.image,
                       (patch.get_transform_to(image) * map.get_cell_to_object() * Similarity::from_scale(1, {-2, -2}))
                           .to_kernel_transform(),
                       padded_intensity);
  const ConstImageSpan intensity = padded_intensity.get_subview(2, 2, map.width, map.height);
  const auto compute_gradient = [&](int x, int y) {
    return Point{(intensity.at(x + 1, y) - intensity.at(x - 1, y)) / 2,
                 (intensity.at(x, y + 1) - intensity.at(x, y - 1)) / 2};
  };
  const FloatImage magnitudes(map.width + 2, map.height + 2);  // padded by one cell on each side
  for (int y = 0; y < magnitudes.height; ++y) {
    for (int x = 0; x < magnitudes.width; ++x)
      magnitudes.at(x, y) = static_cast<float>(length(compute_gradient(x - 1, y - 1)));
  }
  float typical_gradient = 0;
  float strength_sum = 0;
  for (int i = 0; i < edges.point_count; ++i) {
    const Point padded_cell = map.get_cell_to_object().inverse()(edges.get_position(i)) + Point{1.5, 1.5};
    typical_gradient += magnitudes.at(std::clamp(static_cast<int>(padded_cell.x), 0, map.width),
                                      std::clamp(static_cast<int>(padded_cell.y), 0, map.height));
    strength_sum += std::abs(edges.blocks[i / kLaneCount].strength[i % kLaneCount]);
  }
  typical_gradient = std::max(typical_gradient / strength_sum, 1e-6F);

  const FloatImage hull_distance = compute_hull_distance(map, edges);
  const BackgroundStatistics background = estimate_background_statistics(intensity, hull_distance);
  const float edge_contrast = kEdgeContrastPerGradient * typical_gradient;
  const FloatImage foreground(map.width, map.height);
  float background_difference_sum = 0;
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      const float foreground_weight =
          background.deviation < kMaxUniformBackgroundDeviation * edge_contrast
              ? linear_step(std::abs(intensity.at(x, y) - background.intensity) / edge_contrast,
                            kMinForegroundDifference, kFullForegroundDifference)
              : 1;
      background_difference_sum += hull_distance.at(x, y) < 0 ? intensity.at(x, y) - background.intensity : 0;
      const Point position = map.get_cell_to_object()({static_cast<double>(x), static_cast<double>(y)});
      foreground.at(x, y) = patch.has_alpha() ? patch.sample_nearest(patch.alpha, position)
                                              : foreground_weight * linear_step(hull_distance.at(x, y), 0.5F, -0.5F);
    }
  }
  map.is_foreground_bright = background_difference_sum > 0;
  // Blurring and thresholding erodes the mask, because background edges extend 1 or 2 cells into the foreground.
  const FloatImage blurred_foreground = blur_image(foreground, 1.0F);

  map.blocks.resize(static_cast<std::size_t>(ceil_div(map.width, kLaneCount)) * map.height);
  const float gain = SurfaceBlock::kTypicalGradient / typical_gradient;
  const auto [min_intensity, max_intensity] = kernels::compute_value_range(intensity);
  const float intensity_step = (max_intensity - min_intensity + 1e-6F) / 254;
  map.intensity_step = intensity_step;
  map.intensity_offset = min_intensity + 127 * intensity_step;
  map.intensity_gain = intensity_step / typical_gradient;
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      SurfaceBlock& block = map.blocks[y * ceil_div(map.width, kLaneCount) + x / kLaneCount];
      const int lane = x % kLaneCount;
      block.intensity[lane] = round_to_int8((intensity.at(x, y) - min_intensity) / intensity_step - 127);
      block.dx[lane] = round_to_int8(gain * static_cast<float>(compute_gradient(x, y).x));
      block.dy[lane] = round_to_int8(gain * static_cast<float>(compute_gradient(x, y).y));

      const float validity = patch.sample_nearest(
          patch.valid_mask, map.get_cell_to_object()({static_cast<double>(x), static_cast<double>(y)}));
      const float interior = linear_step(blurred_foreground.at(x, y), 0.6F, 0.95F);
      const float support = validity * linear_step(hull_distance.at(x, y), kSupportMaskMargin, kSupportMaskMargin - 1);
      block.hull_distance[lane] = round_to_int8(SurfaceBlock::kDistanceScale * hull_distance.at(x, y));
      map.hull_area += linear_step(hull_distance.at(x, y), 1.0F, 0.0F);
      block.foreground_mask[lane] =
          round_to_int8(patch.is_silhouette_only ? 0 : SurfaceBlock::kMaskScale * validity * interior);
      block.support_mask[lane] =
          round_to_int8(SurfaceBlock::kMaskScale * (patch.is_silhouette_only ? support * (1 - interior) : support));
    }
  }
  return map;
}

}  // namespace foveate
