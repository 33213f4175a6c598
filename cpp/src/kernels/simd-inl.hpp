// Helpers common to all kernels. Included once per SIMD target, so it uses Highway's toggle as its include guard.
#if defined(FOVEATE_KERNELS_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEATE_KERNELS_SIMD_INL
#undef FOVEATE_KERNELS_SIMD_INL
#else
#define FOVEATE_KERNELS_SIMD_INL
#endif

#include <hwy/highway.h>

#include <vector>

#include "kernels/array_view.hpp"
#include "kernels/bilinear_sampling.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, kLaneCount>;
using IntTag = hn::RebindToSigned<FloatTag>;
using FloatVec = hn::Vec<FloatTag>;
using IntVec = hn::Vec<IntTag>;
constexpr FloatTag kFloat;
constexpr IntTag kInt;
constexpr int kVectorWidth = static_cast<int>(hn::MaxLanes(kFloat));  // of this target; divides kLaneCount

HWY_INLINE FloatVec load(const float* source) { return hn::LoadU(kFloat, source); }
HWY_INLINE FloatVec load(const std::int8_t* source) {
  return hn::ConvertTo(kFloat, hn::PromoteTo(kInt, hn::LoadU(hn::Rebind<std::int8_t, IntTag>(), source)));
}
HWY_INLINE void store(FloatVec values, float* destination) { hn::StoreU(values, kFloat, destination); }
HWY_INLINE FloatVec splat(float value) { return hn::Set(kFloat, value); }
HWY_INLINE float sum_lanes(FloatVec values) { return hn::ReduceSum(kFloat, values); }

/// Maps `zero_at` to 0 and `one_at` to 1 linearly, and clamps to [0, 1].
HWY_INLINE FloatVec linear_step(FloatVec values, float zero_at, float one_at) {
  return hn::Min(hn::Max((values - splat(zero_at)) * splat(1 / (one_at - zero_at)), splat(0)), splat(1));
}

/// Appends the pixel (x + lane, y) to `output` for each lane that is set in `mask`.
HWY_INLINE void append_masked_pixels(hn::Mask<FloatTag> mask, int x, int y, std::vector<Pixel>& output) {
  for (auto bits = hn::BitsFromMask(kFloat, mask); bits != 0; bits &= bits - 1) {
    output.push_back({x + static_cast<int>(hwy::Num0BitsBelowLS1Bit_Nonzero64(bits)), y});
  }
}

/// Returns the distance from the nearer boundary of `band`, an OccluderBand: positive inside, negative outside.
template <class Band>
HWY_INLINE FloatVec compute_band_depth(const Band& band, FloatVec x, FloatVec y) {
  const FloatVec offset = hn::MulAdd(x, splat(band.normal_x), y * splat(band.normal_y));
  return hn::Min(offset - splat(band.min_offset), splat(band.max_offset) - offset);
}

struct PointVec {
  FloatVec x, y;
};

HWY_INLINE PointVec transform_points(const AffineTransform& transform, FloatVec x, FloatVec y) {
  return {hn::MulAdd(x, splat(transform.xx), hn::MulAdd(y, splat(transform.xy), splat(transform.x0))),
          hn::MulAdd(x, splat(transform.yx), hn::MulAdd(y, splat(transform.yy), splat(transform.y0)))};
}

/// The value of the bilinear interpolant and its partial derivatives.
struct BilinearSample {
  FloatVec value, dx, dy;
};

/// Samples an image of at least 2x2 pixels. Positions outside it are clamped to its border.
class BilinearSampler {
 public:
  explicit BilinearSampler(const ConstImageSpan& image)
      : image_(image),
        max_x_(splat(static_cast<float>(image.width - 1))),
        max_y_(splat(static_cast<float>(image.height - 1))),
        max_column_(hn::Set(kInt, image.width - 2)),
        max_row_(hn::Set(kInt, image.height - 2)),
        stride_(hn::Set(kInt, static_cast<int>(image.stride))) {}

  HWY_INLINE BilinearSample operator()(FloatVec x, FloatVec y) const {
    // Unlike Max, the comparison also clamps NaN to 0.
    x = hn::Min(hn::IfThenElseZero(x > splat(0), x), max_x_);
    y = hn::Min(hn::IfThenElseZero(y > splat(0), y), max_y_);
    const IntVec column = hn::Min(hn::ConvertInRangeTo(kInt, x), max_column_);
    const IntVec row = hn::Min(hn::ConvertInRangeTo(kInt, y), max_row_);
    const FloatVec fx = x - hn::ConvertTo(kFloat, column);
    const FloatVec fy = y - hn::ConvertTo(kFloat, row);
    FloatVec top_left, top_right, bottom_left, bottom_right;
    HWY_ALIGN std::int32_t indices[kVectorWidth];
    hn::Store(row * stride_ + column, kInt, indices);

    gather_pairs(image_.data, indices, top_left, top_right);
    gather_pairs(image_.data + image_.stride, indices, bottom_left, bottom_right);
    const FloatVec top_slope = top_right - top_left;
    const FloatVec bottom_slope = bottom_right - bottom_left;
    const FloatVec top = hn::MulAdd(top_slope, fx, top_left);
    const FloatVec dy = hn::MulAdd(bottom_slope, fx, bottom_left) - top;
    return {hn::MulAdd(dy, fy, top), hn::MulAdd(bottom_slope - top_slope, fy, top_slope), dy};
  }

  HWY_INLINE hn::Mask<FloatTag> contains(FloatVec x, FloatVec y) const {
    return hn::And(hn::And(x >= splat(0), x <= max_x_), hn::And(y >= splat(0), y <= max_y_));
  }

 private:
  /// Concatenates base[index] and base[index + 1] for each index. Two-lane loads are faster than gather instructions.
  template <class Tag>
  static HWY_INLINE hn::Vec<Tag> load_interleaved_pairs(Tag tag, const float* base, const std::int32_t* indices) {
    if constexpr (HWY_MAX_LANES_D(Tag) == 2) {
      return hn::LoadU(tag, base + *indices);
    } else {
      const hn::Half<Tag> half;
      return hn::Combine(tag, load_interleaved_pairs(half, base, indices + HWY_MAX_LANES_D(Tag) / 4),
                         load_interleaved_pairs(half, base, indices));
    }
  }

  static HWY_INLINE void gather_pairs(const float* base, const std::int32_t* indices, FloatVec& left, FloatVec& right) {
    const FloatVec low = load_interleaved_pairs(kFloat, base, indices);
    const FloatVec high = load_interleaved_pairs(kFloat, base, indices + kVectorWidth / 2);
    left = hn::ConcatEven(kFloat, high, low);
    right = hn::ConcatOdd(kFloat, high, low);
  }

  ConstImageSpan image_;
  FloatVec max_x_, max_y_;
  IntVec max_column_, max_row_, stride_;
};

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
