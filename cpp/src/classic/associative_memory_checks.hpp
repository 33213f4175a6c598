// Argument checks of AssociativeMemory. ClassicRecognizer builds its memories lazily, so it runs them itself.
#pragma once

#include <cmath>

#include "util/argument_checks.hpp"

namespace foveate {

inline void check_ridge(double ridge) {
  require(ridge >= 0 && std::isfinite(ridge), "ridge is ", ridge, "; pass a finite number of at least 0");
}

/// The message says `share`, which is the name of the public parameter.
inline void check_damage_fraction(double fraction) {
  require(fraction >= 0 && fraction <= 1, "share is ", fraction,
          "; pass the fraction of the matrix elements to set to zero, from 0 to 1");
}

}  // namespace foveate
