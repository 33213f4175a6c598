#pragma once

#include <vector>

#include "foveate/geometry.hpp"
#include "kernels/array_view.hpp"

namespace foveate::kernels {

/// The expected difference between the pixels at two offsets, in elements, from a position.
struct DifferenceTest {
  std::ptrdiff_t first_offset, second_offset;
  float difference;
  float max_cost;  ///< limits the sum of the absolute errors of this test and the earlier ones
};

struct DifferenceHit {
  int x, y;
  float cost;  ///< the sum of the absolute errors of all tests
};

/// `max_cost` is checked only after each group of this many tests.
inline constexpr int kDifferenceGroupSize = 4;

/// Returns the positions of `window` that pass `tests`, in row-major order. The number of tests is a multiple of
/// kDifferenceGroupSize. Reads up to 2 * kLaneCount - 1 elements beyond the right side of `window`.
std::vector<DifferenceHit> sweep_differences(const ConstImageSpan& image, const Box& window,
                                             const std::vector<DifferenceTest>& tests);

}  // namespace foveate::kernels
