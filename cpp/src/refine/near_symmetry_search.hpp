#pragma once

#include "refine/similarity_refiner.hpp"
#include "shape/symmetry.hpp"

namespace foveate {

/// Returns `state` composed with the near-symmetry rotation that gives the discriminative points their highest gradient
/// similarity, or `state` itself if no rotation improves on it. `contrast` is an estimate of the object's.
PoseState search_near_symmetries(const SimilarityRefiner& refiner, const Symmetry& symmetry, const PoseState& state,
                                 float contrast);

}  // namespace foveate
