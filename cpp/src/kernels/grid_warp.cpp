#include "kernels/grid_warp.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/grid_warp.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"
#include "util/math.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {
namespace {

// A segment is the kWarpGridSpacing output pixels between two grid columns. In the 8-bit warp it fills one 128-bit
// block with 16-bit lanes, and reads a window of 16 bytes from each source row with one shuffle instead of a gather.
using WordTag = hn::CappedTag<std::int16_t, 2 * kWarpGridSpacing>;
using WordVec = hn::Vec<WordTag>;
constexpr WordTag kWord;
constexpr hn::RebindToUnsigned<WordTag> kUnsignedWord;
constexpr hn::Repartition<std::uint8_t, WordTag> kByte;
constexpr int kSegmentsPerVector = static_cast<int>(hn::MaxLanes(kWord)) / kWarpGridSpacing;
constexpr int kPositionFractionBits = 12;
constexpr int kPositionOne = 1 << kPositionFractionBits;
constexpr int kWeightBits = 6;  // of the horizontal weights, which must fit a signed byte
constexpr int kWeightOne = 1 << kWeightBits;
constexpr int kSumFractionBits = kWeightBits + kPositionFractionBits - 15;

/// Interpolates `nodes` vertically at output row `y`, from grid column `column` on.
HWY_INLINE FloatVec load_nodes(const ConstImageSpan& nodes, int column, int y) {
  const float* above = nodes.get_row(y / kWarpGridSpacing) + column;
  const float fraction = static_cast<float>(y % kWarpGridSpacing) / kWarpGridSpacing;
  return hn::MulAdd(load(above + nodes.stride) - load(above), splat(fraction), load(above));
}

/// The source windows of the segments of one output row.
struct SegmentWindows {
  explicit SegmentWindows(int count)
      : segment_count(count), offsets(count + kLaneCount), x_ramps(offsets), y_ramps(offsets) {}

