// From one hypothesis to a scored candidate, coarse to fine, with an early exit at each stage.
#pragma once

#include <cstdint>
#include <optional>

#include "candidates/hypothesis.hpp"
#include "candidates/search_context.hpp"
#include "search/parameters.hpp"

namespace foveate {

/// Refines `hypothesis` with a few edge points on coarse levels, and updates its `coarse_coverage` and `contrast`.
/// Returns whether it is worth scoring: its coverage is sufficient and its scale is near the limits.
bool refine_hypothesis(const SearchContext& context, const SearchParameters& parameters, Hypothesis& hypothesis);

/// Whether to try the near-symmetric rotations, which the coarse refinement cannot tell from the correct one.
enum class RotationSearch : std::uint8_t { NearSymmetries, None };

/// Whether to retry a poor score with more defocus. A retry may find an object, but seldom
/// outranks a conflicting candidate.
enum class ScoreRetries : std::uint8_t { IfPoor, None };

/// Refines `hypothesis` with the whole edge template and scores it. Returns nothing if its coverage is too low.
std::optional<Candidate> verify_hypothesis(const SearchContext& context, const SearchParameters& parameters,
                                           const Hypothesis& hypothesis,
                                           RotationSearch rotation_search = RotationSearch::NearSymmetries,
                                           ScoreRetries retries = ScoreRetries::IfPoor);

}  // namespace foveate
