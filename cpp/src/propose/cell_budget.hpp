#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "features/keypoint_detector.hpp"
#include "propose/parameters.hpp"

namespace foveate {

/// Limits the unsuccessful queries in each cell of one pyramid level. Keypoints compete only within their cell, which
/// preserves a low-contrast object beside strong edges and keeps the cost proportional to the image area.
class CellBudget {
 public:
  /// `cell_budget` is the total cost that each cell allows.
  CellBudget(const Pyramid& pyramid, int level, float cell_budget, const ProposalParameters& parameters)
      : cell_budget_(cell_budget),
        unit_cost_contrast_(parameters.unit_cost_contrast_ratio * pyramid.get_contrast()),
        max_query_cost_(parameters.max_query_cost),
        remaining_free_cost_(parameters.free_query_count),
        cell_size_(std::int64_t{parameters.budget_cell_size} << level),
        column_count_(pyramid.get_width() / cell_size_ + 1),
        spent_costs_(static_cast<std::size_t>(column_count_) * (pyramid.get_height() / cell_size_ + 1)) {}

  bool has_budget(const Keypoint& keypoint) const {
    return remaining_free_cost_ > 0 || spent_costs_[find_cell_index(keypoint)] < cell_budget_;
  }

  void charge_query(const Keypoint& keypoint) {
    remaining_free_cost_ -= compute_query_cost(keypoint);
    spent_costs_[find_cell_index(keypoint)] += compute_query_cost(keypoint);
  }

  void refund_query(const Keypoint& keypoint) {
    spent_costs_[find_cell_index(keypoint)] -= compute_query_cost(keypoint);
  }

 private:
  float compute_query_cost(const Keypoint& keypoint) const {
    return std::min(std::max(unit_cost_contrast_ / keypoint.contrast, 1.0F), max_query_cost_);
  }

  std::int64_t find_cell_index(const Keypoint& keypoint) const {
    return static_cast<int>(keypoint.y) / cell_size_ * column_count_ + static_cast<int>(keypoint.x) / cell_size_;
  }

  float cell_budget_;
  float unit_cost_contrast_;
  float max_query_cost_;
  float remaining_free_cost_;  // shared by all cells
  std::int64_t cell_size_;     // in image pixels
  std::int64_t column_count_;
  std::vector<float> spent_costs_;
};

}  // namespace foveate
