#pragma once

#include <array>
#include <optional>
#include <vector>

#include "kernels/edge_measurement.hpp"
#include "shape/object_patch.hpp"

namespace foveate {

/// All edge points of a lesson, interior ones included, as they appear on a pyramid level with a pixel size of
/// `sample_spacing`. The blocks store positions in template samples, that is, in multiples of `sample_spacing`.
struct EdgeTemplate {
  /// The points of this many leading blocks are in farthest-point order, so any prefix of them represents the template.
  static constexpr int kFarthestPointBlockCount = 4;
  static constexpr int kMaxBlockCount = 48;
  static constexpr float kMinStrongEdgeStrength = 0.6F;  ///< illumination seldom removes an edge of this strength

  float sample_spacing = 1;  ///< in lesson pixels
  float edge_length = 0;     ///< the total, in template samples, with weak edges down-weighted
  int point_count = 0;
  std::vector<kernels::EdgeBlock> blocks;

  /// Returns the position of point `i` in object coordinates.
  Point get_position(int i) const {
    return sample_spacing * Point{blocks[i / kLaneCount].x[i % kLaneCount], blocks[i / kLaneCount].y[i % kLaneCount]};
  }
  Point get_normal(int i) const {
    return {blocks[i / kLaneCount].nx[i % kLaneCount], blocks[i / kLaneCount].ny[i % kLaneCount]};
  }
  float get_weight(int i) const { return blocks[i / kLaneCount].weight[i % kLaneCount]; }

  float get_strength(int index) const { return std::abs(blocks[index / kLaneCount].strength[index % kLaneCount]); }
  bool is_strong(int i) const {
    return std::abs(blocks[i / kLaneCount].strength[i % kLaneCount]) >= kMinStrongEdgeStrength;
  }

  /// Returns the derivatives of the displacement of point `i` along its normal with respect to x, y, scale and
  /// rotation. Scale and rotation are parameterized by the displacement that they cause at `radius`.
  std::array<float, kernels::kPoseParameterCount> compute_jacobian(int i, float radius) const {
    const Point position = (1 / radius) * get_position(i);
    const Point normal = get_normal(i);
    return {static_cast<float>(normal.x), static_cast<float>(normal.y), static_cast<float>(dot(normal, position)),
            static_cast<float>(normal.y * position.x - normal.x * position.y)};
  }

  /// Returns a template of the points at `indices`, in that order.
  EdgeTemplate select_points(const std::vector<int>& indices) const;
};

/// The effective Gaussian sigma of a bilinearly sampled pyramid level, in pixels of that level.
inline constexpr float kSampledBlur = 0.965F;

/// `image` is `patch` at a blur of kSampledBlur * `sample_spacing`, and `blurrier_image` is half an octave blurrier.
/// With `region`, in object coordinates, only the edges within it count, also for the typical strength.
EdgeTemplate extract_edge_template(const ObjectPatch& patch, const ScaleSpaceImage& image,
                                   const ScaleSpaceImage& blurrier_image, float sample_spacing,
                                   const std::optional<Bounds>& region = {});

}  // namespace foveate
