#include "kernels/separable_filter.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/separable_filter.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {
namespace {

constexpr int kFilterStripWidth = 512;  // input pixels, so that the scratch rows stay in the L1 cache
// This many rows get the vertical pass before any gets the horizontal pass, which avoids store-forwarding stalls.
constexpr int kScratchRowCount = 4;
constexpr int kScratchStride = kFilterStripWidth + 6 * kLaneCount;

template <int Radius>
HWY_INLINE FloatVec filter_column(const float* const* rows, int x, const FloatVec* weights) {
  FloatVec sum = load(rows[Radius] + x) * weights[0];
  for (int k = 1; k <= Radius; ++k) {
    sum = hn::MulAdd(load(rows[Radius - k] + x) + load(rows[Radius + k] + x), weights[k], sum);
  }
  return sum;
}

template <int Radius>
HWY_INLINE FloatVec filter_column(const std::uint8_t* const* rows, int x, const FloatVec* weights) {
  const auto load_promoted = [x](const std::uint8_t* row) HWY_ATTR {
    return hn::PromoteTo(kInt, hn::LoadU(hn::Rebind<std::uint8_t, IntTag>(), row + x));
  };
  FloatVec sum = hn::ConvertTo(kFloat, load_promoted(rows[Radius])) * weights[0];
  for (int k = 1; k <= Radius; ++k) {
    sum = hn::MulAdd(hn::ConvertTo(kFloat, load_promoted(rows[Radius - k]) + load_promoted(rows[Radius + k])),
                     weights[k], sum);
  }
  return sum;
}

/// Filters the columns [x_begin, x_end) vertically at row `y`, with column `x_begin` going to output[0]. Columns
/// outside `input` replicate its border.
template <int Radius, class T>
HWY_INLINE void filter_columns(const ArrayView2D<const T>& input, int y, int x_begin, int x_end,
                               const FloatVec* weights, float* output) {
  const T* rows[2 * Radius + 1];
  for (int k = -Radius; k <= Radius; ++k) rows[Radius + k] = input.get_row(std::clamp(y + k, 0, input.height - 1));
  const int valid_begin = std::max(x_begin, 0);
  const int valid_end = std::min(x_end, input.width);
  if (input.width >= kVectorWidth) {
    for (int x = valid_begin; x < valid_end; x += kVectorWidth) {
      const int clamped_x = std::min(x, input.width - kVectorWidth);  // so the rows of `input` need no padding
      store(filter_column<Radius>(rows, clamped_x, weights), output + (clamped_x - x_begin));
    }
  } else {
    T padded[2 * Radius + 1][kVectorWidth] = {};
    for (int k = 0; k <= 2 * Radius; ++k) {
      for (int x = 0; x < kVectorWidth; ++x) padded[k][x] = rows[k][std::min(x, input.width - 1)];
      rows[k] = padded[k];
    }
    store(filter_column<Radius>(rows, 0, weights), output - x_begin);
  }
  if (x_begin < 0) {
    const FloatVec border = splat(output[-x_begin]);
    for (int x = -kVectorWidth; x > x_begin - kVectorWidth; x -= kVectorWidth) store(border, output + (x - x_begin));
  }
  if (x_end > valid_end) {
    const FloatVec border = splat(output[valid_end - 1 - x_begin]);
    for (int x = valid_end; x < x_end; x += kVectorWidth) store(border, output + (x - x_begin));
  }
}

template <int Radius>
HWY_INLINE FloatVec filter_row(const float* center, const FloatVec* weights) {
  FloatVec sum = load(center) * weights[0];
  for (int k = 1; k <= Radius; ++k) sum = hn::MulAdd(load(center - k) + load(center + k), weights[k], sum);
  return sum;
}

template <int Radius, class T>
void filter_window(const ArrayView2D<const T>& input, const FilterKernel& kernel, int decimation, const Box& window,
                   const ImageSpan& output) {
  FloatVec weights[Radius + 1];
  for (int k = 0; k <= Radius; ++k) weights[k] = splat(kernel.weights[k]);
  HWY_ALIGN float scratch[kScratchRowCount][kScratchStride];
  const int right = window.x + window.width;
  const int bottom = window.y + window.height;
  for (int top = window.y; top < bottom; top += kScratchRowCount) {
    const int row_count = std::min(kScratchRowCount, bottom - top);
    for (int left = window.x; left < right; left += kFilterStripWidth / decimation) {
      const int column_count =
          (std::min(kFilterStripWidth / decimation, right - left) + kVectorWidth - 1) / kVectorWidth * kVectorWidth;
      const int x_begin = left * decimation - kLaneCount;
      for (int r = 0; r < row_count; ++r) {
        filter_columns<Radius>(input, (top + r) * decimation, x_begin, (left + column_count) * decimation + Radius,
                               weights, scratch[r] + kLaneCount);
      }
      for (int r = 0; r < row_count; ++r) {
        const float* center = scratch[r] + 2 * kLaneCount;
        float* destination = output.get_row(top + r) + left;
        for (int x = 0; x < column_count; x += kVectorWidth, center += decimation * kVectorWidth) {
          const FloatVec filtered = filter_row<Radius>(center, weights);
          store(decimation == 1 ? filtered
                                : hn::ConcatEven(kFloat, filter_row<Radius>(center + kVectorWidth, weights), filtered),
                destination + x);
        }
      }
    }
  }
}

/// Converts `kernel.radius` to a template argument, so that the loops over the weights are unrolled.
template <class T, int Radius = 1>
void dispatch_by_radius(const ArrayView2D<const T>& input, const FilterKernel& kernel, int decimation,
                        const Box& window, const ImageSpan& output) {
  if constexpr (Radius < FilterKernel::kMaxRadius) {
    if (kernel.radius > Radius) return dispatch_by_radius<T, Radius + 1>(input, kernel, decimation, window, output);
  }
  filter_window<Radius>(input, kernel, decimation, window, output);
}

}  // namespace

