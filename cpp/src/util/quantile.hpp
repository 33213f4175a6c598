#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>

namespace foveate {

/// Returns the element of rank floor(fraction * size), for `fraction` in [0, 1). Reorders `values`, which is not empty.
template <class Values>
auto compute_quantile(Values& values, double fraction) {
  const auto nth =
      std::next(values.begin(), static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size())));
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

/// Returns the upper median. Reorders `values`, which is not empty.
template <class Values>
auto compute_median(Values& values) {
  return compute_quantile(values, 0.5);
}

}  // namespace foveate
