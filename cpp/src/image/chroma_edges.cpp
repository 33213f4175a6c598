#include "image/chroma_edges.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "geometry/projective_transform.hpp"
#include "image/connected_components.hpp"
#include "image/gaussian_filter.hpp"
#include "image/pyramid.hpp"
#include "util/deadline.hpp"

namespace foveate {
namespace {

constexpr int kMaxChromaPixelCount = 200'000;          // larger images are subsampled by powers of 2
constexpr int kMaxChromaDecimation = 4;                // with more, a small object could fall between the samples
constexpr float kMinChromaToLumaGradientRatio = 6.0F;  // above this, the edge is not detectable in luma
constexpr float kMinEdgeToRangeRatio = 0.15F;          // of the largest value range of the three channels
// In standard deviations of the pixel noise, which equals 8 standard deviations of a smoothed central difference.
constexpr float kChromaNoiseThreshold = 2.5F;
constexpr int kMinChromaEdgePixelCount = 40;  // fewer cannot form the contour of an object

// Contours are traced on a grid of cells. Over a cell, the luma gradients of a texture cancel, and those of an edge add
// up even if compression has blurred its chroma.
constexpr int kChromaCellSide = 8;
constexpr int kMinCellEdgePixelCount = 4;
constexpr float kMinCellChromaToLumaRatio = 4;
constexpr float kMinContourCellFraction = 0.67F;  // of the cells with a chroma edge in the contour's bounding box

/// Sums over the chroma edge pixels of one cell.
struct ChromaCell {
  int pixel_count = 0;
  float energy = 0;
  Point luma_products;  // of the gradient of each opponent channel with that of luma
};

/// Returns ChromaEdges::contour_length, in cells.
int measure_chroma_contour(const ArrayView2D<ChromaCell>& cells) {
  const auto has_edge = [&](int x, int y) { return cells.at(x, y).pixel_count >= kMinCellEdgePixelCount; };
  const FloatImage is_chroma_only(cells.width, cells.height);
  for (int y = 0; y < cells.height; ++y) {
    for (int x = 0; x < cells.width; ++x) {
      const ChromaCell& cell = cells.at(x, y);
      is_chroma_only.at(x, y) =
          has_edge(x, y) && kMinCellChromaToLumaRatio * length(cell.luma_products) < cell.energy ? 1 : 0;
    }
  }
  int max_length = 0;
  for (const ConnectedComponent& contour : find_connected_components(is_chroma_only, 1)) {
    const auto contour_length = static_cast<int>(contour.size());
    if (contour_length <= max_length) continue;
    Bounds bounds;
    for (const Pixel cell : contour) bounds.include_point(to_point(cell));
    const Box box = to_clipped_box(bounds, is_chroma_only.get_box());
    float edge_count = 0, chroma_only_count = 0;
    for (int y = box.y; y < box.y + box.height; ++y) {
      for (int x = box.x; x < box.x + box.width; ++x) {
        edge_count += has_edge(x, y) ? 1 : 0;
        chroma_only_count += is_chroma_only.at(x, y);
      }
    }
    if (chroma_only_count >= kMinContourCellFraction * edge_count) max_length = contour_length;
  }
  return max_length;
}

}  // namespace

std::optional<ChromaEdges> find_chroma_edges(const ImageView& image, const IntensityNormalization& normalization) {
  if (!has_color(image)) return std::nullopt;
  ImageView subsampled = image;
  int decimation = 1;
  for (; decimation < kMaxChromaDecimation && std::int64_t{subsampled.width} * subsampled.height > kMaxChromaPixelCount;
       decimation *= 2) {
    subsampled.width = (subsampled.width + 1) / 2;
    subsampled.height = (subsampled.height + 1) / 2;
    subsampled.row_stride *= 2;
    subsampled.pixel_stride *= 2;
  }
  static const kernels::FilterKernel kernel = make_gaussian_kernel(1.0F);
  std::array<FloatImage, 2> chroma;
  float noise = 0;
  float chroma_range = 0;
  for (std::size_t i = 0; i < chroma.size(); ++i) {
    const FloatImage unfiltered = read_intensity(subsampled, normalization, kOpponentChannels[i]);
    noise = std::max(noise, estimate_noise(unfiltered));
    chroma[i] = blur_image(unfiltered, kernel);
    const kernels::ValueRange range = kernels::compute_value_range(chroma[i]);
    chroma_range = std::max(chroma_range, range.high - range.low);
  }
  if (chroma_range <= std::max(kChromaNoiseThreshold * noise, Pyramid::kIntensityEpsilon)) return std::nullopt;
  const FloatImage luma = blur_image(read_intensity(subsampled, normalization), kernel);
  const kernels::ValueRange range = kernels::compute_value_range(luma);
  const float min_edge_energy = square(
      std::max(kChromaNoiseThreshold * noise, kMinEdgeToRangeRatio * std::max(chroma_range, range.high - range.low)));

  ArrayView2D<ChromaCell> cells{nullptr, ceil_div(luma.width, kChromaCellSide), ceil_div(luma.height, kChromaCellSide)};
  std::vector<ChromaCell> cell_storage(static_cast<std::size_t>(cells.width) * cells.height);
  cells.data = cell_storage.data();
  cells.stride = cells.width;
  int edge_count = 0, chroma_edge_count = 0;
  Point double_angle_sum;  // of the chroma differences, so that a difference and its negative do not cancel
  for (int y = 1; y + 1 < luma.height; ++y) {
    check_cancellation_at_row(y);
    for (int x = 1; x + 1 < luma.width; ++x) {
      const auto compute_gradient = [x, y](const ConstImageSpan& channel) {
        return std::array{channel.at(x + 1, y) - channel.at(x - 1, y), channel.at(x, y + 1) - channel.at(x, y - 1)};
      };
      const auto a = compute_gradient(chroma[0]), b = compute_gradient(chroma[1]), g = compute_gradient(luma);
      const float a_energy = square(a[0]) + square(a[1]), b_energy = square(b[0]) + square(b[1]),
                  luma_energy = square(g[0]) + square(g[1]);
      edge_count += std::max(a_energy + b_energy, luma_energy) > min_edge_energy ? 1 : 0;
      if (a_energy + b_energy <= min_edge_energy) continue;
      ChromaCell& cell = cells.at(x / kChromaCellSide, y / kChromaCellSide);
      ++cell.pixel_count;
      cell.energy += a_energy + b_energy;
      cell.luma_products = cell.luma_products + Point{a[0] * g[0] + a[1] * g[1], b[0] * g[0] + b[1] * g[1]};
      if (a_energy + b_energy <= square(kMinChromaToLumaGradientRatio) * luma_energy) continue;
      ++chroma_edge_count;
      double_angle_sum = double_angle_sum + Point{a_energy - b_energy, 2 * (a[0] * b[0] + a[1] * b[1])};
    }
  }
  if (chroma_edge_count < kMinChromaEdgePixelCount) return std::nullopt;
  const auto angle = static_cast<float>(std::atan2(double_angle_sum.y, double_angle_sum.x) / 2);
  ChromaEdges result{{},
                     static_cast<float>(chroma_edge_count) / static_cast<float>(edge_count),
                     static_cast<float>(measure_chroma_contour(cells) * kChromaCellSide * decimation)};
  for (std::size_t c = 0; c < result.weights.size(); ++c)
    result.weights[c] = std::cos(angle) * kOpponentChannels[0][c] + std::sin(angle) * kOpponentChannels[1][c];
  return result;
}

}  // namespace foveate
