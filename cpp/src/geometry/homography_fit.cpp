#include "geometry/homography_fit.hpp"

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

namespace foveate {
namespace {

// With a smaller pivot in the normal equations, rounding error would determine the homography.
constexpr double kMinHomographyPivot = 1e-7;
// Of the Jacobian between the normalized points. Below this, the homography collapses the plane onto a line.
constexpr double kMinHomographyDeterminant = 1e-3;
constexpr int kParameterCount = 8;

using Vector9d = Eigen::Matrix<double, kParameterCount + 1, 1>;
/// The Gram matrix of the equations, each with its right-hand side as the last element.
using GramMatrix = Eigen::Matrix<double, kParameterCount + 1, kParameterCount + 1>;

/// Hartley normalization, which conditions the equations: maps the centroid of `points` to the origin and their mean
/// distance from it to 1.
Similarity compute_normalizing_transform(const std::vector<Point>& points) {
  const double scale = 1 / compute_mean_radius(points);
  return Similarity::from_scale(scale, -scale * compute_centroid(points));
}

/// The linear equations of a homography between normalized points. Their centroid, the origin, is in front of the
/// camera, so its homogeneous w (the last matrix element) can be fixed at 1.
struct HomographyEquations {
  HomographyEquations(const std::vector<Point>& source, const std::vector<Point>& target)
      : normalize_source(compute_normalizing_transform(source)),
        normalize_target(compute_normalizing_transform(target)) {
    for (std::size_t i = 0; i < source.size(); ++i) gram_matrix += compute_term(source[i], target[i]);
  }

  GramMatrix compute_term(Point source, Point target) const {
    const auto [x, y] = normalize_source(source);
    const auto [u, v] = normalize_target(target);
    const Vector9d x_equation{x, y, 1, 0, 0, 0, -u * x, -u * y, u};
    const Vector9d y_equation{0, 0, 0, x, y, 1, -v * x, -v * y, v};
    return x_equation * x_equation.transpose() + y_equation * y_equation.transpose();
  }

  Similarity normalize_source, normalize_target;
  GramMatrix gram_matrix = GramMatrix::Zero();
};

struct Solution {
  ProjectiveTransform transform;
  double sum_of_squares = 0;
  bool is_unique = false;
};

Solution solve_normal_equations(const GramMatrix& gram_matrix) {
  using Vector8d = Eigen::Matrix<double, kParameterCount, 1>;
  const Vector8d rhs = gram_matrix.topRightCorner<kParameterCount, 1>();
  auto solver = gram_matrix.topLeftCorner<kParameterCount, kParameterCount>().fullPivLu();
  solver.setThreshold(kMinHomographyPivot);
  const Vector8d parameters = solver.solve(rhs);
  Solution solution{
      {}, std::max(gram_matrix(kParameterCount, kParameterCount) - rhs.dot(parameters), 0.0), solver.isInvertible()};
  Vector8d::Map(solution.transform.matrix.data()) = parameters;
  return solution;
}

}  // namespace

double compute_mean_radius(const std::vector<Point>& points) {
  const Point centroid = compute_centroid(points);
  double mean_radius = 0;
  for (const Point point : points) mean_radius += length(point - centroid) / static_cast<double>(points.size());
  return mean_radius;
}

std::optional<ProjectiveTransform> fit_homography(const std::vector<Point>& source, const std::vector<Point>& target) {
  HomographyEquations equations(source, target);
  // Two more equations set the perspective terms to 0.
  if (source.size() == 3) equations.gram_matrix.diagonal().segment<2>(6).array() += 1;
  const Solution solution = solve_normal_equations(equations.gram_matrix);
  if (!(solution.is_unique && std::abs(determinant(solution.transform.linearize_at({}))) > kMinHomographyDeterminant))
    return std::nullopt;
  return (ProjectiveTransform::from_similarity(equations.normalize_target.inverse()) * solution.transform *
          ProjectiveTransform::from_similarity(equations.normalize_source))
      .normalize_at(compute_centroid(source));
}

WorstCorrespondence find_worst_correspondence(const std::vector<Point>& source, const std::vector<Point>& target) {
  const HomographyEquations equations(source, target);
  const auto compute_sum_of_squares = [&equations](const GramMatrix& gram_matrix) {
    return solve_normal_equations(gram_matrix).sum_of_squares / square(equations.normalize_target.get_scale());
  };
  const double total = compute_sum_of_squares(equations.gram_matrix);
  WorstCorrespondence worst{0, total, total};
  for (std::size_t i = 0; i < source.size(); ++i) {
    const double remaining =
        compute_sum_of_squares(equations.gram_matrix - equations.compute_term(source[i], target[i]));
    if (remaining < worst.remaining_sum_of_squares) worst = {i, total, remaining};
  }
  return worst;
}

}  // namespace foveate
