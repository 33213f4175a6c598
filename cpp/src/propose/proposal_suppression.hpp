#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "candidates/candidate_grid.hpp"
#include "candidates/hypothesis.hpp"
#include "features/keypoint_detector.hpp"
#include "propose/parameters.hpp"

namespace foveate {

enum class KeypointStatus : std::uint8_t {
  Suppressed,   ///< on a candidate that allows no further query there
  OnCandidate,  ///< on a candidate that a query may still improve on
  Uncovered,    ///< on no candidate that suppresses keypoints
};

/// The feedback from candidates to the propose step: which keypoints and hypotheses the candidates already explain.
/// The const methods may be called concurrently.
class ProposalSuppression {
 public:
  /// The arguments must outlive the object, which observes later insertions into `candidates`.
  ProposalSuppression(const SearchContext& context, const ProposalParameters& parameters,
                      const CandidateGrid& candidates)
      : context_(context), parameters_(parameters), candidates_(candidates) {}

  /// Returns whether a candidate explains its region: it is confident, or a certain match outside the limits.
  bool suppresses_keypoints(int candidate_index) const;

  /// Returns whether `keypoint` lies in the support of a candidate that suppresses keypoints.
  bool is_keypoint_covered(const Keypoint& keypoint) const;
  /// Returns whether such a candidate is certain and has no mismatch near `keypoint`, so that no query is allowed.
  bool is_keypoint_explained(const Keypoint& keypoint) const;
  /// Returns whether the square around `center` with `side` lies on a good candidate and has none of its mismatches.
  bool is_region_explained(Point center, double side) const;
  /// Charges one query to each candidate that covers `keypoint`, up to the first whose budget is spent.
  KeypointStatus consume_query_budget(const Keypoint& keypoint);

  /// Returns whether a confident candidate owns the edges that `hypothesis` needs, and has a coarse coverage above
  /// `expected_coverage + margin`. `expected_coverage` is the fraction of the hypothesis's edges expected to match.
  bool is_hypothesis_dominated(const Hypothesis& hypothesis, float expected_coverage, float margin) const;

 private:
  /// Returns the total number of queries that a candidate allows at `keypoint`; empty if it does not cover it.
  std::optional<int> find_query_budget(int candidate_index, const Keypoint& keypoint) const;

  const SearchContext& context_;
  const ProposalParameters& parameters_;
  const CandidateGrid& candidates_;
  std::vector<int> query_counts_;  // the queries charged to each candidate
};

}  // namespace foveate
