#include "kernels/orientation_sweep.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/orientation_sweep.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {
namespace {

using ResponseTag = hn::CappedTag<std::uint8_t, kSweepTileWidth>;
using Responses = hn::Vec<ResponseTag>;
using GradientTag = hn::Repartition<float, ResponseTag>;
using Gradients = hn::Vec<GradientTag>;
constexpr ResponseTag kResponseTag;
constexpr GradientTag kGradientTag;
constexpr int kResponseLaneCount = static_cast<int>(hn::MaxLanes(kResponseTag));
constexpr int kGradientLaneCount = kResponseLaneCount / 4;

/// Rounds four vectors of values in [-kNeutralResponse, kNeutralResponse] and adds kNeutralResponse.
HWY_INLINE Responses quantize_responses(Gradients first, Gradients second, Gradients third, Gradients fourth) {
  const hn::Repartition<std::int16_t, ResponseTag> short_tag;
  const auto bias = hn::Set(short_tag, kNeutralResponse);
  const auto low = hn::OrderedDemote2To(short_tag, hn::NearestInt(first), hn::NearestInt(second));
  const auto high = hn::OrderedDemote2To(short_tag, hn::NearestInt(third), hn::NearestInt(fourth));
  return hn::OrderedDemote2To(kResponseTag, low + bias, high + bias);
}

}  // namespace

void compute_response_maps(const ConstImageSpan& image, float epsilon, const ResponseMaps& maps) {
  // The central differences are twice the gradient.
  const Gradients regularizer = hn::Set(kGradientTag, 4 * epsilon * epsilon);
  const Gradients amplitude = hn::Set(kGradientTag, kNeutralResponse);
  const Gradients sqrt_half = hn::Set(kGradientTag, 0.70710678F);
  const Responses max_response = hn::Set(kResponseTag, 2 * kNeutralResponse);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; x += kResponseLaneCount) {
      Gradients projections[kOrientationCount / 2][4];
      for (int part = 0; part < 4; ++part) {
        const float* center = image.get_row(y) + x + part * kGradientLaneCount;
        const Gradients dx = hn::LoadU(kGradientTag, center + 1) - hn::LoadU(kGradientTag, center - 1);
        const Gradients dy =
            hn::LoadU(kGradientTag, center + image.stride) - hn::LoadU(kGradientTag, center - image.stride);
        const Gradients gain = amplitude / hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, regularizer));
        const Gradients double_angle_cosine = hn::MulSub(dx, dx, dy * dy) * gain;
        const Gradients double_angle_sine = (dx + dx) * dy * gain;
        projections[0][part] = double_angle_cosine;
        projections[1][part] = (double_angle_sine + double_angle_cosine) * sqrt_half;
        projections[2][part] = double_angle_sine;
        projections[3][part] = (double_angle_sine - double_angle_cosine) * sqrt_half;
      }
      for (int k = 0; k < kOrientationCount / 2; ++k) {
        const Responses responses =
            quantize_responses(projections[k][0], projections[k][1], projections[k][2], projections[k][3]);
        hn::StoreU(responses, kResponseTag, maps.get_row(y * kOrientationCount + k) + x);
        hn::StoreU(max_response - responses, kResponseTag,
                   maps.get_row(y * kOrientationCount + k + kOrientationCount / 2) + x);
      }
    }
  }
}

void sweep_tiles(const ResponseMaps& maps, const std::vector<Pixel>& tiles, const SweepOffsets* templates,
                 int template_count, const ArrayView2D<std::uint8_t>& scores,
                 const ArrayView2D<std::uint8_t>& template_indices) {
  for (const Pixel tile : tiles) {
    for (int x = tile.x; x < tile.x + kSweepTileWidth; x += kResponseLaneCount) {
      const std::uint8_t* rows[kSweepTileHeight];
      Responses best_scores[kSweepTileHeight];
      Responses best_indices[kSweepTileHeight];
      for (int row = 0; row < kSweepTileHeight; ++row) {
        rows[row] = maps.get_row((tile.y + row) * kOrientationCount) + x;
        best_scores[row] = best_indices[row] = hn::Zero(kResponseTag);
      }
      for (int index = 0; index < template_count; ++index) {
        Responses sums[kSweepTileHeight];
        for (Responses& sum : sums) sum = hn::Zero(kResponseTag);
        HWY_UNROLL(8)
        for (int point = 0; point < kSweepPointCount; ++point) {
          const std::ptrdiff_t offset = templates[index][point];
          for (int row = 0; row < kSweepTileHeight; ++row) {
            sums[row] = hn::SaturatedAdd(sums[row], hn::LoadU(kResponseTag, rows[row] + offset));
          }
        }
        const Responses indices = hn::Set(kResponseTag, static_cast<std::uint8_t>(index));
        for (int row = 0; row < kSweepTileHeight; ++row) {
          const Responses maxima = hn::Max(sums[row], best_scores[row]);
          best_indices[row] = hn::IfThenElse(maxima == best_scores[row], best_indices[row], indices);
          best_scores[row] = maxima;
        }
      }
      for (int row = 0; row < kSweepTileHeight; ++row) {
        hn::StoreU(best_scores[row], kResponseTag, scores.get_row(tile.y + row) + x);
        hn::StoreU(best_indices[row], kResponseTag, template_indices.get_row(tile.y + row) + x);
      }
    }
  }
}

