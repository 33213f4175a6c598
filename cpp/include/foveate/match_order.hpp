#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "foveate/match.hpp"

namespace foveate {

enum class MatchOrder : std::uint8_t {
  Score,      ///< descending
  X,          ///< left to right
  Y,          ///< top to bottom
  Rows,       ///< reading order: rows from top to bottom, and each from left to right
  Columns,    ///< columns from left to right, and each from top to bottom
  Occlusion,  ///< ascending, so that the objects that lie free come first
};

/// Returns the indices of `matches` in `order`. The sort is stable. A row consists of the topmost remaining match, and
/// those whose center lies above the bottom of its `corners`; a column likewise.
std::vector<std::size_t> compute_match_order(const std::vector<Match>& matches, MatchOrder order);

void sort_matches(std::vector<Match>& matches, MatchOrder order);

}  // namespace foveate
