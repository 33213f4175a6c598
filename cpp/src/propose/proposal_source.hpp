// The interface between the pipeline and the algorithms that propose poses.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "candidates/candidate_grid.hpp"
#include "candidates/hypothesis.hpp"
#include "candidates/search_trace.hpp"
#include "propose/parameters.hpp"
#include "propose/proposal_suppression.hpp"
#include "util/thread_pool.hpp"

namespace foveate {

/// The progress of a search, which decides how far the sources go. The pipeline updates it after each batch.
struct SearchState {
  bool has_found_object = false;      ///< some candidate suppresses keypoints
  bool has_occlusion = false;         ///< some confident candidate lies partly under another object
  bool has_unbeatable_match = false;  ///< in SearchMode::BestMatch, a requested candidate is a nearly exact copy
  std::int64_t query_count = 0;       ///< keypoints queried so far; the source that queries them updates both counts
  std::int64_t remaining_query_count = std::numeric_limits<std::int64_t>::max();
};

/// What the sources of one search share. All members outlive the sources.
struct ProposalInputs {
  const SearchContext& context;
  const ProposalParameters& parameters;
  const CandidateGrid& candidates;
  ProposalSuppression& suppression;
  SearchState& state;
  ThreadPool& thread_pool;
};

/// Groups of hypotheses that are refined and scored in parallel. For results that do not depend on the thread count, a
/// source must not let the thread count decide the contents of a batch.
struct ProposalBatch {
  /// The image for the coarse refinement. Hypotheses are always scored on the searched image.
  const SearchContext* proposal_context = nullptr;
  /// One group for each query; a group may be empty.
  std::vector<HypothesisGroup> groups;
  /// Whether the groups are alternatives to existing candidates. The coarse refinement then keeps their order, and does
  /// not skip the hypotheses that those candidates dominate.
  bool challenges_candidates = false;
  /// Whether the source has already applied the coarse refinement.
  bool is_refined = false;

  std::size_t count_hypotheses() const;
};

/// The outcome of scoring one hypothesis.
struct HypothesisResult {
  int group_index = 0;
  float score = 0;  ///< 0 if it did not become a candidate
  bool is_confident = false;
};

/// Produces hypotheses in batches. Each batch is scored before the next is requested, so a source can skip the regions
/// that the candidates explain.
class ProposalSource {
 public:
  /// `name` is a string literal that identifies the source in a SearchTrace.
  explicit ProposalSource(std::string_view name) : name_(name) {}
  ProposalSource(const ProposalSource&) = delete;
  ProposalSource& operator=(const ProposalSource&) = delete;
  virtual ~ProposalSource() = default;

  /// Returns the next batch, or nothing if the source is exhausted. Records it in `trace` unless that is null.
  std::optional<ProposalBatch> propose_batch(SearchTrace* trace = nullptr);

  /// Is called for each hypothesis of the latest batch that was scored.
  virtual void report_result(const HypothesisResult& /*result*/) {}

 private:
  virtual std::optional<ProposalBatch> create_batch() = 0;

  std::string_view name_;
};

}  // namespace foveate
