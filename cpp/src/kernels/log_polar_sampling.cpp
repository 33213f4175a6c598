#include "kernels/log_polar_sampling.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/log_polar_sampling.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {
namespace {

// Polynomial coefficients, highest power first, fitted by least squares at Chebyshev nodes on [0, 1]. The error of each
// is below 5e-5.
/// atan(t) / t in revolutions, as a function of t^2.
constexpr std::array kAtanCoefficients{-0.0021362064F, 0.0091244407F, -0.019275169F,
                                       0.031128964F,   -0.052996787F, 0.15915423F};
/// log2(1 + t)
constexpr std::array kLog2Coefficients{-0.025123203F, 0.11929824F, -0.27462326F,  0.45552709F,
                                       -0.71755787F,  1.4424753F,  2.1237409e-06F};

template <std::size_t Count>
HWY_INLINE FloatVec evaluate_polynomial(const std::array<float, Count>& coefficients, FloatVec t) {
  FloatVec result = splat(coefficients[0]);
  for (std::size_t k = 1; k < Count; ++k) result = hn::MulAdd(result, t, splat(coefficients[k]));
  return result;
}

/// Returns a constant multiple of the main lobe of 2 J1(r) / r, where t = 1 - (r / first zero)^2, and 0 for t < 0.
/// The filter is limited by the multiply units, so the maximum is an integer one and the fitted polynomial is monic.
HWY_INLINE FloatVec evaluate_bessel_lobe(FloatVec t) {
  t = hn::BitCast(kFloat, hn::Max(hn::BitCast(kInt, t), hn::Zero(kInt)));
  return t * hn::MulAdd(hn::MulAdd(t + splat(3.4468008F), t, splat(9.3057556F)), t, splat(9.2733070F));
}

HWY_INLINE FloatVec approximate_log2(FloatVec positive_value) {
  constexpr int kMantissaBits = 23;
  const IntVec bits = hn::BitCast(kInt, positive_value);
  const FloatVec exponent = hn::ConvertTo(kFloat, hn::ShiftRight<kMantissaBits>(bits)) - splat(127);
  const FloatVec mantissa = hn::ConvertTo(kFloat, hn::And(bits, hn::Set(kInt, (1 << kMantissaBits) - 1)));
  return exponent + evaluate_polynomial(kLog2Coefficients, mantissa * splat(1.0F / (1 << kMantissaBits)));
}

/// Returns the polar angle of (x, y) in revolutions, in [0, 1].
HWY_INLINE FloatVec approximate_polar_angle(FloatVec x, FloatVec y) {
  const FloatVec abs_x = hn::Abs(x);
  const FloatVec abs_y = hn::Abs(y);
  const FloatVec slope = hn::Min(abs_x, abs_y) / hn::Max(hn::Max(abs_x, abs_y), splat(1e-20F));
  FloatVec angle = slope * evaluate_polynomial(kAtanCoefficients, slope * slope);
  angle = hn::IfThenElse(abs_y > abs_x, splat(0.25F) - angle, angle);
  angle = hn::IfThenElse(x < splat(0), splat(0.5F) - angle, angle);
  return hn::IfThenElse(y < splat(0), splat(1) - angle, angle);
}

/// Returns a vector of `Count` lanes, whose lane i is the sum of the lanes of `values` with an index of i modulo
/// `Count`.
template <std::size_t Count, class Tag>
HWY_INLINE auto fold_lanes(Tag /*tag*/, hn::Vec<Tag> values) {
  if constexpr (hn::MaxLanes(Tag()) == Count) {
    return values;
  } else {
    const hn::Half<Tag> half;
    return fold_lanes<Count>(half, hn::LowerHalf(half, values) + hn::UpperHalf(half, values));
  }
}

/// Returns partial sums of `a` in the even lanes and of `b` in the odd lanes, so that one reduction serves both.
HWY_INLINE FloatVec interleave_partial_sums(FloatVec a, FloatVec b) {
  return hn::InterleaveLower(kFloat, a, b) + hn::InterleaveUpper(kFloat, a, b);
}

/// The support of one Bessel filter. The weights are computed inline: a table for all samples would exceed the CPU
/// cache and be valid for one center only.
struct BesselWindow {
  HWY_INLINE BesselWindow(const ConstImageSpan& input, float center_x, float center_y, float lobe_radius)
      : left(static_cast<int>(std::max(center_x - lobe_radius + 1, 0.0F))),
        top(static_cast<int>(std::max(center_y - lobe_radius + 1, 0.0F))),
        right(std::min(static_cast<int>(center_x + lobe_radius), input.width - 1)),
        bottom(std::min(static_cast<int>(center_y + lobe_radius), input.height - 1)),
        x(center_x),
        y(center_y),
        inverse_radius(1 / lobe_radius) {}

  /// Calls `accumulate(weights)` for each row, from `top` to `bottom`, of the vector of pixels that starts at `column`.
  /// The weights of the lanes outside `is_valid` are 0.
  template <class Accumulator>
  HWY_INLINE void for_each_row(int column, hn::Mask<FloatTag> is_valid, const Accumulator& accumulate) const {
    const FloatVec dx = (hn::Iota(kFloat, column) - splat(x)) * splat(inverse_radius);
    const float dy = (static_cast<float>(top) - y) * inverse_radius;
    // t is quadratic in the row, so forward differences update it with two additions.
    FloatVec t = hn::IfThenElse(is_valid, hn::NegMulAdd(dx, dx, splat(1 - dy * dy)), splat(-2));
    FloatVec difference = splat(-(2 * dy + inverse_radius) * inverse_radius);
    const FloatVec second_difference = splat(-2 * inverse_radius * inverse_radius);
    for (int row = top; row <= bottom; ++row) {
      accumulate(evaluate_bessel_lobe(t));
      t = t + difference;
      difference = difference + second_difference;
    }
  }

