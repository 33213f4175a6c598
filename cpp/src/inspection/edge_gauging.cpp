#include "inspection/edge_gauging.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/robust_fit.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

// The blur follows from the peak gradients of a few edges after smoothing for two expected blurs.
constexpr std::size_t kAppearanceEdgeCount = 9;
constexpr double kAppearanceSearchRange = 3;  // in pixels of the image, or of the lesson if those are larger
constexpr double kWideAppearanceBlur = 4;
constexpr Range kEdgeBlurRange{0.5, 6};

// The default search range is a fraction of the object's radius, and at least a number of pixels.
constexpr double kSearchRangeRadiusFraction = 0.03;
constexpr double kMinDefaultSearchRange = 6;

// Within these counts, the profiles along an edge are adjacent.
constexpr int kMinCircleProfileCount = 12, kMaxCircleProfileCount = 48;
constexpr int kMinLineProfileCount = 4, kMaxLineProfileCount = 512;
constexpr Range kInlierDistanceRange{0.25, 2};  // in pixels of the image
constexpr double kMinInlierFraction = 0.5;

int round_count(double value, int low, int high) {
  return static_cast<int>(std::clamp<double>(std::round(value), low, high));
}

}  // namespace

Point compute_arc_point(const CircleGauge& gauge, double fraction) {
  const double angle = gauge.arc.low + fraction * (gauge.arc.high - gauge.arc.low);
  return gauge.center + Similarity::from_rotation(angle)({gauge.diameter / 2, 0});
}

EdgeGauging::EdgeGauging(const LessonModel& model, const ImageView& image, const CameraTransform& to_image)
    : shape_(model.shape),
      image_(image),
      to_image_(to_image),
      scale_(compute_local_scale(to_image, model.shape.center)),
      appearance_(measure_edge_appearance(model.shape, image, to_image)),
      profiler_(image, appearance_.blur) {}

EdgeGauging::EdgeAppearance EdgeGauging::measure_edge_appearance(const ShapeModel& shape, const ImageView& image,
                                                                 const CameraTransform& to_image) {
  std::array<EdgeProfiler, 2> profilers{{{image, kEdgeBlurRange.low}, {image, kWideAppearanceBlur}}};
  const double narrow_variance = square(profilers[0].get_smoothing_sigma());
  const double wide_variance = square(profilers[1].get_smoothing_sigma());
  const double range = kAppearanceSearchRange / std::min(compute_local_scale(to_image, shape.center), 1.0);
  const EdgeTemplate& edges = shape.templates_by_scale.front();
  std::vector<double> gradients, ratios;
  for (int i = 0; i < edges.point_count && gradients.size() < kAppearanceEdgeCount; ++i) {
    const Point position = edges.get_position(i) + shape.center, offset = range * edges.get_normal(i);
    if (!edges.is_strong(i) || !is_in_image(image, to_image(position))) continue;
    std::array<double, 2> peaks{};
    for (std::size_t k = 0; k < peaks.size(); ++k) {
      for (const ProfileEdge& edge :
           profilers[k].detect_edges(to_image(position - offset), to_image(position + offset)))
        peaks[k] = std::max(peaks[k], edge.contrast / profilers[k].get_contrast_per_gradient());
    }
    gradients.push_back(peaks[0]);
    ratios.push_back(peaks[0] > 0 ? peaks[1] / peaks[0] : 0);
  }
  // Without edges there is no reference for the contrast, so nothing can be measured.
  if (gradients.empty() || !(compute_median(gradients) > 0)) return {HUGE_VAL, kEdgeBlurRange.low};
  // The peak gradient of a step is inversely proportional to the total sigma of the blur and the smoothing.
  const double squared_ratio = std::min(square(compute_median(ratios)), 0.99);
  const double variance = std::clamp((squared_ratio * wide_variance - narrow_variance) / (1 - squared_ratio),
                                     square(kEdgeBlurRange.low), square(kEdgeBlurRange.high));
  return {compute_median(gradients) * std::sqrt(2 * kPi * (variance + narrow_variance)), std::sqrt(variance)};
}

double EdgeGauging::resolve_search_range(std::optional<double> search_range) const {
  return search_range.value_or(std::max(kSearchRangeRadiusFraction * shape_.radius, kMinDefaultSearchRange));
}

