// A match has three possible explanations: the whole object with some variation, an exact copy that is partly occluded,
// or a distorted view of a textured object. Each has a cost, which is a weighted sum of mismatches times a factor for
// how easily the match could be chance. The lowest cost counts.
#pragma once

#include <algorithm>
#include <cmath>

#include "foveate/evidence.hpp"
#include "score/parameters.hpp"

namespace foveate {

/// Returns 1 / (1 + 2/3 cost^2): 1 for an exact copy, and kDefaultMinScore at a cost of 1.
float compute_score(const Evidence& evidence, const ScoreParameters& parameters);

/// The inverse of that function.
inline float convert_score_to_cost(float score) { return std::sqrt(1.5F * (1 / std::max(score, 1e-9F) - 1)); }

}  // namespace foveate
