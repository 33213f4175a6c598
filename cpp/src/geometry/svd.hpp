#pragma once

#include <Eigen/Core>

namespace foveate {

/// A thin singular value decomposition: matrix = u * diag(singular_values) * v^T, in descending order of the values.
struct Svd {
  Eigen::MatrixXd u;
  Eigen::VectorXd singular_values;
  Eigen::MatrixXd v;
};

Svd compute_svd(const Eigen::MatrixXd& matrix);

}  // namespace foveate
