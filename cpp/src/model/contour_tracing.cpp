#include "model/contour_tracing.hpp"

#include <array>
#include <cmath>
#include <utility>

#include "geometry/polygon.hpp"
#include "image/edge_profile.hpp"
#include "image/pixel_conversion.hpp"
#include "model/silhouette.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

constexpr int kContourRasterSide = 512;
constexpr double kContourSearchMargin = 2;      // in pixels, beyond one cell on each side of a traced vertex
constexpr double kContourEdgeBlur = 0.75;       // in pixels
constexpr double kMinContourContrast = 0.2;     // as a fraction of the lesson's
constexpr double kContourSimplification = 0.1;  // in cells
/// A vertex has moved to another edge if its offset differs by more than one cell from the median of this many.
constexpr std::size_t kContourMedianWindow = 7;

/// Moves each vertex of `boundary` along its normal to the nearest edge, and appends it to `contour` unless it is an
/// outlier or runs backward, which would form a loop. `roi_offset` is the position of the image of `profiler`.
void append_refined_boundary(const Polygon& boundary, double spacing, EdgeProfiler& profiler, Point roi_offset,
                             double min_contrast, Polygon& contour) {
  const std::size_t count = boundary.size();
  std::vector<double> offsets(count);
  for (std::size_t i = 0; i < count; ++i) {
    const Point vertex = boundary[i] - roi_offset, normal = Silhouette::compute_normal(boundary, i);
    const Point range = (kContourSearchMargin + spacing) * normal;
    if (const auto edge = profiler.locate_central_edge(vertex - range, vertex + range, min_contrast))
      offsets[i] = dot(edge->position - vertex, normal);
  }
  Polygon refined;
  std::size_t previous = 0;
  for (std::size_t i = 0; i < count; ++i) {
    std::array<double, kContourMedianWindow> window{};
    for (std::size_t k = 0; k < window.size(); ++k) window[k] = offsets[(i + count + k - window.size() / 2) % count];
    if (std::abs(offsets[i] - compute_median(window)) > spacing) continue;
    const Point vertex = boundary[i] + offsets[i] * Silhouette::compute_normal(boundary, i);
    if (!refined.empty() && dot(vertex - refined.back(), boundary[i] - boundary[previous]) <= 0) continue;
    refined.push_back(vertex);
    previous = i;
  }
  const Polygon& vertices = refined.size() >= 3 ? refined : boundary;
  contour.insert(contour.end(), vertices.begin(), vertices.end());
}

}  // namespace

Polygon trace_contour(const LessonSource& lesson, const ShapeModel& shape) {
  const Silhouette silhouette = segment_silhouette(lesson, shape, kContourRasterSide);
  const ImageView pixels = lesson.get_pixels(lesson.roi);
  const bool is_alpha_masked = silhouette.alpha.data != nullptr;
  EdgeProfiler profiler(is_alpha_masked ? get_channel(pixels, pixels.channels - 1) : pixels, kContourEdgeBlur);
  const double min_contrast = is_alpha_masked ? 0 : kMinContourContrast * silhouette.contrast;
  const double spacing = silhouette.to_lesson.get_scale();
  Polygon contour;
  for (const Polygon& boundary : silhouette.boundaries)
    append_refined_boundary(boundary, spacing, profiler, get_top_left(lesson.roi), min_contrast, contour);
  if (silhouette.boundaries.size() > 1) contour = compute_convex_hull(std::move(contour));
  const Polygon simplified = simplify_polygon(contour, kContourSimplification * spacing);
  return simplified.size() >= 3 ? simplified : silhouette.boundaries[0];
}

}  // namespace foveate
