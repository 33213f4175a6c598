// The limits that apply to a finished match: `min_coverage`, `max_clutter` and `min_correlation`.
#pragma once

#include <algorithm>

#include "foveate/match.hpp"
#include "model/search_requirements.hpp"

namespace foveate {

inline bool passes_match_filters(const Match& match, const ResolvedLimits& limits) {
  return match.coverage >= limits.min_coverage && match.clutter <= limits.max_clutter &&
         match.correlation >= limits.min_correlation;
}

/// Returns whether one of these limits can reject a match of some lesson.
inline bool has_match_filters(const SearchRequirements& requirements) {
  return std::any_of(requirements.limits_by_group.begin(), requirements.limits_by_group.end(),
                     [](const ResolvedLimits& limits) {
                       return limits.min_coverage > 0 || limits.max_clutter < 1 || limits.min_correlation > -1;
                     });
}

}  // namespace foveate
