#pragma once

#include <cstdint>

namespace foveate {

enum class SearchMode : std::uint8_t {
  AllMatches,  ///< report every object, by descending score
  BestMatch,   ///< report the object with the highest selection score, and stop soon after a confident candidate
};

}  // namespace foveate