  int segment_count;
  int row_count = 0;                  ///< of the tallest window
  std::vector<std::int32_t> offsets;  ///< of the top-left pixel of each window in the source
  /// The low 16 bits are the position of the first pixel in its window, and the high 16 bits the step to the next.
  std::vector<std::int32_t> x_ramps, y_ramps;
};

/// The windows of kVectorWidth segments along one axis.
struct WindowSpans {
  IntVec origin;
  FloatVec extent;  ///< from `origin` to the farthest position
  IntVec ramps;
};

/// `bias` is added to the fixed-point positions.
HWY_INLINE WindowSpans compute_window_spans(const ConstImageSpan& nodes, int column, int y, float bias) {
  const FloatVec first = load_nodes(nodes, column, y);
  const FloatVec step = (load_nodes(nodes, column + 1, y) - first) * splat(1.0F / kWarpGridSpacing);
  const FloatVec last = hn::MulAdd(step, splat(kWarpGridSpacing - 1), first);
  const IntVec origin = hn::ConvertInRangeTo(kInt, hn::Min(first, last));
  const FloatVec start = hn::MulAdd(first - hn::ConvertTo(kFloat, origin), splat(kPositionOne), splat(bias));
  const IntVec fixed_step = hn::NearestInt(step * splat(kPositionOne));
  return {origin, hn::Max(first, last) - hn::ConvertTo(kFloat, origin),
          hn::Or(hn::ConvertInRangeTo(kInt, start), hn::ShiftLeft<16>(fixed_step))};
}

HWY_INLINE void locate_windows(const WarpGrid grid, int y, int source_stride, SegmentWindows& windows) {
  FloatVec max_y_extent = splat(0);
  for (int i = 0, count = windows.segment_count; i < count; i += kVectorWidth) {
    // The bias rounds x to the nearest weight, and keeps it positive despite the rounding of the step.
    const WindowSpans columns = compute_window_spans(grid.x, i, y, 0.5F * kPositionOne / kWeightOne);
    const WindowSpans rows = compute_window_spans(grid.y, i, y, 0.5F);
    hn::StoreU(columns.ramps, kInt, windows.x_ramps.data() + i);
    hn::StoreU(rows.ramps, kInt, windows.y_ramps.data() + i);
    hn::StoreU(rows.origin * hn::Set(kInt, source_stride) + columns.origin, kInt, windows.offsets.data() + i);
    max_y_extent = hn::Max(max_y_extent, hn::IfThenElseZero(hn::FirstN(kFloat, count - i), rows.extent));
  }
  windows.row_count = static_cast<int>(hn::ReduceMax(kFloat, max_y_extent)) + 2;
}

/// Returns the fixed-point positions of the pixels of kSegmentsPerVector segments.
HWY_INLINE WordVec expand_ramps(const std::int32_t* ramps) {
  const WordVec lanes = hn::Iota(kWord, 0);
  const WordVec start_indices = hn::ShiftRight<3>(lanes) * hn::Set(kWord, 0x0404) + hn::Set(kWord, 0x0100);
  const WordVec packed = hn::BitCast(kWord, hn::LoadDup128(hn::Repartition<std::int32_t, WordTag>(), ramps));
  return hn::TableLookupBytes(packed, start_indices) +
         hn::TableLookupBytes(packed, start_indices + hn::Set(kWord, 0x0202)) *
             hn::And(lanes, hn::Set(kWord, kWarpGridSpacing - 1));
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> load_windows(Tag tag, const std::uint8_t* base, const std::int32_t* offsets) {
  if constexpr (HWY_MAX_LANES_D(Tag) == 16) {
    return hn::LoadU(tag, base + offsets[0]);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, hn::LoadU(half, base + offsets[1]), hn::LoadU(half, base + offsets[0]));
  }
}

/// `row_count` is an int, or an integral constant that unrolls the loop.
template <class Count>
HWY_INLINE void warp_byte_row(ArrayView2D<const std::uint8_t> input, const SegmentWindows& windows, Count row_count,
                              std::uint8_t* HWY_RESTRICT output) {
  const hn::Rebind<std::uint8_t, WordTag> output_tag;
  const WordVec one = hn::Set(kWord, kPositionOne);
  const std::int32_t *offsets = windows.offsets.data(), *x_ramps = windows.x_ramps.data(),
                     *y_ramps = windows.y_ramps.data();
  for (int i = 0, count = windows.segment_count; i < count; i += kSegmentsPerVector) {
    const auto x = hn::BitCast(kUnsignedWord, expand_ramps(x_ramps + i));
    const WordVec column = hn::BitCast(kWord, hn::ShiftRight<kPositionFractionBits>(x));
    const WordVec fraction = hn::And(hn::BitCast(kWord, hn::ShiftRight<kPositionFractionBits - kWeightBits>(x)),
                                     hn::Set(kWord, kWeightOne - 1));
    // Each lane holds a pair of bytes: (column, column + 1) and (kWeightOne - fraction, fraction).
    const auto indices = hn::BitCast(kByte, column * hn::Set(kWord, 0x0101) + hn::Set(kWord, 0x0100));
    const auto weights = hn::BitCast(hn::RebindToSigned<decltype(kByte)>(),
                                     fraction * hn::Set(kWord, 0x00FF) + hn::Set(kWord, kWeightOne));
    WordVec y = expand_ramps(y_ramps + i);
    WordVec sum = hn::Set(kWord, 1 << (kSumFractionBits - 1));
    for (int row = 0; row < row_count; ++row, y = y - one) {
      const auto pairs = hn::TableLookupBytes(load_windows(kByte, input.get_row(row), offsets + i), indices);
      const auto row_weight = hn::SaturatedSub(hn::BitCast(kUnsignedWord, one), hn::BitCast(kUnsignedWord, hn::Abs(y)));
      sum =
          sum + hn::MulFixedPoint15(hn::SatWidenMulPairwiseAdd(kWord, pairs, weights), hn::BitCast(kWord, row_weight));
    }
    hn::StoreU(hn::DemoteTo(output_tag, hn::ShiftRight<kSumFractionBits>(sum)), output_tag,
               output + i * kWarpGridSpacing);
  }
}

}  // namespace

