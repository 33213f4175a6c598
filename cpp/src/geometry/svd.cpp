// A separate translation unit, because BDCSVD takes longer to compile than the rest of the library.
#include "geometry/svd.hpp"

#include <Eigen/SVD>

namespace foveate {

Svd compute_svd(const Eigen::MatrixXd& matrix) {
  const Eigen::BDCSVD<Eigen::MatrixXd, Eigen::ComputeThinU | Eigen::ComputeThinV> decomposition(matrix);
  return {decomposition.matrixU(), decomposition.singularValues(), decomposition.matrixV()};
}

}  // namespace foveate