std::optional<LocatedEdge> EdgeGauging::locate_edge_between(Point start, Point end, double min_contrast) {
  const Point image_start = to_image_(start), image_end = to_image_(end);
  if (!is_in_image(image_, image_start) || !is_in_image(image_, image_end)) return std::nullopt;
  const std::optional<LocatedEdge> edge =
      profiler_.locate_central_edge(image_start, image_end, min_contrast * appearance_.contrast);
  if (!edge) return std::nullopt;
  // One Newton step corrects the linear interpolation for the perspective.
  const Point direction = image_end - image_start;
  const auto step_toward_edge = [&](Point from, Point image_from) {
    return from + (dot(edge->position - image_from, direction) / dot(direction, direction)) * (end - start);
  };
  const Point estimate = step_toward_edge(start, image_start);
  return LocatedEdge{step_toward_edge(estimate, to_image_(estimate)), edge->blur_variance};
}

template <class Shape>
EdgePoints EdgeGauging::select_edge_points(const std::vector<Point>& lesson_points, int profile_count) const {
  // In the lesson's coordinates, a circle stays a circle under perspective.
  const std::vector<std::size_t> inliers =
      select_inliers<Shape>(lesson_points, {kInlierDistanceRange.low / scale_, kInlierDistanceRange.high / scale_});
  EdgePoints points;
  if (static_cast<double>(inliers.size()) < kMinInlierFraction * profile_count) return points;
  for (const std::size_t index : inliers) points.inliers.push_back(to_image_(lesson_points[index]));
  if (static_cast<int>(lesson_points.size()) < profile_count) return points;
  for (const Point point : lesson_points) points.all.push_back(to_image_(point));
  return points;
}

std::optional<std::array<Point, 2>> EdgeGauging::find_edges(const CaliperGauge& gauge) {
  const Point start = to_image_(gauge.start), end = to_image_(gauge.end);
  if (!is_in_image(image_, start) || !is_in_image(image_, end)) return std::nullopt;
  const std::vector<ProfileEdge>& edges =
      profiler_.detect_edges(start, end, round_count(gauge.width * scale_, 1, std::min(image_.width, image_.height)));
  const auto is_significant = [&](const ProfileEdge& edge) {
    return edge.contrast >= gauge.min_contrast * appearance_.contrast;
  };
  const auto first = std::find_if(edges.begin(), edges.end(), is_significant);
  const auto last = std::find_if(edges.rbegin(), edges.rend(), is_significant);
  if (first == edges.end() || &*first == &*last) return std::nullopt;
  return std::array{profiler_.locate_edge(*first).position, profiler_.locate_edge(*last).position};
}

EdgePoints EdgeGauging::find_edges(const CircleGauge& gauge) {
  const double radius = gauge.diameter / 2;
  const double relative_range = std::min(resolve_search_range(gauge.search_range) / radius, 1.0);
  const int profile_count =
      round_count(to_radians(gauge.arc.high - gauge.arc.low) * radius * scale_ / kProfileLineCount,
                  kMinCircleProfileCount, kMaxCircleProfileCount);
  std::vector<Point> points;
  std::vector<double> variances{0};
  for (int i = 0; i < profile_count; ++i) {
    const Point position = compute_arc_point(gauge, (i + 0.5) / profile_count);
    const Point offset = relative_range * (position - gauge.center);
    if (const auto edge = locate_edge_between(position - offset, position + offset, gauge.min_contrast)) {
      points.push_back(edge->position);
      variances.push_back(edge->blur_variance);
    }
  }
  // Blur moves a curved edge toward its center, but preserves the area: the squared radius drops by the variance.
  // The parallel lines of a profile act as more blur.
  const double variance =
      (profiler_.estimate_blur_variance(compute_median(variances)) + (square(kProfileLineCount) - 1) / 12.0) /
      square(scale_);
  for (Point& point : points) {
    const Point radial = point - gauge.center;
    point = gauge.center + std::sqrt(1 + variance / std::max(dot(radial, radial), 1e-9)) * radial;
  }
  return select_edge_points<FittedCircle>(points, profile_count);
}

EdgePoints EdgeGauging::find_edges(const LineGauge& gauge) {
  const Point direction = gauge.end - gauge.start;
  const Point offset = resolve_search_range(gauge.search_range) * compute_left_normal(direction);
  const int profile_count =
      round_count(length(direction) * scale_ / kProfileLineCount, kMinLineProfileCount, kMaxLineProfileCount);
  std::vector<Point> points;
  for (int i = 0; i < profile_count; ++i) {
    const Point position = gauge.start + ((i + 0.5) / profile_count) * direction;
    if (const auto edge = locate_edge_between(position - offset, position + offset, gauge.min_contrast))
      points.push_back(edge->position);
  }
  return select_edge_points<FittedLine>(points, profile_count);
}

}  // namespace foveate
