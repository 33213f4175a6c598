#pragma once

#include <vector>

#include "foveate/match.hpp"
#include "search/parameters.hpp"

namespace foveate {

/// Removes each match that is the same object as an earlier one. Similarities that were distinct can converge to one
/// object when they are refitted.
void remove_duplicate_refits(std::vector<Match>& matches, const SearchParameters& parameters);

}  // namespace foveate
