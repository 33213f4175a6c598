#include "propose/proposal_source.hpp"

namespace foveate {

std::size_t ProposalBatch::count_hypotheses() const {
  std::size_t hypothesis_count = 0;
  for (const HypothesisGroup& group : groups) hypothesis_count += group.size();
  return hypothesis_count;
}

std::optional<ProposalBatch> ProposalSource::propose_batch(SearchTrace* trace) {
  const StepRecorder recorder(trace, &SearchStatistics::propose);
  std::optional<ProposalBatch> batch = create_batch();
  if (trace == nullptr || !batch) return batch;
  recorder.add_counts(batch->groups.size(), batch->count_hypotheses());
  for (const HypothesisGroup& group : batch->groups) {
    for (const Hypothesis& hypothesis : group) trace->proposals.push_back({name_, hypothesis});
  }
  return batch;
}

}  // namespace foveate
