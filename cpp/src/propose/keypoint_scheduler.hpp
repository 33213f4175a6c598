#pragma once

#include <vector>

#include "propose/cell_budget.hpp"
#include "propose/proposal_suppression.hpp"

namespace foveate {

/// Divides the keypoints of one level into batches, in their given order. The keypoints of a batch are far enough apart
/// to lie on different objects. The batch size depends on the image size alone, so the thread count changes no result.
class KeypointScheduler {
 public:
  /// `budget_factor` multiplies the budget of each cell. `parameters`, `keypoints` and `suppression` must outlive the
  /// scheduler.
  KeypointScheduler(const SearchContext& proposal_context, const ProposalParameters& parameters,
                    const std::vector<Keypoint>& keypoints, int level, float budget_factor,
                    ProposalSuppression& suppression);

  /// Returns the next keypoints that the suppression and the cell budget allow; empty if none remain. The result is
  /// valid until the next call.
  const std::vector<const Keypoint*>& schedule_batch();

  /// Refunds the query of the keypoint at `batch_index` in the latest batch, because it found an object.
  void refund_budget(int batch_index) { budget_.refund_query(*batch_[batch_index]); }

 private:
  void schedule_keypoint(const Keypoint* keypoint);

  const ProposalParameters& parameters_;
  ProposalSuppression& suppression_;
  CellBudget budget_;
  std::size_t batch_size_;
  std::vector<Keypoint>::const_iterator next_keypoint_, end_;
  std::vector<const Keypoint*> batch_;
  std::vector<const Keypoint*> deferred_;  // so close to a keypoint of batch_ that both would find the same object
};

}  // namespace foveate