  int left, top, right, bottom;  ///< inclusive
  float x, y, inverse_radius;
};

HWY_INLINE float compute_bessel_mean(const ConstImageSpan& input, const BesselWindow& window) {
  FloatVec weighted_sum = splat(0);
  FloatVec total_weight = splat(0);
  for (int column = window.left; column <= window.right; column += kVectorWidth) {
    const auto is_valid = hn::FirstN(kFloat, window.right + 1 - column);
    const float* pixels = input.get_row(window.top) + column;
    FloatVec column_sum = splat(0);  // its invalid lanes may be NaN, from the padding of the rows
    window.for_each_row(column, is_valid, [&](FloatVec weight) HWY_ATTR {
      column_sum = hn::MulAdd(weight, load(pixels), column_sum);
      total_weight = total_weight + weight;
      pixels += input.stride;
    });
    weighted_sum = weighted_sum + hn::IfThenElseZero(is_valid, column_sum);
  }
  const auto sums = fold_lanes<2>(kFloat, interleave_partial_sums(weighted_sum, total_weight));
  return hn::GetLane(sums) / hn::ExtractLane(sums, 1);
}

HWY_INLINE void compute_mirrored_bessel_means(const ConstImageSpan& input, const BesselWindow& window, float* output) {
  FloatVec sums[4] = {splat(0), splat(0), splat(0), splat(0)};
  FloatVec total_weight = splat(0);
  for (int column = window.left; column <= window.right; column += kVectorWidth) {
    // At the right border the vector is shifted left, so that it and its reflection lie within the row.
    const int start = std::min(column, input.width - kVectorWidth);
    const int mirrored_start = input.width - kVectorWidth - start;
    const float* row = input.get_row(window.top);
    std::ptrdiff_t mirrored_offset = (input.height - 1 - 2 * window.top) * input.stride;
    window.for_each_row(start, hn::Not(hn::FirstN(kFloat, column - start)), [&](FloatVec weight) HWY_ATTR {
      const FloatVec reversed_weight = hn::Reverse(kFloat, weight);
      sums[0] = hn::MulAdd(weight, load(row + start), sums[0]);
      sums[1] = hn::MulAdd(reversed_weight, load(row + mirrored_start), sums[1]);
      sums[2] = hn::MulAdd(weight, load(row + mirrored_offset + start), sums[2]);
      sums[3] = hn::MulAdd(reversed_weight, load(row + mirrored_offset + mirrored_start), sums[3]);
      total_weight = total_weight + weight;
      row += input.stride;
      mirrored_offset -= 2 * input.stride;
    });
  }
  const FloatVec partial_sums =
      interleave_partial_sums(interleave_partial_sums(sums[0], sums[2]), interleave_partial_sums(sums[1], sums[3]));
  const hn::Full128<float> quad;
  hn::StoreU(fold_lanes<4>(kFloat, partial_sums) / hn::Set(quad, sum_lanes(total_weight)), quad, output);
}

}  // namespace

void sample_bessel(const ConstImageSpan& input, const float* x, const float* y, int count, float lobe_radius,
                   float* output) {
  for (int i = 0; i < count; ++i) output[i] = compute_bessel_mean(input, {input, x[i], y[i], lobe_radius});
}

void sample_bessel_mirrored(const ConstImageSpan& input, const float* x, const float* y, int count, float lobe_radius,
                            float* output) {
  for (int i = 0; i < count; ++i, output += 4)
    compute_mirrored_bessel_means(input, {input, x[i], y[i], lobe_radius}, output);
}

void unwrap_log_polar(const ConstImageSpan& log_polar, const LogPolarLayout& layout, const ImageSpan& output) {
  const BilinearSampler sampler(log_polar);
  for (int y = 0; y < output.height; ++y) {
    const FloatVec dy = splat(layout.center_y - static_cast<float>(y));  // positive upward
    for (int x = 0; x < output.width; x += kVectorWidth) {
      const FloatVec dx = hn::Iota(kFloat, x) - splat(layout.center_x);
      const FloatVec row = hn::MulAdd(approximate_log2(hn::MulAdd(dx, dx, dy * dy)), splat(layout.rows_per_octave / 2),
                                      splat(layout.row_at_unit_radius));
      store(sampler(approximate_polar_angle(dx, dy) * splat(layout.columns_per_revolution), row).value,
            output.get_row(y) + x);
    }
  }
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(sample_bessel);
HWY_EXPORT(sample_bessel_mirrored);
HWY_EXPORT(unwrap_log_polar);

void sample_bessel(const ConstImageSpan& input, const float* x, const float* y, int count, float lobe_radius,
                   float* output) {
  HWY_DYNAMIC_DISPATCH(sample_bessel)(input, x, y, count, lobe_radius, output);
}
void sample_bessel_mirrored(const ConstImageSpan& input, const float* x, const float* y, int count, float lobe_radius,
                            float* output) {
  HWY_DYNAMIC_DISPATCH(sample_bessel_mirrored)(input, x, y, count, lobe_radius, output);
}
void unwrap_log_polar(const ConstImageSpan& log_polar, const LogPolarLayout& layout, const ImageSpan& output) {
  HWY_DYNAMIC_DISPATCH(unwrap_log_polar)(log_polar, layout, output);
}

}  // namespace foveate::kernels
#endif
