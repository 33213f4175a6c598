#include "geometry/robust_fit.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/projective_transform.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

constexpr std::size_t kMinimalSampleCount = 8;   // per stride
constexpr double kInlierToMedianDistance = 4.5;  // 3 standard deviations of Gaussian scatter
constexpr int kCircleRefinementCount = 2;        // Gauss-Newton iterations after the algebraic fit
constexpr int kInlierSelectionCount = 2;         // the second selection is relative to the least-squares fit

/// The sums for the least-squares solution of dot(slope, p) + intercept = value, for points p with a mean of zero.
struct CenteredRegression {
  double xx = 0, xy = 0, yy = 0;
  Point moment;

  void add_sample(Point p, double value) {
    xx += p.x * p.x;
    xy += p.x * p.y;
    yy += p.y * p.y;
    moment = moment + value * p;
  }
  Point solve_slope() const {
    return (1 / (xx * yy - xy * xy)) * Point{yy * moment.x - xy * moment.y, xx * moment.y - xy * moment.x};
  }
};

template <class Shape>
double compute_median_distance(const Shape& shape, const std::vector<Point>& points, std::vector<double>& distances) {
  distances.clear();
  for (const Point point : points) distances.push_back(std::abs(shape.compute_signed_distance(point)));
  return std::isfinite(distances[0]) ? compute_median(distances) : HUGE_VAL;
}

}  // namespace

FittedLine FittedLine::from_points(const std::vector<Point>& points) {
  const Point centroid = compute_centroid(points);
  CenteredRegression moments;
  for (const Point point : points) moments.add_sample(point - centroid, 0);
  const double angle = std::atan2(2 * moments.xy, moments.xx - moments.yy) / 2;
  const Point axis{std::cos(angle), std::sin(angle)};
  return {centroid, dot(axis, points.back() - points.front()) < 0 ? -1 * axis : axis};
}

FittedCircle FittedCircle::from_points(const std::vector<Point>& points) {
  const Point centroid = compute_centroid(points);
  CenteredRegression algebraic;
  for (const Point point : points) algebraic.add_sample(point - centroid, dot(point - centroid, point - centroid) / 2);
  FittedCircle circle{centroid + algebraic.solve_slope(), 0};
  const double weight = 1 / static_cast<double>(points.size());
  // The algebraic fit underestimates the radius of a short arc.
  for (int iteration = 0;; ++iteration) {
    Point mean_normal;
    circle.radius = 0;
    for (const Point point : points) {
      const double distance = length(point - circle.center);
      circle.radius += weight * distance;
      mean_normal = mean_normal + (weight / distance) * (point - circle.center);
    }
    if (iteration == kCircleRefinementCount || points.size() == kMinPointCount) return circle;
    CenteredRegression geometric;
    for (const Point point : points) {
      const double distance = length(point - circle.center);
      geometric.add_sample((1 / distance) * (point - circle.center) - mean_normal, distance - circle.radius);
    }
    circle.center = circle.center + geometric.solve_slope();
  }
}

template <class Shape>
std::vector<std::size_t> select_inliers(const std::vector<Point>& points, Range threshold_range) {
  const std::size_t count = points.size();
  if (count < Shape::kMinPointCount) return {};
  std::vector<double> distances;
  std::vector<Point> subset(Shape::kMinPointCount);
  Shape best;
  double best_distance = HUGE_VAL;
  // Outliers are mostly consecutive, so the narrow samples avoid them where the wide, more precise ones cannot.
  for (const std::size_t stride : {count / subset.size(), std::max<std::size_t>(count / (2 * subset.size()), 1)}) {
    for (std::size_t sample = 0; sample < kMinimalSampleCount; ++sample) {
      for (std::size_t k = 0; k < subset.size(); ++k)
        subset[k] = points[(sample * count / kMinimalSampleCount + k * stride) % count];
      const Shape shape = Shape::from_points(subset);
      if (const double distance = compute_median_distance(shape, points, distances); distance < best_distance) {
        best = shape;
        best_distance = distance;
      }
    }
  }
  std::vector<std::size_t> inliers;
  for (int selection = 0; selection < kInlierSelectionCount && std::isfinite(best_distance); ++selection) {
    const double threshold =
        std::clamp(kInlierToMedianDistance * best_distance, threshold_range.low, threshold_range.high);
    inliers.clear();
    subset.clear();
    for (std::size_t i = 0; i < count; ++i) {
      if (!(std::abs(best.compute_signed_distance(points[i])) <= threshold)) continue;
      inliers.push_back(i);
      subset.push_back(points[i]);
    }
    if (subset.size() < Shape::kMinPointCount) return {};
    best = Shape::from_points(subset);
    best_distance = compute_median_distance(best, points, distances);
  }
  return inliers;
}

template std::vector<std::size_t> select_inliers<FittedLine>(const std::vector<Point>&, Range);
template std::vector<std::size_t> select_inliers<FittedCircle>(const std::vector<Point>&, Range);

}  // namespace foveate
