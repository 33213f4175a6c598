// Distinguishes occluded edges from absent ones: an occluder leaves one contiguous region without matched edges.
#pragma once

#include <algorithm>
#include <cmath>

#include "refine/similarity_refiner.hpp"
#include "score/parameters.hpp"

namespace foveate {

/// The band `min_offset <= dot(normal, position) <= max_offset`, in object coordinates; either offset may be infinite.
/// Within the small extent of an object it approximates most occluders: the border of a large object, a finger or a
/// cable. The default band is empty.
struct Occluder {
  Point normal;  ///< a unit vector
  double min_offset = HUGE_VAL;
  double max_offset = -HUGE_VAL;
  bool is_two_sided = false;  ///< whether both offsets are finite, so that the object is visible on both sides

  /// Returns the distance from `position` to the nearer boundary: positive inside the band, negative outside.
  double compute_depth(Point position) const {
    return std::min(dot(normal, position) - min_offset, max_offset - dot(normal, position));
  }

  /// Returns the band on a grid with its first point at `origin` and `spacing` between points.
  kernels::OccluderBand to_band(Point origin, double spacing) const {
    const auto convert = [&](double offset) {
      return static_cast<float>(std::clamp((offset - dot(normal, origin)) / spacing, -1e6, 1e6));
    };
    return {static_cast<float>(normal.x), static_cast<float>(normal.y), convert(min_offset), convert(max_offset)};
  }
};

/// Returns the band that best accounts for the missing edges of `measurements`, or an empty band if none has a positive
/// vote. `radius` is the shape's.
Occluder estimate_occluder(const EdgeMeasurements& measurements, float radius, const ScoreParameters& parameters);

}  // namespace foveate
