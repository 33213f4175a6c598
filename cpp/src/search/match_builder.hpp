#pragma once

#include "foveate/match.hpp"
#include "select/non_max_suppression.hpp"

namespace foveate {

/// Runs the final refinement on `selection` and converts it to a Match in the pixels of `context.source_image`.
Match build_match(const SearchContext& context, const Selection& selection);

}  // namespace foveate
