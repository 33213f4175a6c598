#include "kernels/bilinear_sampling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/bilinear_sampling.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {
namespace {

/// Sets each pixel of `output` to `compute_value(x, y, w)`, for its transformed position and homogeneous w.
template <class ValueFunction>
HWY_INLINE void fill_projected_pixels(const Homography& transform, const ImageSpan& output,
                                      const ValueFunction& compute_value) {
  for (int y = 0; y < output.height; ++y) {
    const auto apply_matrix_row = [&](int row_start, FloatVec x) HWY_ATTR {
      return hn::MulAdd(x, splat(static_cast<float>(transform[row_start])),
                        splat(static_cast<float>(transform[row_start + 1] * y + transform[row_start + 2])));
    };
    for (int x = 0; x < output.width; x += kVectorWidth) {
      const FloatVec columns = hn::Iota(kFloat, x);
      const FloatVec w = apply_matrix_row(6, columns);
      store(compute_value(apply_matrix_row(0, columns) / w, apply_matrix_row(3, columns) / w, w),
            output.get_row(y) + x);
    }
  }
}

}  // namespace

void sample_points(const ConstImageSpan& input, const AffineTransform& transform, const float* x, const float* y,
                   int count, float* output) {
  const BilinearSampler sampler(input);
  for (int i = 0; i < count; i += kVectorWidth) {
    const PointVec position = transform_points(transform, load(x + i), load(y + i));
    store(sampler(position.x, position.y).value, output + i);
  }
}

void warp_affine(const ConstImageSpan& input, const AffineTransform& transform, const ImageSpan& output) {
  const BilinearSampler sampler(input);
  for (int y = 0; y < output.height; ++y) {
    for (int x = 0; x < output.width; x += kVectorWidth) {
      const PointVec position = transform_points(transform, hn::Iota(kFloat, x), splat(static_cast<float>(y)));
      store(sampler(position.x, position.y).value, output.get_row(y) + x);
    }
  }
}

void warp_perspective(const ConstImageSpan& input, const Homography& transform, const ImageSpan& output) {
  const BilinearSampler sampler(input);
  fill_projected_pixels(transform, output,
                        [&](FloatVec x, FloatVec y, FloatVec /*w*/) HWY_ATTR { return sampler(x, y).value; });
}

void compute_valid_mask(int width, int height, const Homography& transform, const ImageSpan& output) {
  const auto is_in_range = [](FloatVec coordinate, int size) HWY_ATTR {
    return hn::And(coordinate >= splat(-0.5F), coordinate <= splat(static_cast<float>(size) - 0.5F));
  };
  fill_projected_pixels(transform, output, [&](FloatVec x, FloatVec y, FloatVec w) HWY_ATTR {
    return hn::IfThenElseZero(hn::And(w > splat(0), hn::And(is_in_range(x, width), is_in_range(y, height))), splat(1));
  });
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(sample_points);
HWY_EXPORT(warp_affine);
HWY_EXPORT(warp_perspective);
HWY_EXPORT(compute_valid_mask);

void sample_points(const ConstImageSpan& input, const AffineTransform& transform, const float* x, const float* y,
                   int count, float* output) {
  HWY_DYNAMIC_DISPATCH(sample_points)(input, transform, x, y, count, output);
}
void warp_affine(const ConstImageSpan& input, const AffineTransform& transform, const ImageSpan& output) {
  HWY_DYNAMIC_DISPATCH(warp_affine)(input, transform, output);
}
void warp_perspective(const ConstImageSpan& input, const Homography& transform, const ImageSpan& output) {
  HWY_DYNAMIC_DISPATCH(warp_perspective)(input, transform, output);
}
void compute_valid_mask(int width, int height, const Homography& transform, const ImageSpan& output) {
  HWY_DYNAMIC_DISPATCH(compute_valid_mask)(width, height, transform, output);
}

}  // namespace foveate::kernels
#endif
