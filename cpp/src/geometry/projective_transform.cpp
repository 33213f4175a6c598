#include "geometry/projective_transform.hpp"

#include <Eigen/Core>
#include <Eigen/LU>

namespace foveate {
namespace {

using RowMajorMatrix3d = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

RowMajorMatrix3d to_eigen_matrix(const ProjectiveTransform& transform) {
  return RowMajorMatrix3d(transform.matrix.data());
}

ProjectiveTransform from_eigen_matrix(const RowMajorMatrix3d& matrix) {
  ProjectiveTransform transform;
  RowMajorMatrix3d::Map(transform.matrix.data()) = matrix;
  return transform;
}

}  // namespace

ProjectiveTransform ProjectiveTransform::operator*(const ProjectiveTransform& inner) const {
  return from_eigen_matrix(to_eigen_matrix(*this) * to_eigen_matrix(inner));
}

ProjectiveTransform ProjectiveTransform::inverse() const { return from_eigen_matrix(to_eigen_matrix(*this).inverse()); }

ProjectiveTransform ProjectiveTransform::normalize_at(Point p) const {
  return from_eigen_matrix(to_eigen_matrix(*this) / get_homogeneous_w(p));
}

Affine ProjectiveTransform::linearize_at(Point p) const {
  const Point q = (*this)(p);
  const Point x_gradient = (1 / get_homogeneous_w(p)) * Point{matrix[0] - q.x * matrix[6], matrix[1] - q.x * matrix[7]};
  const Point y_gradient = (1 / get_homogeneous_w(p)) * Point{matrix[3] - q.y * matrix[6], matrix[4] - q.y * matrix[7]};
  return {x_gradient.x, x_gradient.y, q.x - dot(x_gradient, p), y_gradient.x, y_gradient.y, q.y - dot(y_gradient, p)};
}

Similarity compute_nearest_similarity(const Affine& transform) {
  const double signed_area = determinant(transform);
  const double x_sign = signed_area < 0 ? -1 : 1;
  const Point rotation{x_sign * transform[0] + transform[4], x_sign * transform[3] - transform[1]};
  const Point scaled_rotation = (std::sqrt(std::abs(signed_area)) / length(rotation)) * rotation;
  return {scaled_rotation.x, scaled_rotation.y, {}, signed_area < 0};
}

Box to_clipped_box(const Bounds& bounds, const Box& frame) {
  const auto round_and_clamp = [](double value, int start, int size) {
    return static_cast<int>(std::min<double>(start + size, std::max<double>(start, std::floor(value + 0.5))));
  };
  const int left = round_and_clamp(bounds.low.x, frame.x, frame.width),
            top = round_and_clamp(bounds.low.y, frame.y, frame.height);
  const int width = round_and_clamp(bounds.high.x + 1, frame.x, frame.width) - left;
  const int height = round_and_clamp(bounds.high.y + 1, frame.y, frame.height) - top;
  return width > 0 && height > 0 ? Box{left, top, width, height} : Box{};
}

}  // namespace foveate
