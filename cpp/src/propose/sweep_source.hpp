#pragma once

#include <vector>

#include "propose/proposal_source.hpp"

namespace foveate {

/// Proposes the results of the exhaustive sweep, most significant first. Each lesson may fail a fixed number of times
/// in each cell of the image, so that neither a distant object nor another lesson changes what is proposed.
class SweepSource final : public ProposalSource {
 public:
  explicit SweepSource(const ProposalInputs& inputs) : ProposalSource("sweep"), inputs_(inputs) {}

  void report_result(const HypothesisResult& result) override;

 private:
  /// The hypotheses of one lesson in one cell.
  struct Queue {
    std::vector<Hypothesis> hypotheses;  // by descending significance
    std::size_t next_index = 0;
    int remaining_failure_count = 0;
  };

  std::optional<ProposalBatch> create_batch() override;
  bool needs_sweep() const;
  void fill_queues();

  ProposalInputs inputs_;
  bool has_swept_ = false;
  std::vector<Queue> queues_;  // parallel to the groups of the latest batch
};

}  // namespace foveate
