// The text of ExplainedCandidate::reason, and the options that would admit the candidate.
#pragma once

#include <string>

#include "foveate/explanation.hpp"
#include "model/resolved_limits.hpp"
#include "refine/pose_state.hpp"

namespace foveate {

/// Appends `reason` to `candidate.reason`.
void add_reason(ExplainedCandidate& candidate, const std::string& reason);

/// Adds a reason and an admitting limit if `scale` is outside `limits.scale`.
void add_scale_violation(const ResolvedLimits& limits, double scale, ExplainedCandidate& candidate);

/// Adds a reason and an admitting limit if `angle` is outside `limits.angle` after every rotation of the symmetry.
void add_angle_violation(const ResolvedLimits& limits, double angle, ExplainedCandidate& candidate);

/// Adds a reason and an admitting limit for each of `limits` that `candidate.match` or its `polarity` violates.
void add_limit_violations(const ResolvedLimits& limits, ContrastPolarity polarity, ExplainedCandidate& candidate);

/// Adds a reason for each of `options.labels` and `options.roi` that excludes the candidate.
void add_filter_violations(const FindOptions& options, ExplainedCandidate& candidate);

/// Adds the reason that a candidate with `suppressor_label` and `suppressor_score` owns the same edges.
void add_suppression_reason(const std::string& suppressor_label, double suppressor_score,
                            ExplainedCandidate& candidate);

}  // namespace foveate
