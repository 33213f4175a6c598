#include "kernels/photometric_moments.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/photometric_moments.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {

PhotometricMoments compute_photometric_moments(const ConstImageSpan& template_image, const ConstImageSpan& image,
                                               const ConstImageSpan& valid_mask, float mask_threshold) {
  FloatVec sums[kPhotometricTermCount][kPhotometricTermCount];
  for (int a = 0; a < kPhotometricTermCount; ++a) {
    for (int b = 0; b <= a; ++b) sums[a][b] = splat(0);
  }
  const float coordinate_scale = 2 / static_cast<float>(template_image.width);  // x spans [-1, 1]
  for (int row = 1; row + 1 < template_image.height; ++row) {
    const FloatVec y = splat(coordinate_scale * static_cast<float>(2 * row - template_image.height) / 2);
    for (int column = 1; column + 1 < template_image.width; column += kVectorWidth) {
      const auto is_valid = hn::And(load(&valid_mask.at(column, row)) > splat(mask_threshold),
                                    hn::FirstN(kFloat, template_image.width - 1 - column));
      if (hn::AllFalse(kFloat, is_valid)) continue;
      const auto load_masked = [&](const ConstImageSpan& source, int x_offset, int y_offset) HWY_ATTR {
        return hn::IfThenElseZero(is_valid, load(&source.at(column + x_offset, row + y_offset)));
      };
      const FloatVec x = hn::MulSub(hn::Iota(kFloat, column), splat(coordinate_scale), splat(1));
      const FloatVec value = load_masked(template_image, 0, 0), left = load_masked(template_image, -1, 0),
                     right = load_masked(template_image, 1, 0), up = load_masked(template_image, 0, -1),
                     down = load_masked(template_image, 0, 1);
      const FloatVec dx = right - left, dy = down - up;
      const FloatVec half_laplacian = hn::MulSub(left + right + up + down, splat(0.5F), value + value);
      const FloatVec terms[kPhotometricTermCount] = {
          value,           half_laplacian,          value * x, value * y, dx, dy, dx * x + dy * y,
          dx * y - dy * x, load_masked(image, 0, 0)};
      for (int a = 0; a < kPhotometricTermCount; ++a) {
        for (int b = 0; b <= a; ++b) sums[a][b] = hn::MulAdd(terms[a], terms[b], sums[a][b]);
      }
    }
  }
  PhotometricMoments moments;
  for (int a = 0; a < kPhotometricTermCount; ++a) {
    for (int b = 0; b <= a; ++b)
      moments[a * kPhotometricTermCount + b] = moments[b * kPhotometricTermCount + a] = sum_lanes(sums[a][b]);
  }
  return moments;
}

void add_gradient_energy(const ConstImageSpan& input, const ImageSpan& accumulator) {
  for (int y = 1; y + 1 < input.height; ++y) {
    for (int x = 1; x + 1 < input.width; x += kVectorWidth) {
      const float* center = &input.at(x, y);
      const FloatVec dx = load(center + 1) - load(center - 1),
                     dy = load(center + input.stride) - load(center - input.stride);
      const FloatVec energy = hn::IfThenElseZero(hn::FirstN(kFloat, input.width - 1 - x), hn::MulAdd(dx, dx, dy * dy));
      store(hn::MulAdd(energy, splat(0.25F), load(&accumulator.at(x, y))), &accumulator.at(x, y));
    }
  }
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(compute_photometric_moments);
HWY_EXPORT(add_gradient_energy);

PhotometricMoments compute_photometric_moments(const ConstImageSpan& template_image, const ConstImageSpan& image,
                                               const ConstImageSpan& valid_mask, float mask_threshold) {
  return HWY_DYNAMIC_DISPATCH(compute_photometric_moments)(template_image, image, valid_mask, mask_threshold);
}
void add_gradient_energy(const ConstImageSpan& input, const ImageSpan& accumulator) {
  HWY_DYNAMIC_DISPATCH(add_gradient_energy)(input, accumulator);
}

}  // namespace foveate::kernels
#endif
