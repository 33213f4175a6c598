// Which level, points and poses the sweep uses for a lesson. A plan depends on the lesson and its limits alone.
#pragma once

#include <array>
#include <vector>

#include "geometry/similarity.hpp"
#include "kernels/orientation_sweep.hpp"
#include "model/lesson_model.hpp"
#include "model/resolved_limits.hpp"
#include "propose/sweep_parameters.hpp"

namespace foveate {

/// The sweep's levels are the pyramid's and one between each two: their pixel sizes are 1, 1.5, 2, 3, 4, 6 and so on.
struct SweepLevel {
  int index = 0;

  /// Returns the pyramid level that this one equals, or is resampled from.
  int get_pyramid_level() const { return index / 2; }
  bool is_resampled() const { return index % 2 != 0; }
  double get_pixel_size() const { return (is_resampled() ? 1.5 : 1.0) * (1 << get_pyramid_level()); }
};

/// One lesson at one scale.
struct SweepPlan {
  int lesson_index = 0;
  double scale = 1;
  int scale_count = 1;  ///< the number of plans of the same lesson
  SweepLevel level;
  double rms_radius = 0;  ///< of the lesson's edges, in level pixels
  int extent = 0;         ///< an upper bound on the coordinates of its points at any angle, in level pixels
  /// Runs of neighboring rotations, each at most 90 degrees wide. The sweep keeps the best of a sector at each
  /// position.
  std::vector<std::vector<Similarity>> sectors;

  int get_rotation_count() const;
};

/// Returns the plans that together cover every scale, angle and mirror image within `limits`. No plan uses a pyramid
/// level from `pyramid_level_count` on.
std::vector<SweepPlan> make_sweep_plans(const LessonModel& model, int lesson_index, const ResolvedLimits& limits,
                                        int pyramid_level_count, const SweepParameters& parameters);

/// An edge point in level pixels, relative to the lesson's center.
struct SweepPoint {
  float x = 0;
  float y = 0;
  float orientation = 0;  ///< of its normal, in units of one orientation bin
};
using SweepPoints = std::array<SweepPoint, kernels::kSweepPointCount>;

/// Returns strong, evenly spread edge points of `shape` with balanced orientations.
SweepPoints select_sweep_points(const ShapeModel& shape, const SweepPlan& plan, const SweepParameters& parameters);

/// Returns the offsets of `points` after `rotation`, in response maps with `row_stride` bytes between rows.
kernels::SweepOffsets compute_sweep_offsets(const SweepPoints& points, const Similarity& rotation, int row_stride);

}  // namespace foveate
