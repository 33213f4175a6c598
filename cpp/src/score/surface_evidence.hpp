// The evidence that needs the pixels between the lesson's edge points.
#pragma once

#include "refine/similarity_refiner.hpp"
#include "score/match_evaluation.hpp"
#include "score/occluder_estimation.hpp"

namespace foveate {

/// Warps the image onto the lesson's surface map at `state`, brings both to one blur, and compares them. Sets the
/// evidence on extra edges and on the pixels (except color) and `evaluation.clutter`, and extends the mismatch mask.
void measure_surface_evidence(const SimilarityRefiner& refiner, const PoseState& state,
                              const EdgeMeasurements& measurements, const Occluder& occluder,
                              MatchEvaluation& evaluation);

}  // namespace foveate
