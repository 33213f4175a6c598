#include "select/non_max_suppression.hpp"

#include <algorithm>
#include <optional>

#include "select/acceptance.hpp"
#include "select/tie_break.hpp"

namespace foveate {
namespace {

/// The result of the tie-break around one maximum, as candidate indices.
struct TieBreakResult {
  int best_index = 0;
  std::optional<int> runner_up_index;
};

/// One run of select_candidates.
class CandidateSelector {
 public:
  CandidateSelector(const SearchContext& context, const SelectionParameters& parameters,
                    const CandidateGrid& candidates, SearchTrace* trace)
      : context_(context),
        parameters_(parameters),
        candidates_(candidates),
        acceptance_(context),
        trace_(trace),
        is_maximum_(candidates.get_candidates().size()) {}

  std::vector<Selection> run(ThreadPool& thread_pool) {
    record_violations();
    // The confident candidates come first, so the others cannot change what the default `min_score` reports.
    std::vector<int> maximum_indices = suppress_non_maxima(find_eligible_candidates(true));
    if (context_.requirements.min_score < static_cast<float>(kDefaultMinScore)) {
      for (const int index : suppress_non_maxima(find_eligible_candidates(false))) maximum_indices.push_back(index);
    }
    std::vector<bool> is_selected(is_maximum_.size());
    std::vector<TieBreakResult> results(maximum_indices.size());
    thread_pool.parallel_for(static_cast<int>(results.size()),
                             [&](int i) { results[i] = run_tie_break(maximum_indices[i]); });
    std::vector<Selection> selections;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto [best_index, runner_up_index] = results[i];
      if (best_index != maximum_indices[i])
        record_suppression(maximum_indices[i], RejectionReason::LostTieBreak, best_index);
      const Candidate& best = candidates_.get_candidate(best_index);
      if (!acceptance_.passes_limits(best) || is_selected[best_index]) continue;
      is_selected[best_index] = true;
      selections.push_back({&best, runner_up_index ? &candidates_.get_candidate(*runner_up_index) : nullptr});
      if (trace_ != nullptr) trace_->selection_records[best_index] = {RejectionReason::None, {}, runner_up_index};
    }
    return selections;
  }

 private:
  void record_violations() {
    if (trace_ == nullptr) return;
    trace_->selection_records.assign(is_maximum_.size(), {});
    for (int index = 0; index < candidates_.get_candidate_count(); ++index)
      trace_->selection_records[index].reason = acceptance_.find_violation(candidates_.get_candidate(index));
  }

  /// A candidate that the orientation descriptor chose is the object's true identity, so no other may be reported
  /// there.
  bool has_priority(int index) const {
    const Candidate& candidate = candidates_.get_candidate(index);
    return acceptance_.is_confident(candidate) || candidate.orientation_correlation > 0;
  }

  /// Returns the candidates with an allowed pose for which has_priority equals `priority`.
  std::vector<int> find_eligible_candidates(bool priority) const {
    std::vector<int> eligible_indices;
    for (int index = 0; index < candidates_.get_candidate_count(); ++index) {
      if (has_priority(index) == priority && acceptance_.is_pose_allowed(candidates_.get_candidate(index)))
        eligible_indices.push_back(index);
    }
    return eligible_indices;
  }

  /// Returns those of `indices` that conflict with no better maximum, by descending selection score.
  std::vector<int> suppress_non_maxima(std::vector<int> indices) {
    candidates_.sort_by_selection_score(indices);
    std::vector<int> maximum_indices;
    for (const int index : indices) {
      const std::vector<int> neighbor_indices = candidates_.find_neighbors(index);
      const auto suppressor = std::find_if(neighbor_indices.begin(), neighbor_indices.end(), [&](int other_index) {
        return is_maximum_[other_index] && candidates_.are_conflicting(index, other_index);
      });
      if (suppressor == neighbor_indices.end()) {
        is_maximum_[index] = true;
        maximum_indices.push_back(index);
      } else {
        record_suppression(index, RejectionReason::Suppressed, *suppressor);
      }
    }
    return maximum_indices;
  }

  /// Compares a maximum with the candidates of other labels that conflict with it and are eligible with it. If there
  /// are none, the runner-up is the best of the other conflicting candidates.
  TieBreakResult run_tie_break(int maximum_index) const {
    std::vector<int> neighbor_indices = candidates_.find_neighbors(maximum_index);
    candidates_.sort_by_selection_score(neighbor_indices);
    std::vector<int> tied_indices{maximum_index};
    std::optional<int> best_rejected_index;
    for (const int index : neighbor_indices) {
      const bool is_eligible = has_priority(index) == has_priority(maximum_index) &&
                               acceptance_.is_pose_allowed(candidates_.get_candidate(index));
      if (is_maximum_[index] || get_label_id(index) == get_label_id(maximum_index) ||
          (!is_eligible && best_rejected_index) || !candidates_.are_conflicting(index, maximum_index))
        continue;
      if (is_eligible) {
        tied_indices.push_back(index);
      } else {
        best_rejected_index = index;
      }
    }
    if (tied_indices.size() == 1) return {maximum_index, best_rejected_index};
    std::vector<const Candidate*> tied_candidates;
    tied_candidates.reserve(tied_indices.size());
    for (const int index : tied_indices) tied_candidates.push_back(&candidates_.get_candidate(index));
    const int best_index = tied_indices[break_tie(context_, parameters_, tied_candidates)];
    return {best_index, best_index == maximum_index ? tied_indices[1] : maximum_index};
  }

  int get_label_id(int index) const {
    return context_.snapshot.get_entries()[candidates_.get_candidate(index).lesson_index].label_id;
  }

  /// A violated limit, if already recorded, remains the reason.
  void record_suppression(int index, RejectionReason reason, int suppressor_index) {
    if (trace_ == nullptr) return;
    SelectionRecord& record = trace_->selection_records[index];
    if (record.reason == RejectionReason::None) record.reason = reason;
    record.suppressor_index = suppressor_index;
  }

  const SearchContext& context_;
  const SelectionParameters& parameters_;
  const CandidateGrid& candidates_;
  AcceptanceCriteria acceptance_;
  SearchTrace* trace_;
  std::vector<bool> is_maximum_;  // for each candidate
};

}  // namespace

std::vector<Selection> select_candidates(const SearchContext& context, const SelectionParameters& parameters,
                                         const CandidateGrid& candidates, ThreadPool& thread_pool, SearchTrace* trace) {
  const StepRecorder recorder(trace, &SearchStatistics::select);
  std::vector<Selection> selections = CandidateSelector(context, parameters, candidates, trace).run(thread_pool);
  recorder.add_counts(candidates.get_candidates().size(), selections.size());
  return selections;
}

}  // namespace foveate
