#include "kernels/erosion.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/erosion.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {

void erode_image(const ConstImageSpan& input, float sign, const ImageSpan& output) {
  constexpr int kWindowSize = 2 * kErosionRadius + 1;
  HWY_ALIGN float row_minima[kWindowSize][kMaxErosionWidth];  // a ring buffer of horizontally eroded rows
  for (int y = 0; y < input.height; ++y) {
    for (int x = 0; x < output.width; x += kVectorWidth) {
      const float* window = input.get_row(y) + x;
      FloatVec minimum = load(window) * splat(sign);
      for (int k = 1; k < kWindowSize; ++k) minimum = hn::Min(minimum, load(window + k) * splat(sign));
      store(minimum, &row_minima[y % kWindowSize][x]);
      if (y + 1 < kWindowSize) continue;
      for (const float* row : row_minima) minimum = hn::Min(minimum, load(row + x));
      store(minimum, output.get_row(y + 1 - kWindowSize) + x);
    }
  }
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(erode_image);

void erode_image(const ConstImageSpan& input, float sign, const ImageSpan& output) {
  HWY_DYNAMIC_DISPATCH(erode_image)(input, sign, output);
}

}  // namespace foveate::kernels
#endif
