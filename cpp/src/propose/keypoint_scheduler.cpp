#include "propose/keypoint_scheduler.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace foveate {
namespace {

float compute_cell_query_budget(const SearchRequirements& requirements, const ProposalParameters& parameters) {
  return std::max(parameters.min_cell_query_budget, parameters.cell_neighbor_budget / requirements.max_neighbor_count);
}

std::size_t compute_batch_size(const Pyramid& pyramid, const ProposalParameters& parameters) {
  const std::int64_t pixel_count = std::int64_t{pyramid.get_width()} * pyramid.get_height();
  return static_cast<std::size_t>(
      std::clamp<std::int64_t>(pixel_count / parameters.pixels_per_batch_query, 1, parameters.max_batch_size));
}

}  // namespace

KeypointScheduler::KeypointScheduler(const SearchContext& proposal_context, const ProposalParameters& parameters,
                                     const std::vector<Keypoint>& keypoints, int level, float budget_factor,
                                     ProposalSuppression& suppression)
    : parameters_(parameters),
      suppression_(suppression),
      budget_(proposal_context.pyramid, level,
              compute_cell_query_budget(proposal_context.requirements, parameters) * budget_factor, parameters),
      batch_size_(compute_batch_size(proposal_context.pyramid, parameters)),
      next_keypoint_(keypoints.begin()),
      end_(keypoints.end()) {}

const std::vector<const Keypoint*>& KeypointScheduler::schedule_batch() {
  batch_.clear();
  for (const Keypoint* keypoint : std::exchange(deferred_, {})) schedule_keypoint(keypoint);
  while (next_keypoint_ != end_ && batch_.size() < batch_size_ && deferred_.size() < 2 * batch_size_)
    schedule_keypoint(&*next_keypoint_++);
  return batch_;
}

void KeypointScheduler::schedule_keypoint(const Keypoint* keypoint) {
  if (!budget_.has_budget(*keypoint)) return;
  const auto is_too_close = [&](const Keypoint* other) {
    return square(other->x - keypoint->x) + square(other->y - keypoint->y) <
           square(parameters_.min_batch_separation * keypoint->scale);
  };
  if (batch_.size() == batch_size_ || std::any_of(batch_.begin(), batch_.end(), is_too_close)) {
    deferred_.push_back(keypoint);
    return;
  }
  const KeypointStatus status = suppression_.consume_query_budget(*keypoint);
  if (status == KeypointStatus::Suppressed) return;
  // A query on a candidate is charged to that candidate alone, so that it leaves the cell's budget to its neighbors.
  if (status == KeypointStatus::Uncovered) budget_.charge_query(*keypoint);
  batch_.push_back(keypoint);
}

}  // namespace foveate
