// A bar, needle or arc can be displaced along itself with nearly all of its edges still matched (the aperture problem).
// Gauss-Newton cannot align endpoints that are outside its search range, so a line search locates them.
#pragma once

#include "refine/similarity_refiner.hpp"

namespace foveate {

/// If `measurements` has an unmatched point that alone constrains some direction in pose space, moves `state` along
/// that direction to where the point has the highest gradient similarity. Returns whether it found such a pose.
bool search_unconstrained_direction(const SimilarityRefiner& refiner, const EdgeMeasurements& measurements,
                                    float contrast, PoseState& state);

}  // namespace foveate
