// Calls Eigen and Highway in their default namespaces during static initialization. If foveate's copies shared a symbol
// with these, the link would fail, or would combine code that assumes different memory alignments.
#include <hwy/targets.h>

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cstdlib>

namespace {

bool check_host_libraries() {
  const Eigen::MatrixXd factor = Eigen::MatrixXd::Random(40, 40);
  const Eigen::MatrixXd system = factor * factor.transpose() + Eigen::MatrixXd::Identity(40, 40);
  const Eigen::VectorXd ones = Eigen::VectorXd::Ones(40);
  if (!system.ldlt().solve(system * ones).isApprox(ones) || hwy::SupportedTargets() == 0) std::abort();
  return true;
}

[[maybe_unused]] const bool kAreHostLibrariesChecked = check_host_libraries();

}  // namespace