void warp_bytes(const ArrayView2D<const std::uint8_t>& input, const WarpGrid& grid, int first_row, int end_row,
                const ArrayView2D<std::uint8_t>& output) {
  SegmentWindows windows(round_up(output.width, kLaneCount) / kWarpGridSpacing);
  for (int y = first_row; y < end_row; ++y) {
    locate_windows(grid, y, static_cast<int>(input.stride), windows);
    if (windows.row_count <= 3) {
      warp_byte_row(input, windows, std::integral_constant<int, 3>{}, output.get_row(y));
    } else {
      warp_byte_row(input, windows, windows.row_count, output.get_row(y));
    }
  }
}

void warp_floats(const ConstImageSpan& input, const WarpGrid& grid, int first_row, int end_row,
                 const ImageSpan& output) {
  constexpr int kLanesPerSegment = HWY_MIN(kVectorWidth, kWarpGridSpacing);
  const BilinearSampler sampler(input);
  const IntVec lanes = hn::Iota(kInt, 0);
  const FloatVec steps = hn::ConvertTo(kFloat, hn::And(lanes, hn::Set(kInt, kLanesPerSegment - 1)));
  const auto left_indices = hn::IndicesFromVec(kFloat, hn::ShiftRight<3>(lanes));
  const auto right_indices = hn::IndicesFromVec(kFloat, hn::ShiftRight<3>(lanes) + hn::Set(kInt, 1));
  for (int y = first_row; y < end_row; ++y) {
    for (int x = 0; x < output.width; x += kVectorWidth) {
      const FloatVec fraction =
          (steps + splat(static_cast<float>(x % kWarpGridSpacing))) * splat(1.0F / kWarpGridSpacing);
      const auto interpolate_position = [&](const ConstImageSpan& nodes) HWY_ATTR {
        const FloatVec values = load_nodes(nodes, x / kWarpGridSpacing, y);
        const FloatVec left = hn::TableLookupLanes(values, left_indices);
        return hn::MulAdd(hn::TableLookupLanes(values, right_indices) - left, fraction, left);
      };
      store(sampler(interpolate_position(grid.x), interpolate_position(grid.y)).value, output.get_row(y) + x);
    }
  }
}

void split_three_channels(const std::uint8_t* input, int pixel_count, const std::array<std::uint8_t*, 3>& outputs) {
  const int lane_count = static_cast<int>(hn::Lanes(kByte));
  int i = 0;
  for (; i + lane_count <= pixel_count; i += lane_count) {
    hn::Vec<decltype(kByte)> first, second, third;
    hn::LoadInterleaved3(kByte, input + 3 * i, first, second, third);
    hn::StoreU(first, kByte, outputs[0] + i);
    hn::StoreU(second, kByte, outputs[1] + i);
    hn::StoreU(third, kByte, outputs[2] + i);
  }
  for (; i < pixel_count; ++i) {
    for (int c = 0; c < 3; ++c) outputs[c][i] = input[3 * i + c];
  }
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(warp_bytes);
HWY_EXPORT(warp_floats);
HWY_EXPORT(split_three_channels);

void warp_by_grid(const ConstImageSpan& input, const WarpGrid& grid, int first_row, int end_row,
                  const ImageSpan& output) {
  HWY_DYNAMIC_DISPATCH(warp_floats)(input, grid, first_row, end_row, output);
}
void warp_by_grid(const ArrayView2D<const std::uint8_t>& input, const WarpGrid& grid, int first_row, int end_row,
                  const ArrayView2D<std::uint8_t>& output) {
  HWY_DYNAMIC_DISPATCH(warp_bytes)(input, grid, first_row, end_row, output);
}
void split_three_channels(const std::uint8_t* input, int pixel_count, const std::array<std::uint8_t*, 3>& outputs) {
  HWY_DYNAMIC_DISPATCH(split_three_channels)(input, pixel_count, outputs);
}

}  // namespace foveate::kernels
#endif
