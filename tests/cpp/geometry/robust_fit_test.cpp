#include "geometry/robust_fit.hpp"

#include <doctest.h>

namespace foveate {
namespace {

TEST_CASE("select_inliers rejects a run of 40% outliers at any position along a circle or a line") {
  constexpr std::size_t kCount = 40, kOutlierCount = 16;
  for (std::size_t first_outlier = 0; first_outlier < kCount; ++first_outlier) {
    std::vector<Point> circle, line;
    for (std::size_t i = 0; i < kCount; ++i) {
      const double offset = (i + kCount - first_outlier) % kCount < kOutlierCount ? 3 : 0.02 * (i % 2);
      circle.push_back(Point{5, 7} + Similarity::from_rotation(360.0 * i / kCount)({20 + offset, 0}));
      line.push_back({2.0 * i, i + offset});
    }
    CHECK(select_inliers<FittedCircle>(circle, {0.25, 2}).size() == kCount - kOutlierCount);
    CHECK(select_inliers<FittedLine>(line, {0.25, 2}).size() == kCount - kOutlierCount);
  }
}

TEST_CASE("FittedCircle recovers a short arc, and collinear points have no inliers") {
  std::vector<Point> arc;
  for (int angle = 0; angle <= 40; angle += 4) arc.push_back(Point{5, 7} + Similarity::from_rotation(angle)({20, 0}));
  const FittedCircle circle = FittedCircle::from_points(arc);
  CHECK(circle.radius == doctest::Approx(20));
  CHECK(length(circle.center - Point{5, 7}) < 1e-6);
  CHECK(select_inliers<FittedCircle>({{0, 0}, {1, 0}, {2, 0}, {3, 0}}, {0.25, 2}).empty());
}

TEST_CASE("simplify_polygon and compute_convex_hull keep only the corners of a square") {
  const Polygon square{{0, 0}, {5, 0.05}, {10, 0}, {10, 10}, {5, 9.95}, {0, 10}, {0, 5}};
  CHECK(simplify_polygon(square, 0.1).size() == 4);
  CHECK(simplify_polygon(square, 0.01).size() == 6);
  CHECK(compute_convex_hull(square).size() == 4);
}

}  // namespace
}  // namespace foveate
