#include "image/polygon_rasterizer.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "geometry/polygon.hpp"
#include "geometry/projective_transform.hpp"
#include "util/subsample.hpp"

namespace foveate {
namespace {

constexpr int kScanlinesPerRow = 16;                    // positions a horizontal edge to within 1/32 pixel
constexpr std::size_t kMaxNestingTestVertexCount = 24;  // per polygon, to decide whether it lies in another

/// Returns, for each polygon, the number of others that contain it. Half of its tested vertices suffice, because some
/// may lie on the other polygon's boundary.
std::vector<int> compute_nesting_depths(const std::vector<Polygon>& polygons) {
  std::vector<Bounds> bounds(polygons.size());
  for (std::size_t i = 0; i < polygons.size(); ++i) {
    for (const Point vertex : polygons[i]) bounds[i].include_point(vertex);
  }
  std::vector<int> depths(polygons.size());
  for (std::size_t i = 0; i < polygons.size(); ++i) {
    const Polygon vertices = subsample_evenly(polygons[i], kMaxNestingTestVertexCount);
    for (std::size_t j = 0; j < polygons.size(); ++j) {
      const Point low_margin = bounds[i].low - bounds[j].low, high_margin = bounds[j].high - bounds[i].high;
      if (std::min({low_margin.x, low_margin.y, high_margin.x, high_margin.y}) < 0 ||
          length(low_margin + high_margin) == 0)
        continue;
      const auto inside_count =
          std::count_if(vertices.begin(), vertices.end(), [&](Point p) { return is_point_in_polygon(polygons[j], p); });
      depths[i] += 2 * static_cast<std::size_t>(inside_count) >= vertices.size() ? 1 : 0;
    }
  }
  return depths;
}

/// The x at which a polygon edge crosses a scanline, and the index of that polygon.
using ScanlineCrossing = std::pair<double, std::size_t>;

/// Adds the coverage of one scanline to `coverage_deltas`, which holds the differences between adjacent pixels. A span
/// is covered if its innermost polygon has an even nesting depth, so is not a hole.
void accumulate_scanline_coverage(std::vector<double>& coverage_deltas, std::vector<ScanlineCrossing>& crossings,
                                  const std::vector<int>& depths) {
  const auto add_span_boundary = [&coverage_deltas](double x, double sign) {
    const auto pixel = static_cast<int>(std::lround(x));
    const double fraction = pixel + 0.5 - x;
    coverage_deltas[pixel] += sign * fraction;
    coverage_deltas[pixel + 1] += sign * (1 - fraction);
  };
  std::sort(crossings.begin(), crossings.end());
  std::set<std::pair<int, std::size_t>> active_polygons;  // (nesting depth, polygon index)
  double span_begin = 0;
  for (const auto& [span_end, polygon_index] : crossings) {
    if (!active_polygons.empty() && active_polygons.rbegin()->first % 2 == 0) {
      add_span_boundary(span_begin, 1);
      add_span_boundary(span_end, -1);
    }
    if (const auto [iterator, is_inserted] = active_polygons.emplace(depths[polygon_index], polygon_index);
        !is_inserted)
      active_polygons.erase(iterator);
    span_begin = span_end;
  }
}

}  // namespace

OwnedImage rasterize_polygons(const std::vector<Polygon>& polygons, const Similarity& to_pixels, int width,
                              int height) {
  std::vector<std::vector<ScanlineCrossing>> crossings(static_cast<std::size_t>(height) * kScanlinesPerRow);
  const auto to_scanline_coordinates = [&to_pixels](Point p) {
    return Point{to_pixels(p).x, (to_pixels(p).y + 0.5) * kScanlinesPerRow - 0.5};
  };
  for (std::size_t i = 0; i < polygons.size(); ++i) {
    Point previous = to_scanline_coordinates(polygons[i].back());
    for (const Point vertex : polygons[i]) {
      const Point next = to_scanline_coordinates(vertex);
      for (auto scanline = static_cast<int>(std::ceil(std::min(previous.y, next.y)));
           scanline < std::max(previous.y, next.y); ++scanline)
        crossings[scanline].emplace_back(intersect_scanline(previous, next, scanline), i);
      previous = next;
    }
  }
  const std::vector<int> depths = compute_nesting_depths(polygons);
  OwnedImage image{PixelType::UInt8, width, height, 2, std::vector<std::uint8_t>(std::size_t{2} * width * height, 255)};
  for (int y = 0; y < height; ++y) {
    std::vector<double> coverage_deltas(width + 1);
    for (int scanline = y * kScanlinesPerRow; scanline < (y + 1) * kScanlinesPerRow; ++scanline)
      accumulate_scanline_coverage(coverage_deltas, crossings[scanline], depths);
    std::uint8_t* alpha = &image.bytes[std::size_t{2} * width * y + 1];
    double coverage = kScanlinesPerRow * 0.5 / 255;  // half an alpha level, so that the cast below rounds to nearest
    for (int x = 0; x < width; ++x)
      alpha[2 * x] = static_cast<std::uint8_t>((coverage += coverage_deltas[x]) * (255.0 / kScanlinesPerRow));
  }
  return image;
}

}  // namespace foveate
