// An optional record of one search. The steps take a SearchTrace pointer, and record nothing if it is null.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "candidates/hypothesis.hpp"
#include "foveate/explanation.hpp"

namespace foveate {

/// The first test of the select step that a candidate failed, in the order of testing.
enum class RejectionReason : std::uint8_t {
  None,  ///< the candidate was selected
  ScoreBelowMinimum,
  ScaleOutOfRange,
  AngleOutOfRange,
  Mirrored,      ///< it is a mirror image, which the limits do not allow
  Suppressed,    ///< it conflicts with a candidate that precedes it by selection score
  LostTieBreak,  ///< it had the highest selection score, but the tie-break chose a candidate of another label
};

/// The outcome of the select step for one candidate. The indices refer to the search's CandidateGrid.
struct SelectionRecord {
  RejectionReason reason = RejectionReason::None;
  std::optional<int> suppressor_index;  ///< set for Suppressed and LostTieBreak; empty for a selected candidate
  std::optional<int> runner_up_index;   ///< for a selected candidate, the best conflicting one of another label
};

/// A hypothesis as it was proposed, before any refinement.
struct ProposalRecord {
  std::string_view source_name;  ///< a string literal; see ProposalSource
  Hypothesis hypothesis;
};

struct SearchTrace {
  SearchStatistics statistics;
  std::vector<ProposalRecord> proposals;
  std::vector<SelectionRecord> selection_records;  ///< one for each candidate
};

/// Adds its lifetime and the given counts to one step's statistics. With a null `trace` it does not read the clock.
class StepRecorder {
 public:
  StepRecorder(SearchTrace* trace, StepStatistics SearchStatistics::* step)
      : statistics_(trace == nullptr ? nullptr : &(trace->statistics.*step)),
        start_time_(trace == nullptr ? Clock::time_point{} : Clock::now()) {}
  StepRecorder(const StepRecorder&) = delete;
  StepRecorder& operator=(const StepRecorder&) = delete;
  ~StepRecorder() {
    if (statistics_ == nullptr) return;
    statistics_->seconds += std::chrono::duration<double>(Clock::now() - start_time_).count();
  }

  void add_counts(std::size_t input_count, std::size_t output_count) const {
    if (statistics_ == nullptr) return;
    statistics_->input_count += input_count;
    statistics_->output_count += output_count;
  }

 private:
  using Clock = std::chrono::steady_clock;

  StepStatistics* statistics_;
  Clock::time_point start_time_;
};

}  // namespace foveate
