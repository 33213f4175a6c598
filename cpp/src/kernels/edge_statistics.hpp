// Reduces the edge measurements of a whole template to the evidence that scoring uses.
#pragma once

#include <vector>

#include "foveate/evidence.hpp"
#include "kernels/edge_measurement.hpp"
#include "kernels/surface_comparison.hpp"

namespace foveate::kernels {

struct EdgeStatisticsInputs {
  const EdgeBlock* edges;
  const EdgeMeasurementBlock* measurements;
  const LaneArray* validity;  ///< for each block, 1 at the points on valid pixels; null if all pixels are valid
  int block_count;
  float gain;                 ///< MeasurementSummary::gain
  float min_strong_strength;  ///< template edges below it are weak
  bool is_foreground_bright;  ///< in the lesson, so the normals point into the foreground
  OccluderBand occluder;      ///< in template samples
};

/// Sets the fields of `evidence` on missing and matched edges (except `two_sided_occluder` and `edge_bias`),
/// `segment_count`, `texture` and `weak_edge_fraction`. Appends the index of each strong, unmatched point on a valid
/// pixel to `unmatched_indices`.
void accumulate_edge_statistics(const EdgeStatisticsInputs& inputs, Evidence& evidence,
                                std::vector<int>& unmatched_indices);

/// An unmatched edge counts as reversed, and so as present, as its opposite gradient rises between these fractions of a
/// typical edge's.
inline constexpr float kMinReversedStrength = 0.08F;
inline constexpr float kFullReversedStrength = 0.16F;

}  // namespace foveate::kernels
