#include "shape/edge_template.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <limits>
#include <numeric>

#include "image/pyramid.hpp"
#include "util/quantile.hpp"
#include "util/subsample.hpp"

namespace foveate {
namespace {

using kernels::EdgeBlock;
using kernels::EdgeMeasurementBlock;

constexpr float kMinTemplateEdgeToNoise = 5.0F;   // in standard deviations of the gradient noise
constexpr float kMinRelativeEdgeStrength = 0.2F;  // as a fraction of the typical strength
// The typical strength is this quantile of the edges with at least kMinRelativeEdgeStrength of the maximum.
constexpr float kTypicalStrengthQuantile = 0.75F;
constexpr float kFullWeightStrength = 0.8F;      // the fraction of the typical strength at which the weight saturates
constexpr float kLeverageWeightFraction = 0.3F;  // the fraction of the total weight that is distributed by leverage
constexpr float kMaxRelativeLeverage = 20.0F;    // in multiples of the mean leverage
// In farthest-point sampling, normals that differ by a unit vector are as distant as positions this many radii apart.
constexpr float kNormalDistanceWeight = 0.35F;
constexpr float kMinMaskedEdgeExtent = 3;  // in lesson pixels, to either side of a point along its edge
constexpr int kMaxTemplatePointCount = EdgeTemplate::kMaxBlockCount * kLaneCount;

constexpr kernels::LaneArray EdgeBlock::* kEdgeBlockFields[] = {&EdgeBlock::x,
                                                                &EdgeBlock::y,
                                                                &EdgeBlock::nx,
                                                                &EdgeBlock::ny,
                                                                &EdgeBlock::strength,
                                                                &EdgeBlock::weight,
                                                                &EdgeBlock::subpixel_offset,
                                                                &EdgeBlock::offset_per_blur,
                                                                &EdgeBlock::intensity,
                                                                &EdgeBlock::segment_weight};

/// Appends a zero-initialized point to `edges` and returns its lane in the last block.
int append_edge_point(EdgeTemplate& edges) {
  if (edges.point_count % kLaneCount == 0) edges.blocks.emplace_back();
  return edges.point_count++ % kLaneCount;
}

/// Returns one point per template sample along each ridge of the gradient magnitude. The points lie on the sample grid,
/// up to half a sample from the ridge.
EdgeTemplate detect_gradient_ridges(const ObjectPatch& patch, const ScaleSpaceImage& image, float sample_spacing,
                                    const std::optional<Bounds>& region) {
  // The outer 2 samples of the grid hold no point. The object's bounds are approximate, so they get a margin.
  const Point margin = region ? Point{2, 2} : Point{3, 3};
  const Bounds bounds = region.value_or(Bounds{patch.bounds_min, patch.bounds_max});
  const Point grid_origin = (1 / sample_spacing) * bounds.low - margin;
  const Point extent = (1 / sample_spacing) * (bounds.high - bounds.low) + 2 * margin;
  const FloatImage intensity(static_cast<int>(extent.x) + 2, static_cast<int>(extent.y) + 2);
  kernels::warp_affine(
      image.image,
      (patch.get_transform_to(image) * Similarity::from_scale(sample_spacing, sample_spacing * grid_origin))
          .to_kernel_transform(),
      intensity);
  const FloatImage energy(intensity.width, intensity.height, 0);
  for (int y = 1; y + 1 < intensity.height; ++y) {
    const float* row = intensity.get_row(y);
    float* energy_row = energy.get_row(y);
    for (int x = 1; x + 1 < intensity.width; ++x)
      energy_row[x] = square(row[x + 1] - row[x - 1]) + square(row[x + intensity.stride] - row[x - intensity.stride]);
  }
  const float min_gradient =
      std::max({kMinTemplateEdgeToNoise * patch.noise_sigma * compute_gradient_noise(image.blur_sigma) * sample_spacing,
                Pyramid::kIntensityEpsilon,
                square(kMinRelativeEdgeStrength) * std::sqrt(kernels::compute_value_range(energy).high) / 2});
  EdgeTemplate edges;
  edges.sample_spacing = sample_spacing;
  for (int y = 2; y + 2 < intensity.height; ++y) {
    for (int x = 2; x + 2 < intensity.width; ++x) {
      const float* center = &energy.at(x, y);
      if (*center <= square(2 * min_gradient)) continue;
      const float dx = intensity.at(x + 1, y) - intensity.at(x - 1, y);
      const float dy = intensity.at(x, y + 1) - intensity.at(x, y - 1);
      const std::ptrdiff_t neighbor_offset = std::abs(dx) > std::abs(dy) ? 1 : energy.stride;
      if (*center <= center[-neighbor_offset] || *center < center[neighbor_offset]) continue;
      const float magnitude = std::sqrt(*center);
      const Point position = grid_origin + Point{static_cast<double>(x), static_cast<double>(y)};
      const Point normal_offset = (0.6 / magnitude) * Point{dx, dy};
      const auto is_valid = [&](Point offset) {
        return patch.sample_nearest(patch.valid_mask, sample_spacing * (position + offset)) >= 0.5F;
      };
      // An edge must continue within a mask. Those that cross its border are fragments of the background if the mask is
      // slightly too large.
      const Point tangent_offset = (kMinMaskedEdgeExtent / (sample_spacing * magnitude)) * Point{-dy, dx};
      const auto is_valid_side = [&](Point offset) {
        return is_valid(offset) &&
               (!patch.has_mask || (is_valid(offset + tangent_offset) && is_valid(offset - tangent_offset)));
      };
      if (!is_valid_side(normal_offset) && !is_valid_side(-1 * normal_offset)) continue;
      const int lane = append_edge_point(edges);
      EdgeBlock& block = edges.blocks.back();
      block.x[lane] = static_cast<float>(position.x);
      block.y[lane] = static_cast<float>(position.y);
      block.nx[lane] = dx / magnitude;
      block.ny[lane] = dy / magnitude;
      block.strength[lane] = magnitude / 2;
    }
  }
  return edges;
}

/// Returns a representative edge strength that is robust to a few strong highlights and to many weak texture edges.
float compute_typical_strength(const EdgeTemplate& edges) {
  std::vector<float> strengths;
  for (const EdgeBlock& block : edges.blocks)
    strengths.insert(strengths.end(), block.strength.begin(), block.strength.end());
  const float min_strength = kMinRelativeEdgeStrength * *std::max_element(strengths.begin(), strengths.end());
  strengths.erase(
      std::remove_if(strengths.begin(), strengths.end(), [=](float strength) { return strength < min_strength; }),
      strengths.end());
  return compute_quantile(strengths, kTypicalStrengthQuantile);
}

/// Measures `edges` in `image`, a scale-space image of the `patch` that they were extracted from.
std::vector<EdgeMeasurementBlock> measure_edges_in_patch(const EdgeTemplate& edges, const ObjectPatch& patch,
                                                         const ScaleSpaceImage& image) {
  std::vector<EdgeMeasurementBlock> measurements(edges.blocks.size());
  kernels::measure_edges(
      {edges.blocks.data(), static_cast<int>(measurements.size()), image.image,
       (patch.get_transform_to(image) * Similarity::from_scale(edges.sample_spacing)).to_kernel_transform(), 1},
      0, 1, measurements.data());
  return measurements;
}

/// Increases the weight of points with high statistical leverage: the few that constrain a pose parameter which the
/// others leave free, such as the ends of a bar.
void reweight_by_leverage(EdgeTemplate& edges, float radius) {
  // With the ridge, a parameter that no point constrains, such as the rotation of a disk, contributes no leverage.
  constexpr float kRidge = 0.003F;
  std::vector<Eigen::Vector4f> jacobians;
  Eigen::Matrix4f information = Eigen::Matrix4f::Zero();
  float total_weight = 0;
  for (int i = 0; i < edges.point_count; ++i) {
    jacobians.emplace_back(edges.compute_jacobian(i, radius).data());
    information += edges.get_weight(i) * jacobians.back() * jacobians.back().transpose();
    total_weight += edges.get_weight(i);
  }
  const Eigen::Matrix4f covariance = (information / total_weight + kRidge * Eigen::Matrix4f::Identity()).inverse();
  const float mean_leverage = (covariance * information).trace() / total_weight;
  for (int i = 0; i < edges.point_count; ++i) {
    const float leverage = std::min(jacobians[i].dot(covariance * jacobians[i]) / mean_leverage, kMaxRelativeLeverage);
    edges.blocks[i / kLaneCount].weight[i % kLaneCount] *=
        1 - kLeverageWeightFraction + kLeverageWeightFraction * leverage;
  }
}

/// Sets segment_weight so that it sums to about 1 over each straight segment. A straight edge of any length can match
/// by one coincidence, whereas a curve needs one per approximately straight piece.
void assign_segment_weights(EdgeTemplate& edges) {
  constexpr float kMinParallelCosine = 0.94F;
  constexpr float kMaxCollinearDistance = 1.0F;  // in template samples
  for (int i = 0; i < edges.point_count; ++i) {
    EdgeBlock& block = edges.blocks[i / kLaneCount];
    const float x = block.x[i % kLaneCount], y = block.y[i % kLaneCount], nx = block.nx[i % kLaneCount],
                ny = block.ny[i % kLaneCount];
    kernels::LaneArray collinear_counts{};
    for (const EdgeBlock& other : edges.blocks) {
      for (int j = 0; j < kLaneCount; ++j) {
        const bool is_parallel = other.nx[j] * nx + other.ny[j] * ny > kMinParallelCosine;
        const bool is_on_line = std::abs((other.x[j] - x) * nx + (other.y[j] - y) * ny) < kMaxCollinearDistance;
        collinear_counts[j] += static_cast<float>(static_cast<int>(is_parallel) & static_cast<int>(is_on_line));
      }
    }
    // The + 1: adjacent points measure the same pixels, so even the tightest curve has one segment per few samples.
    block.segment_weight[i % kLaneCount] =
        std::min(block.weight[i % kLaneCount], 1.0F) /
        (std::accumulate(collinear_counts.begin(), collinear_counts.end(), 0.0F) + 1);
  }
}

/// Returns a permutation of the point indices. The first kFarthestPointBlockCount blocks are chosen by weighted
/// farthest-point sampling over position and normal; the remaining points keep their order.
std::vector<int> compute_farthest_point_order(const EdgeTemplate& edges, float radius) {
  const float normal_weight = square(kNormalDistanceWeight * radius / edges.sample_spacing);
  std::vector<kernels::LaneArray> min_distances(edges.blocks.size());  // squared and weighted, to the selected points
  for (kernels::LaneArray& distances : min_distances) distances.fill(std::numeric_limits<float>::max() / 64);
  std::vector<int> order;
  std::vector<bool> is_selected(edges.point_count);
  for (int next = 0; static_cast<int>(order.size()) <
                     std::min(edges.point_count, EdgeTemplate::kFarthestPointBlockCount * kLaneCount);) {
    order.push_back(next);
    is_selected[next] = true;
    const EdgeBlock& selected = edges.blocks[next / kLaneCount];
    const float x = selected.x[next % kLaneCount], y = selected.y[next % kLaneCount],
                nx = selected.nx[next % kLaneCount], ny = selected.ny[next % kLaneCount];
    kernels::LaneArray lane_maxima{};
    for (std::size_t block_index = 0; block_index < min_distances.size(); ++block_index) {
      const EdgeBlock& other = edges.blocks[block_index];
      for (int i = 0; i < kLaneCount; ++i) {
        const float squared_distance = square(other.x[i] - x) + square(other.y[i] - y) +
                                       normal_weight * (square(other.nx[i] - nx) + square(other.ny[i] - ny));
        min_distances[block_index][i] = std::min(min_distances[block_index][i], squared_distance * other.weight[i]);
        lane_maxima[i] = std::max(lane_maxima[i], min_distances[block_index][i]);
      }
    }
    const auto* const maximum = std::max_element(lane_maxima.begin(), lane_maxima.end());
    if (*maximum <= 0) break;
    for (next = static_cast<int>(maximum - lane_maxima.data());
         min_distances[next / kLaneCount][next % kLaneCount] != *maximum;)
      next += kLaneCount;
  }
  for (int i = 0; i < edges.point_count; ++i) {
    if (!is_selected[i]) order.push_back(i);
  }
  return order;
}

}  // namespace

EdgeTemplate EdgeTemplate::select_points(const std::vector<int>& indices) const {
  EdgeTemplate subset{sample_spacing, edge_length, 0, {}};
  subset.blocks.reserve(ceil_div(static_cast<int>(indices.size()), kLaneCount));
  for (const int i : indices) {
    const int lane = append_edge_point(subset);
    for (const auto field : kEdgeBlockFields)
      (subset.blocks.back().*field)[lane] = (blocks[i / kLaneCount].*field)[i % kLaneCount];
  }
  return subset;
}

EdgeTemplate extract_edge_template(const ObjectPatch& patch, const ScaleSpaceImage& image,
                                   const ScaleSpaceImage& blurrier_image, float sample_spacing,
                                   const std::optional<Bounds>& region) {
  EdgeTemplate edges = detect_gradient_ridges(patch, image, sample_spacing, region);
  if (edges.point_count == 0) return edges;
  const float typical_strength = compute_typical_strength(edges);

  // Move each point to the gradient peak that the search's kernel measures, and drop those that it does not detect.
  std::vector<EdgeMeasurementBlock> measurements = measure_edges_in_patch(edges, patch, image);
  std::vector<int> retained_indices;
  for (int i = 0; i < edges.point_count; ++i) {
    EdgeBlock& block = edges.blocks[i / kLaneCount];
    const EdgeMeasurementBlock& measured = measurements[i / kLaneCount];
    const int lane = i % kLaneCount;
    if (block.strength[lane] < kMinRelativeEdgeStrength * typical_strength || measured.edge_confidence[lane] < 0.9F ||
        std::abs(measured.offset[lane]) > 0.8F)
      continue;
    block.x[lane] += measured.offset[lane] * block.nx[lane];
    block.y[lane] += measured.offset[lane] * block.ny[lane];
    // The points of a diagonal edge are farther apart than those of an axis-aligned one.
    const float arc_length = 1 / std::max(std::abs(block.nx[lane]), std::abs(block.ny[lane]));
    block.weight[lane] = arc_length * std::min(block.strength[lane] / (kFullWeightStrength * typical_strength), 1.0F);
    block.strength[lane] = measured.strength[lane] / typical_strength;
    edges.edge_length += block.weight[lane];
    retained_indices.push_back(i);
  }
  edges = edges.select_points(subsample_evenly(retained_indices, kMaxTemplatePointCount));
  if (edges.point_count == 0) return edges;

  measurements = measure_edges_in_patch(edges, patch, image);
  const std::vector<EdgeMeasurementBlock> blurrier_measurements = measure_edges_in_patch(edges, patch, blurrier_image);
  for (int i = 0; i < edges.point_count; ++i) {
    EdgeBlock& block = edges.blocks[i / kLaneCount];
    const int lane = i % kLaneCount;
    block.subpixel_offset[lane] = measurements[i / kLaneCount].subpixel_offset[lane];
    block.intensity[lane] =
        (measurements[i / kLaneCount].center_intensity[lane] - measurements[0].center_intensity[0]) / typical_strength;
    block.offset_per_blur[lane] = std::clamp(
        blurrier_measurements[i / kLaneCount].subpixel_offset[lane] - block.subpixel_offset[lane], -1.0F, 1.0F);
    // A negative strength allows either polarity. It marks the silhouette of an alpha-masked lesson.
    const auto faces_background = [&](double side) {
      const Point step = side * sample_spacing * edges.get_normal(i);
      return patch.sample_nearest(patch.alpha, edges.get_position(i) + 1.5 * step) <
             patch.sample_nearest(patch.alpha, edges.get_position(i) - 0.5 * step) - 0.25F;
    };
    if (patch.has_alpha() && faces_background(patch.background_sign)) {
      block.strength[lane] = -block.strength[lane];
    }
    if (patch.is_silhouette_only) block.strength[lane] = std::abs(block.strength[lane]);
  }
  assign_segment_weights(edges);
  reweight_by_leverage(edges, patch.radius);
  return edges.select_points(compute_farthest_point_order(edges, patch.radius));
}

}  // namespace foveate