void filter_floats(const ConstImageSpan& input, const FilterKernel& kernel, int decimation, const Box& window,
                   const ImageSpan& output) {
  dispatch_by_radius(input, kernel, decimation, window, output);
}

void filter_bytes(const ArrayView2D<const std::uint8_t>& input, const FilterKernel& kernel, int decimation,
                  const Box& window, const ImageSpan& output) {
  dispatch_by_radius(input, kernel, decimation, window, output);
}

void compute_difference(const ConstImageSpan& a, const ConstImageSpan& b, bool is_absolute, const ImageSpan& output) {
  for (int y = 0; y < output.height; ++y) {
    for (int x = 0; x < output.width; x += kVectorWidth) {
      const FloatVec values = load(a.get_row(y) + x) - load(b.get_row(y) + x);
      store(is_absolute ? hn::Abs(values) : values, output.get_row(y) + x);
    }
  }
}

ValueRange compute_value_range(const ConstImageSpan& input) {
  const FloatVec first_value = splat(input.at(0, 0));
  FloatVec low = first_value;
  FloatVec high = first_value;
  for (int y = 0; y < input.height; ++y) {
    for (int x = 0; x < input.width; x += kVectorWidth) {
      const FloatVec values = x + kVectorWidth <= input.width
                                  ? load(input.get_row(y) + x)
                                  : hn::LoadNOr(first_value, kFloat, input.get_row(y) + x, input.width - x);
      low = hn::Min(low, values);
      high = hn::Max(high, values);
    }
  }
  return {hn::ReduceMin(kFloat, low), hn::ReduceMax(kFloat, high)};
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(filter_floats);
HWY_EXPORT(filter_bytes);
HWY_EXPORT(compute_difference);
HWY_EXPORT(compute_value_range);

void filter_separable(const ConstImageSpan& input, const FilterKernel& kernel, int decimation, const Box& window,
                      const ImageSpan& output) {
  HWY_DYNAMIC_DISPATCH(filter_floats)(input, kernel, decimation, window, output);
}
void filter_separable(const ArrayView2D<const std::uint8_t>& input, const FilterKernel& kernel, int decimation,
                      const Box& window, const ImageSpan& output) {
  HWY_DYNAMIC_DISPATCH(filter_bytes)(input, kernel, decimation, window, output);
}
void subtract_images(const ConstImageSpan& a, const ConstImageSpan& b, const ImageSpan& output) {
  HWY_DYNAMIC_DISPATCH(compute_difference)(a, b, false, output);
}
void compute_absolute_difference(const ConstImageSpan& a, const ConstImageSpan& b, const ImageSpan& output) {
  HWY_DYNAMIC_DISPATCH(compute_difference)(a, b, true, output);
}
ValueRange compute_value_range(const ConstImageSpan& input) { return HWY_DYNAMIC_DISPATCH(compute_value_range)(input); }

}  // namespace foveate::kernels
#endif
