#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "propose/keypoint_scheduler.hpp"
#include "propose/proposal_source.hpp"

namespace foveate {

/// Proposes poses from the log-polar descriptors at keypoints. It scans the pyramid from coarse to fine, and on each
/// level queries the edge-energy keypoints before the difference-of-Gaussians (DoG) keypoints.
class KeypointSource final : public ProposalSource {
 public:
  /// Scans the searched image.
  explicit KeypointSource(const ProposalInputs& inputs) : KeypointSource(inputs, inputs.context, false) {}
  /// Scans the pyramid of `proposal_context`, which must outlive the source.
  KeypointSource(const ProposalInputs& inputs, const SearchContext& proposal_context, bool is_top_hat);

  void report_result(const HypothesisResult& result) override {
    if (result.is_confident) scheduler_->refund_budget(result.group_index);
  }

 private:
  enum class Pass : std::uint8_t { EdgeEnergy, Dog, FinerLevel };

  std::optional<ProposalBatch> create_batch() override;
  ProposalBatch process_keypoints(const std::vector<const Keypoint*>& keypoints);
  /// Detects and schedules the keypoints of the next pass. Returns false if the scan is complete.
  bool start_next_pass();
  bool is_level_too_coarse() const;
  bool is_level_too_fine() const;
  void search_finer_level();
  void schedule_keypoints(std::vector<Keypoint> keypoints);

  ProposalInputs inputs_;
  const SearchContext& proposal_context_;
  bool is_top_hat_;
  KeypointFilter is_explained_;
  int level_;
  Pass pass_ = Pass::Dog;
  std::vector<Keypoint> keypoints_;  // of the current pass
  std::optional<KeypointScheduler> scheduler_;
};

}  // namespace foveate
