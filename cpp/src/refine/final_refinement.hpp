#pragma once

#include "refine/similarity_refiner.hpp"

namespace foveate {

/// Refines a pose that has converged on `scoring_level` through the finer levels to its reported accuracy, and removes
/// the offset that an illumination gradient causes.
PoseState refine_final_pose(const SimilarityRefiner& refiner, PoseState state, int scoring_level);

}  // namespace foveate
