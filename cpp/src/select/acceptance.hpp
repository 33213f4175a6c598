#pragma once

#include "candidates/search_context.hpp"
#include "candidates/search_trace.hpp"

namespace foveate {

/// Tests one candidate against the `min_score`, `scale` and `angle` limits of its lesson.
class AcceptanceCriteria {
 public:
  explicit AcceptanceCriteria(const SearchContext& context) : context_(context) {}

  /// Returns the first limit that `candidate` violates, or RejectionReason::None.
  RejectionReason find_violation(const Candidate& candidate) const;

  bool passes_limits(const Candidate& candidate) const { return find_violation(candidate) == RejectionReason::None; }

  /// Returns whether the scale and angle of `candidate` are within the limits.
  bool is_pose_allowed(const Candidate& candidate) const;
  /// Returns whether `candidate` has an allowed pose and reaches kDefaultMinScore. Only such a candidate prunes other
  /// work. It does not depend on `min_score`, which therefore only filters the result.
  bool is_confident(const Candidate& candidate) const {
    return candidate.evaluation.score >= kDefaultMinScore && is_pose_allowed(candidate);
  }

 private:
  RejectionReason find_pose_violation(const Candidate& candidate) const;

  const SearchContext& context_;
};

}  // namespace foveate
