#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace foveate {

/// Returns at most `max_count` of `elements`, at evenly spaced indices starting with 0.
template <class T>
std::vector<T> subsample_evenly(const std::vector<T>& elements, std::size_t max_count) {
  std::vector<T> subset(std::min(elements.size(), max_count));
  for (std::size_t i = 0; i < subset.size(); ++i) subset[i] = elements[i * elements.size() / subset.size()];
  return subset;
}

}  // namespace foveate
