#include "kernels/fractional_downsampling.hpp"

#include <algorithm>
#include <vector>

#include "util/math.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/fractional_downsampling.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {
namespace {

/// A Gaussian of one pixel, centered on `c`.
HWY_INLINE FloatVec filter_on_sample(FloatVec a, FloatVec b, FloatVec c, FloatVec d, FloatVec e) {
  return hn::MulAdd(a + e, splat(0.0625F), hn::MulAdd(b + d, splat(0.25F), c * splat(0.375F)));
}

/// A Gaussian of one pixel, centered between `b` and `c`.
HWY_INLINE FloatVec filter_between_samples(FloatVec a, FloatVec b, FloatVec c, FloatVec d) {
  return hn::MulAdd(a + d, splat(0.15F), (b + c) * splat(0.35F));
}

}  // namespace

void downsample_by_three_halves(const ConstImageSpan& input, Pixel origin, const ImageSpan& output) {
  const int first_column = 3 * origin.x / 2 - 2;
  const int column_count = 3 * round_up(output.width, 2 * kLaneCount) / 2 + 6;
  const int begin = std::clamp(first_column, 0, input.width - 1);
  const int end = std::clamp(first_column + column_count, begin + 1, input.width);
  std::vector<float> buffer(static_cast<std::size_t>(column_count) + 2 * kLaneCount);
  float* const filtered = buffer.data() + std::clamp(begin - first_column, 0, column_count - 1);
  for (int y = 0; y < output.height; ++y) {
    const bool is_on_sample = (origin.y + y) % 2 == 0;
    const int top = is_on_sample ? 3 * (origin.y + y) / 2 - 2 : (3 * (origin.y + y) - 3) / 2;
    const float* rows[5];
    for (int k = 0; k < 5; ++k) rows[k] = input.get_row(std::clamp(top + k, 0, input.height - 1)) + begin;
    for (int x = 0; x < end - begin; x += kVectorWidth) {
      const FloatVec a = load(rows[0] + x), b = load(rows[1] + x), c = load(rows[2] + x), d = load(rows[3] + x);
      store(is_on_sample ? filter_on_sample(a, b, c, d, load(rows[4] + x)) : filter_between_samples(a, b, c, d),
            filtered + x);
    }
    std::fill(buffer.data(), filtered, filtered[0]);
    std::fill(filtered + (end - begin), buffer.data() + column_count, filtered[end - begin - 1]);
    for (int x = 0; x < output.width; x += 2 * kVectorWidth) {
      FloatVec a, b, c, d, e, f;
      hn::LoadInterleaved3(kFloat, buffer.data() + 3 * x / 2, a, b, c);
      hn::LoadInterleaved3(kFloat, buffer.data() + 3 * x / 2 + 3, d, e, f);
      hn::StoreInterleaved2(filter_on_sample(a, b, c, d, e), filter_between_samples(c, d, e, f), kFloat,
                            output.get_row(y) + x);
    }
  }
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(downsample_by_three_halves);

void downsample_by_three_halves(const ConstImageSpan& input, Pixel origin, const ImageSpan& output) {
  HWY_DYNAMIC_DISPATCH(downsample_by_three_halves)(input, origin, output);
}

}  // namespace foveate::kernels
#endif
