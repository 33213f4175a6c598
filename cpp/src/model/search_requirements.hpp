#pragma once

#include <algorithm>
#include <vector>

#include "model/resolved_limits.hpp"

namespace foveate {

/// What one search must cover: the union over all lessons under their resolved limits. Lengths are in image pixels.
struct SearchRequirements {
  bool needs_normal_polarity = false;  ///< one flag per DescriptorPolarity
  bool needs_inverted_polarity = false;
  bool needs_invariant_polarity = false;
  bool needs_mirror = false;
  Range keypoint_scale_range;
  Range radius_range;
  Range bright_stroke_width_range;  ///< of the thin-structure lessons; `low` exceeds `high` if there are none
  Range dark_stroke_width_range;
  std::vector<ResolvedLimits> limits_by_group;  ///< indexed by LessonSnapshot::get_group_index
  float min_score = 1;
  /// The neighbors to examine per keypoint query. It grows with the lesson count, because more wrong neighbors can rank
  /// above the correct one.
  float max_neighbor_count = 0;
};

}  // namespace foveate
