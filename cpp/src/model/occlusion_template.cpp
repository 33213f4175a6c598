#include "model/occlusion_template.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "geometry/projective_transform.hpp"
#include "image/connected_components.hpp"
#include "image/gaussian_filter.hpp"
#include "image/pixel_conversion.hpp"
#include "model/silhouette.hpp"

namespace foveate {
namespace {

constexpr int kOcclusionRasterSide = 96;
constexpr double kOcclusionCellCount = 110;    // approximate; the partial cells on the boundary come in addition
constexpr double kMinOcclusionCellSide = 2.5;  // in cells of the raster; it bounds the count for a thin structure
/// In degrees. An occluder's edge that is parallel to the grid would cross a whole row of cells at once.
constexpr double kOcclusionGridAngle = 31;
constexpr std::size_t kOcclusionBoundaryPointCount = 32;
constexpr double kMinBoundaryProbeDistance = 2.5;  // in pixels; it clears the blur of most edges
constexpr float kMinBoundaryContrast = 0.6F;
// A probe's uncertainty is the local mean of the gradient over a Gaussian of this sigma, in pixels, times this factor.
// That is about the change near a step edge under the same blur.
constexpr double kUncertaintySigma = 2;
constexpr float kUncertaintyPerGradient = 2.5F;

/// Returns the largest difference of a channel, or of alpha, between two cells.
float compute_cell_difference(const Silhouette& silhouette, Pixel a, Pixel b) {
  const auto subtract = [=](const ConstImageSpan& image) { return std::abs(image.at(a.x, a.y) - image.at(b.x, b.y)); };
  float difference = silhouette.alpha.data == nullptr ? 0 : subtract(silhouette.alpha);
  for (const FloatImage& channel : silhouette.channels) difference = std::max(difference, subtract(channel));
  return difference;
}

FloatImage compute_uncertainty_map(const Silhouette& silhouette) {
  const int width = silhouette.foreground_mask.width, height = silhouette.foreground_mask.height;
  const FloatImage gradient(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const float dx = compute_cell_difference(silhouette, {std::max(x - 1, 0), y}, {std::min(x + 1, width - 1), y});
      const float dy = compute_cell_difference(silhouette, {x, std::max(y - 1, 0)}, {x, std::min(y + 1, height - 1)});
      // Beyond the border of the raster, the image is unknown.
      const bool is_on_border = x == 0 || y == 0 || x + 1 == width || y + 1 == height;
      gradient.at(x, y) = kUncertaintyPerGradient * (is_on_border ? 1 : std::max(dx, dy) / 2);
    }
  }
  return blur_image(gradient, static_cast<float>(std::max(kUncertaintySigma / silhouette.to_lesson.get_scale(), 0.8)));
}

/// Returns the foreground cell within `radius` of `centroid` with the lowest uncertainty, plus a cost for the distance
/// that keeps the probe of a uniform area at its centroid.
Pixel select_probe(const ConstImageSpan& mask, const ConstImageSpan& uncertainty, Point centroid, double radius) {
  constexpr double kCostAtRadius = 0.1;
  const Box box = to_clipped_box({centroid - Point{radius, radius}, centroid + Point{radius, radius}},
                                 {0, 0, mask.width, mask.height});
  Pixel probe{box.x, box.y};
  double min_cost = HUGE_VAL;
  for (int y = box.y; y < box.y + box.height; ++y) {
    for (int x = box.x; x < box.x + box.width; ++x) {
      const Point offset = (1 / radius) * (to_point({x, y}) - centroid);
      const double cost = uncertainty.at(x, y) + kCostAtRadius * dot(offset, offset);
      if (cost >= min_cost || mask.at(x, y) == 0) continue;
      min_cost = cost;
      probe = {x, y};
    }
  }
  return probe;
}

std::vector<OcclusionTemplate::Cell> select_occlusion_cells(const Silhouette& silhouette) {
  const FloatImage& mask = silhouette.foreground_mask;
  std::vector<Point> foreground;
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (mask.at(x, y) > 0) foreground.push_back(to_point({x, y}));
    }
  }
  const auto area = static_cast<double>(foreground.size());
  const double side = std::max(std::sqrt(area / kOcclusionCellCount), kMinOcclusionCellSide);
  const int grid_side = static_cast<int>((mask.width + mask.height) / side) + 2;
  const Similarity to_grid = Similarity::from_scale(1, {grid_side / 2.0, grid_side / 2.0}) *
                             Similarity::from_rotation(kOcclusionGridAngle, 1 / side) *
                             Similarity::from_scale(1, {-mask.width / 2.0, -mask.height / 2.0});
  std::vector<std::pair<Point, double>> sums_and_counts(static_cast<std::size_t>(grid_side) * grid_side);
  for (const Point point : foreground) {
    const Point position = to_grid(point);
    auto& [sum, count] =
        sums_and_counts[static_cast<std::size_t>(position.y) * grid_side + static_cast<int>(position.x)];
    sum = sum + point;
    ++count;
  }
  const FloatImage uncertainty = compute_uncertainty_map(silhouette);
  std::vector<OcclusionTemplate::Cell> cells;
  for (const auto& [sum, count] : sums_and_counts) {
    if (count == 0) continue;
    const Point centroid = (1 / count) * sum;
    const Pixel probe = select_probe(mask, uncertainty, centroid, side);
    Color color;
    for (std::size_t c = 0; c < color.size(); ++c)
      color[c] = silhouette.channels[c % silhouette.channels.size()].at(probe.x, probe.y);
    cells.push_back({silhouette.to_lesson(centroid), count / area, silhouette.to_lesson(to_point(probe)), color, 0,
                     uncertainty.at(probe.x, probe.y)});
  }
  return cells;
}

