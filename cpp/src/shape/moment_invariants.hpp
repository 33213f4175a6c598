#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "shape/shape_model.hpp"

namespace foveate {

/// Lessons of equal shape whose sizes differ by less than this ratio cannot be distinguished by size.
inline constexpr float kMaxDuplicateSizeRatio = 1.025F;

/// Moments of a shape's edge points that are invariant to rotation, reflection and scale. Similar lessons have nearly
/// equal moments.
struct MomentInvariants {
  static constexpr std::size_t kMomentCount = 7;
  static constexpr float kSameShapeTolerance = 0.04F;  ///< the maximum distance between two images of one shape

  std::array<float, kMomentCount> moments{};
  float rms_radius = 0;  ///< the root-mean-square distance of the edge points from the center, in lesson pixels

  /// Returns the Chebyshev distance between `moments` and `other.moments`.
  float compute_distance(const MomentInvariants& other) const {
    float max_difference = 0;
    for (std::size_t k = 0; k < kMomentCount; ++k)
      max_difference = std::max(max_difference, std::abs(moments[k] - other.moments[k]));
    return max_difference;
  }
};

MomentInvariants compute_moment_invariants(const ShapeModel& shape);

}  // namespace foveate
