#include "kernels/image_comparison.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/image_comparison.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {

void predict_intensities(const IlluminationModel& model, const BasisImages& basis, Pixel top_left,
                         const ImageSpan& output) {
  const FloatVec first_gain = splat(basis.first_gain), first_bias = splat(-basis.first_offset * basis.first_gain);
  const FloatVec x_scale = splat(model.x_scale);
  for (int y = 0; y < output.height; ++y) {
    const int row = top_left.y + y;
    const float v = static_cast<float>(row) * model.y_scale - 1;
    FloatVec quadratics[IlluminationModel::kFactorCount][3];  // in u
    for (int factor = 0; factor < IlluminationModel::kFactorCount; ++factor) {
      const auto& k = model.coefficients[factor];
      quadratics[factor][0] = splat(k[0] + v * (k[2] + v * k[5]));
      quadratics[factor][1] = splat(k[1] + v * k[4]);
      quadratics[factor][2] = splat(k[3]);
    }
    const float* first_row = basis.first.get_row(row) + top_left.x;
    const float* second_row = basis.second.data != nullptr ? basis.second.get_row(row) + top_left.x : nullptr;
    float* output_row = output.get_row(y);
    for (int x = 0; x < output.width; x += kVectorWidth) {
      const FloatVec u = hn::MulSub(hn::Iota(kFloat, top_left.x + x), x_scale, splat(1));
      const auto evaluate_factor = [&](int factor) HWY_ATTR {
        return hn::MulAdd(hn::MulAdd(quadratics[factor][2], u, quadratics[factor][1]), u, quadratics[factor][0]);
      };
      const FloatVec first = hn::MulAdd(load(first_row + x), first_gain, first_bias);
      const FloatVec clamped = hn::Min(hn::Max(first, splat(0)), splat(1));
      const FloatVec second = second_row != nullptr ? load(second_row + x) : clamped * clamped;
      store(hn::MulAdd(evaluate_factor(2), second, hn::MulAdd(evaluate_factor(1), first, evaluate_factor(0))),
            output_row + x);
    }
  }
}

void find_large_differences(const std::vector<ConstImageSpan>& a, const std::vector<ConstImageSpan>& b, float threshold,
                            std::vector<Pixel>& output) {
  constexpr std::size_t kMaxChannelCount = 3;
  const int width = a[0].width;
  const std::size_t channel_count = std::min(a.size(), kMaxChannelCount);
  for (int y = 0; y < a[0].height; ++y) {
    const float *a_rows[kMaxChannelCount], *b_rows[kMaxChannelCount];
    for (std::size_t c = 0; c < channel_count; ++c) {
      a_rows[c] = a[c].get_row(y);
      b_rows[c] = b[c].get_row(y);
    }
    for (int x = 0; x < width; x += kVectorWidth) {
      FloatVec difference = splat(0);
      for (std::size_t c = 0; c < channel_count; ++c)
        difference = hn::Max(difference, hn::AbsDiff(load(a_rows[c] + x), load(b_rows[c] + x)));
      const auto is_large = difference > splat(threshold);
      if (hn::AllFalse(kFloat, is_large)) continue;
      append_masked_pixels(hn::And(is_large, hn::FirstN(kFloat, width - x)), x, y, output);
    }
  }
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(predict_intensities);
HWY_EXPORT(find_large_differences);

void predict_intensities(const IlluminationModel& model, const BasisImages& basis, Pixel top_left,
                         const ImageSpan& output) {
  HWY_DYNAMIC_DISPATCH(predict_intensities)(model, basis, top_left, output);
}
void find_large_differences(const std::vector<ConstImageSpan>& a, const std::vector<ConstImageSpan>& b, float threshold,
                            std::vector<Pixel>& output) {
  HWY_DYNAMIC_DISPATCH(find_large_differences)(a, b, threshold, output);
}

}  // namespace foveate::kernels
#endif