void find_sweep_peaks(const ArrayView2D<const std::uint8_t>& scores, Pixel tile, int threshold,
                      std::vector<Pixel>& peaks) {
  const Responses thresholds = hn::Set(kResponseTag, static_cast<std::uint8_t>(threshold));
  const auto load_scores = [](const std::uint8_t* address) HWY_ATTR { return hn::LoadU(kResponseTag, address); };
  const auto compute_row_maximum = [&](const std::uint8_t* center) HWY_ATTR {
    return hn::Max(hn::Max(load_scores(center - 1), load_scores(center)), load_scores(center + 1));
  };
  for (int y = tile.y; y < tile.y + kSweepTileHeight; ++y) {
    for (int x = tile.x; x < tile.x + kSweepTileWidth; x += kResponseLaneCount) {
      const std::uint8_t* center = scores.get_row(y) + x;
      const Responses values = load_scores(center);
      if (hn::AllFalse(kResponseTag, values > thresholds)) continue;
      // Of equal neighbors, the first in raster order is the peak.
      const Responses preceding =
          hn::Max(hn::Max(compute_row_maximum(center - scores.stride), load_scores(center - 1)), thresholds);
      const Responses following = hn::Max(compute_row_maximum(center + scores.stride), load_scores(center + 1));
      auto bits = hn::BitsFromMask(kResponseTag, hn::AndNot(following > values, values > preceding));
      for (; bits != 0; bits &= bits - 1) {
        peaks.push_back({x + static_cast<int>(hwy::Num0BitsBelowLS1Bit_Nonzero64(bits)), y});
      }
    }
  }
}

void find_structured_cells(const ConstImageSpan& image, int cell_row, float min_gradient, std::vector<int>& columns) {
  const int bottom = std::min((cell_row + 1) * kStructureCellSize, image.height - 1);
  for (int x = 0; x < image.width - 1; x += kVectorWidth) {
    FloatVec max_energy = splat(0);
    for (int y = cell_row * kStructureCellSize; y < bottom; ++y) {
      const float* pixel = image.get_row(y) + x;
      const FloatVec dx = load(pixel + 1) - load(pixel), dy = load(pixel + image.stride) - load(pixel);
      max_energy = hn::Max(max_energy, hn::MulAdd(dx, dx, dy * dy));
    }
    auto bits = hn::BitsFromMask(
        kFloat, hn::And(max_energy > splat(min_gradient * min_gradient), hn::FirstN(kFloat, image.width - 1 - x)));
    for (int column = x / kStructureCellSize; bits != 0; ++column, bits >>= kStructureCellSize) {
      if (bits % (1U << kStructureCellSize) != 0) columns.push_back(column);
    }
  }
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(compute_response_maps);
HWY_EXPORT(sweep_tiles);
HWY_EXPORT(find_sweep_peaks);
HWY_EXPORT(find_structured_cells);

void compute_response_maps(const ConstImageSpan& image, float epsilon, const ResponseMaps& maps) {
  HWY_DYNAMIC_DISPATCH(compute_response_maps)(image, epsilon, maps);
}
void sweep_tiles(const ResponseMaps& maps, const std::vector<Pixel>& tiles, const SweepOffsets* templates,
                 int template_count, const ArrayView2D<std::uint8_t>& scores,
                 const ArrayView2D<std::uint8_t>& template_indices) {
  HWY_DYNAMIC_DISPATCH(sweep_tiles)(maps, tiles, templates, template_count, scores, template_indices);
}
void find_sweep_peaks(const ArrayView2D<const std::uint8_t>& scores, Pixel tile, int threshold,
                      std::vector<Pixel>& peaks) {
  HWY_DYNAMIC_DISPATCH(find_sweep_peaks)(scores, tile, threshold, peaks);
}
void find_structured_cells(const ConstImageSpan& image, int cell_row, float min_gradient, std::vector<int>& columns) {
  HWY_DYNAMIC_DISPATCH(find_structured_cells)(image, cell_row, min_gradient, columns);
}

}  // namespace foveate::kernels
#endif