std::vector<OcclusionTemplate::BoundaryPoint> select_boundary_points(const Silhouette& silhouette,
                                                                     double probe_distance) {
  const Similarity to_cells = silhouette.to_lesson.inverse();
  const auto find_nearest_cell = [&](Point position) {
    const Point cell = to_cells(position);
    return Pixel{std::clamp(static_cast<int>(std::lround(cell.x)), 0, silhouette.foreground_mask.width - 1),
                 std::clamp(static_cast<int>(std::lround(cell.y)), 0, silhouette.foreground_mask.height - 1)};
  };
  const Polygon& boundary = silhouette.boundaries[0];
  std::vector<OcclusionTemplate::BoundaryPoint> points(std::min(boundary.size(), kOcclusionBoundaryPointCount));
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::size_t index = i * boundary.size() / points.size();
    const Point position = boundary[index], normal = Silhouette::compute_normal(boundary, index);
    const Pixel inner = find_nearest_cell(position - probe_distance * normal);
    const Pixel outer = find_nearest_cell(position + probe_distance * normal);
    points[i] = {position, normal, compute_cell_difference(silhouette, inner, outer) > kMinBoundaryContrast};
  }
  return points;
}

}  // namespace

OcclusionTemplate build_occlusion_template(const LessonSource& lesson, const ShapeModel& shape) {
  const Silhouette silhouette = segment_silhouette(lesson, shape, kOcclusionRasterSide);
  OcclusionTemplate result;
  result.reaches_roi_border = silhouette.reaches_roi_border;
  result.probe_distance = std::max(kMinBoundaryProbeDistance, 1.5 * silhouette.to_lesson.get_scale());
  result.boundary = select_boundary_points(silhouette, result.probe_distance);
  result.cells = select_occlusion_cells(silhouette);
  for (std::size_t c = 0; c < kLumaWeights.size(); ++c) {
    double sum = 0, low = HUGE_VAL, high = -HUGE_VAL;
    for (const OcclusionTemplate::Cell& cell : result.cells) {
      sum += cell.color[c];
      low = std::min(low, cell.color[c]);
      high = std::max(high, cell.color[c]);
    }
    result.color_range = std::max(result.color_range, high - low);
    for (OcclusionTemplate::Cell& cell : result.cells) {
      cell.color[c] -= sum / static_cast<double>(result.cells.size());
      cell.gray += kLumaWeights[c] * cell.color[c];
    }
  }
  return result;
}

}  // namespace foveate
