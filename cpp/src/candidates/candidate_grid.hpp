#pragma once

#include <vector>

#include "candidates/candidate.hpp"
#include "candidates/search_context.hpp"
#include "candidates/uniform_grid.hpp"

namespace foveate {

/// What the select step concluded about a candidate when it was inserted.
struct CandidateState {
  float selection_score = 0;
  bool is_confident = false;  ///< see AcceptanceCriteria::is_confident
};

/// The candidates of one search in the order of insertion, with a spatial index and queries on their shared edges.
class CandidateGrid {
 public:
  /// Two candidates conflict if more than `conflict_threshold` of the edges of either lie on edges of the other.
  CandidateGrid(const SearchContext& context, float conflict_threshold);

  /// Invalidates references to candidates.
  void insert_candidate(const Candidate& candidate, const CandidateState& state);
  /// Replaces the evaluation of a candidate, and leaves its CandidateState unchanged.
  void set_evaluation(int index, const MatchEvaluation& evaluation) { candidates_[index].evaluation = evaluation; }

  int get_candidate_count() const { return static_cast<int>(candidates_.size()); }
  const std::vector<Candidate>& get_candidates() const { return candidates_; }
  const Candidate& get_candidate(int index) const { return candidates_[index]; }
  const CandidateState& get_state(int index) const { return entries_[index].state; }
  /// Returns the transform from image pixels to the cells of the candidate's surface map.
  const Similarity& get_image_to_cell(int index) const { return entries_[index].image_to_cell; }

  /// Returns the indices of a superset of the candidates whose support contains `position`.
  const std::vector<int>& find_candidates_at(Point position) const;
  /// Returns the indices of a superset of the other candidates whose support overlaps that of `index`, each once.
  std::vector<int> find_neighbors(int index) const;

  /// Returns the fraction of the edges of lesson `lesson_index` at `state` that lie on edges of candidate
  /// `owner_index`.
  float compute_shared_edge_fraction(int lesson_index, const PoseState& state, int owner_index) const;
  /// Returns whether two candidates claim the same edges, so that at most one of them can be an object.
  bool are_conflicting(int first_index, int second_index) const;
  /// Returns whether a confident candidate with a higher selection score conflicts with `index`.
  bool is_candidate_dominated(int index) const;

  /// Sorts `indices` by descending selection score. Equal scores keep their order.
  void sort_by_selection_score(std::vector<int>& indices) const;

 private:
  struct IndexEntry {
    CandidateState state;
    Pixel first_cell;  // the top left grid cell that lists the candidate
    Similarity image_to_cell;
  };

  double compute_support_radius(const Candidate& candidate) const;

  const SearchContext& context_;
  float conflict_threshold_;
  UniformGrid grid_;  // lists each candidate in every cell that its support overlaps
  std::vector<Candidate> candidates_;
  std::vector<IndexEntry> entries_;  // parallel to candidates_
};

}  // namespace foveate
