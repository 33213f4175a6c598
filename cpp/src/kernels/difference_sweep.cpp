#include "kernels/difference_sweep.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/difference_sweep.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {

HWY_INLINE FloatVec compute_difference_error(const float* position, const DifferenceTest& test) {
  return hn::AbsDiff(load(position + test.first_offset) - load(position + test.second_offset), splat(test.difference));
}

std::vector<DifferenceHit> sweep_differences(const ConstImageSpan& image, const Box& window,
                                             const std::vector<DifferenceTest>& tests) {
  std::vector<DifferenceHit> hits;
  const int end_x = window.x + window.width;
  const DifferenceTest* const end_test = tests.data() + tests.size();
  for (int y = window.y; y < window.y + window.height; ++y) {
    for (int x = window.x; x < end_x; x += 2 * kVectorWidth) {
      const float* position = image.get_row(y) + x;
      FloatVec left = splat(0), right = splat(0), max_cost = splat(0);
      bool has_hit = true;
      for (const DifferenceTest* group = tests.data(); has_hit && group != end_test; group += kDifferenceGroupSize) {
        for (int i = 0; i < kDifferenceGroupSize; ++i) {
          left += compute_difference_error(position, group[i]);
          right += compute_difference_error(position + kVectorWidth, group[i]);
        }
        max_cost = splat(group[kDifferenceGroupSize - 1].max_cost);
        // A position that has failed stays failed, so that its result does not depend on its neighbors.
        const auto is_left_valid = left <= max_cost, is_right_valid = right <= max_cost;
        has_hit = !hn::AllFalse(kFloat, hn::Or(is_left_valid, is_right_valid));
        left = hn::IfThenElse(is_left_valid, left, hn::Inf(kFloat));
        right = hn::IfThenElse(is_right_valid, right, hn::Inf(kFloat));
      }
      if (!has_hit) continue;
      float costs[2 * kVectorWidth];
      store(left, costs);
      store(right, costs + kVectorWidth);
      auto bits = hn::BitsFromMask(kFloat, left <= max_cost) | hn::BitsFromMask(kFloat, right <= max_cost)
                                                                   << kVectorWidth;
      for (; bits != 0; bits &= bits - 1) {
        const int lane = static_cast<int>(hwy::Num0BitsBelowLS1Bit_Nonzero64(bits));
        if (x + lane < end_x) hits.push_back({x + lane, y, costs[lane]});
      }
    }
  }
  return hits;
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(sweep_differences);

std::vector<DifferenceHit> sweep_differences(const ConstImageSpan& image, const Box& window,
                                             const std::vector<DifferenceTest>& tests) {
  return HWY_DYNAMIC_DISPATCH(sweep_differences)(image, window, tests);
}

}  // namespace foveate::kernels
#endif
