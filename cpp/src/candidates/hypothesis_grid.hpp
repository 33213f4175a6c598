#pragma once

#include <vector>

#include "candidates/hypothesis.hpp"
#include "candidates/search_context.hpp"
#include "candidates/uniform_grid.hpp"

namespace foveate {

/// A spatial index of the hypotheses that reached the score step, so that no pose is scored twice. Each `tolerance` is
/// that of are_poses_equivalent.
class HypothesisGrid {
 public:
  explicit HypothesisGrid(const SearchContext& context);

  /// Inserts `hypothesis` unless has_nearby_hypothesis(hypothesis, tolerance). Returns whether it was inserted.
  bool insert_hypothesis(const Hypothesis& hypothesis, double tolerance);

  /// Returns whether the grid contains the lesson of `hypothesis` at an equivalent pose.
  bool has_nearby_hypothesis(const Hypothesis& hypothesis, double tolerance) const;

 private:
  const SearchContext& context_;
  UniformGrid grid_;  // lists each hypothesis in the cell of its center
  std::vector<Hypothesis> hypotheses_;
};

}  // namespace foveate
