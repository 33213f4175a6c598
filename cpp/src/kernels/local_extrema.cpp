#include "kernels/local_extrema.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/local_extrema.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {

void find_extrema(const ConstImageSpan& below, const ConstImageSpan& band, const ConstImageSpan& above, float threshold,
                  std::vector<Pixel>& output) {
  for (int y = 1; y + 1 < band.height; ++y) {
    for (int x = 1; x + 1 < band.width; x += kVectorWidth) {
      const float* center = band.get_row(y) + x;
      const FloatVec value = load(center);
      const FloatVec magnitude = hn::Abs(value);
      if (hn::AllFalse(kFloat, magnitude > splat(threshold))) continue;
      const FloatVec sign_bit = hn::Xor(value, magnitude);
      // Negates a neighbor where `value` is negative, so that minima compare like maxima.
      const auto load_signed = [sign_bit](const float* address) HWY_ATTR { return hn::Xor(load(address), sign_bit); };
      // The first of equal pixels in scan order wins a tie, so a blob centered between pixels is reported once.
      const float* up = center - band.stride;
      const float* down = center + band.stride;
      const FloatVec max_preceding = hn::Max(
          hn::Max(hn::Max(load_signed(up - 1), load_signed(up)), hn::Max(load_signed(up + 1), load_signed(center - 1))),
          hn::Max(load_signed(below.get_row(y) + x), splat(threshold)));
      const FloatVec max_following = hn::Max(hn::Max(hn::Max(load_signed(down - 1), load_signed(down)),
                                                     hn::Max(load_signed(down + 1), load_signed(center + 1))),
                                             load_signed(above.get_row(y) + x));
      append_masked_pixels(hn::And(hn::And(magnitude > max_preceding, magnitude >= max_following),
                                   hn::FirstN(kFloat, band.width - 1 - x)),
                           x, y, output);
    }
  }
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(find_extrema);

void find_extrema(const ConstImageSpan& below, const ConstImageSpan& band, const ConstImageSpan& above, float threshold,
                  std::vector<Pixel>& output) {
  HWY_DYNAMIC_DISPATCH(find_extrema)(below, band, above, threshold, output);
}

}  // namespace foveate::kernels
#endif
