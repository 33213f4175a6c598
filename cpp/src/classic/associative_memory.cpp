#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "classic/associative_memory_checks.hpp"
#include "foveate/memory.hpp"
#include "geometry/svd.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using MemoryMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The maximum magnitude of an input element. Its square, and the square of its inverse, must be finite.
constexpr double kMaxMemoryElement = 1e100;

void check_memory_elements(const std::vector<double>& values, const char* parameter_name) {
  require(std::all_of(values.begin(), values.end(), [](double value) { return std::abs(value) <= kMaxMemoryElement; }),
          parameter_name, " holds values that are NaN, infinite or of magnitude above ", kMaxMemoryElement,
          "; replace or rescale them");
}

/// Validates and transposes `row_vectors`, since the paper's vectors are columns.
MatrixXd to_column_vectors(const Matrix& row_vectors, const char* parameter_name) {
  require(row_vectors.rows > 0 && row_vectors.columns > 0 &&
              row_vectors.values.size() == static_cast<std::size_t>(row_vectors.rows) * row_vectors.columns,
          parameter_name, " has shape ", row_vectors.rows, " x ", row_vectors.columns, " and ",
          row_vectors.values.size(), " values; pass at least one vector, one per row");
  check_memory_elements(row_vectors.values, parameter_name);
  return Eigen::Map<const MatrixXd>(row_vectors.values.data(), row_vectors.columns, row_vectors.rows);
}

std::vector<double> to_std_vector(const VectorXd& vector) { return {vector.data(), vector.data() + vector.size()}; }

/// Validates one list of a Repeats for vectors of `length` elements. An empty list gives 1 for every element.
Eigen::ArrayXi resolve_multiplicities(const std::vector<int>& repeats, Eigen::Index length) {
  if (repeats.empty()) return Eigen::ArrayXi::Ones(length);
  require(static_cast<Eigen::Index>(repeats.size()) == length && *std::min_element(repeats.begin(), repeats.end()) > 0,
          "repeats has ", repeats.size(), " counts for vectors of ", length,
          " elements; pass one positive count per element, or an empty list");
  return Eigen::Map<const Eigen::ArrayXi>(repeats.data(), length);
}

/// Sets `fraction` of the elements of the full matrix to zero; each element of `matrix` becomes the mean of its copies.
/// Selection sampling makes the count exact and the choice independent of the standard library's distributions.
void zero_random_elements(MemoryMatrix& matrix, double fraction, std::uint64_t seed, const Repeats& repeats) {
  const Eigen::ArrayXi row_multiplicities = resolve_multiplicities(repeats.response, matrix.rows());
  const Eigen::ArrayXi column_multiplicities = resolve_multiplicities(repeats.stimulus, matrix.cols());
  std::mt19937_64 generator(seed);
  std::int64_t remaining_count = std::int64_t{row_multiplicities.sum()} * column_multiplicities.sum();
  std::int64_t keep_quota = std::llround((1 - fraction) * static_cast<double>(remaining_count));
  for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
    for (Eigen::Index column = 0; column < matrix.cols(); ++column) {
      const int copy_count = row_multiplicities[row] * column_multiplicities[column];
      int kept_count = 0;
      for (int copy = 0; copy < copy_count; ++copy, --remaining_count) {
        const double uniform = static_cast<double>(generator() >> 11U) * 0x1p-53;
        kept_count += static_cast<int>(static_cast<std::int64_t>(uniform * static_cast<double>(remaining_count)) <
                                       keep_quota - kept_count);
      }
      keep_quota -= kept_count;
      matrix(row, column) *= static_cast<double>(kept_count) / copy_count;
    }
  }
}

/// The ridge-regularized Moore-Penrose inverse of a matrix, stored as the factors of the matrix's SVD.
struct Pseudoinverse {
  Pseudoinverse(const MatrixXd& matrix, double ridge) : svd(compute_svd(matrix)) {
    const double rank_tolerance = std::numeric_limits<double>::epsilon() *
                                  static_cast<double>(std::max(matrix.rows(), matrix.cols())) * svd.singular_values[0];
    inverse_singular_values =
        svd.singular_values.unaryExpr([=](double s) { return s > rank_tolerance ? 1 / (s + ridge / s) : 0.0; });
  }

  VectorXd operator()(const VectorXd& vector) const {
    return svd.v * inverse_singular_values.cwiseProduct(svd.u.transpose() * vector);
  }

  Svd svd;
  VectorXd inverse_singular_values;
};

}  // namespace

struct AssociativeMemory::Factors {
  VectorXd validate_stimulus(const std::vector<double>& stimulus) const {
    const Eigen::Index length = stimulus_inverse.svd.u.rows();
    require(static_cast<Eigen::Index>(stimulus.size()) == length, "stimulus has ", stimulus.size(),
            " elements; pass a vector of ", length, ", the length of the stored stimuli");
    check_memory_elements(stimulus, "stimulus");
    return Eigen::Map<const VectorXd>(stimulus.data(), length);
  }

  /// Returns F such that M = F U^T, where U is the orthonormal basis of the stimuli.
  MatrixXd compute_response_factor() const {
    return responses * (stimulus_inverse.svd.v * stimulus_inverse.inverse_singular_values.asDiagonal());
  }

  /// Returns the coordinates of the stored stimuli in the basis U, one column per stimulus.
  MatrixXd compute_stimulus_coordinates() const {
    return stimulus_inverse.svd.singular_values.asDiagonal() * stimulus_inverse.svd.v.transpose();
  }

  /// Iterates the nonlinear recall from `stimulus`, and returns the final weight of each stored stimulus.
  VectorXd compute_settled_weights(const VectorXd& stimulus) const {
    constexpr int kMaxIterations = 100;
    constexpr double kConvergenceThreshold = 1e-9;  // on the largest change of a weight
    const MatrixXd patterns = compute_stimulus_coordinates();
    VectorXd state = stimulus_inverse.svd.u.transpose() * stimulus;
    double orthogonal_energy = std::max(stimulus.squaredNorm() - state.squaredNorm(), 0.0);
    VectorXd pattern_weights = VectorXd::Zero(patterns.cols());
    for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
      // The softmax temperature is the noise variance, estimated from the residual to the nearest pattern. For white
      // Gaussian noise, the weights are then the posterior probabilities of the patterns.
      const Eigen::ArrayXd squared_distances = (patterns.colwise() - state).colwise().squaredNorm();
      const double min_squared_distance = squared_distances.minCoeff();
      const double variance = (min_squared_distance + orthogonal_energy) / static_cast<double>(stimulus.size());
      VectorXd next_weights = squared_distances.unaryExpr([=](double d) {
        return d > min_squared_distance ? std::exp((min_squared_distance - d) / (2 * variance)) : 1.0;
      });
      next_weights /= next_weights.sum();
      pattern_weights.swap(next_weights);
      if ((pattern_weights - next_weights).cwiseAbs().maxCoeff() < kConvergenceThreshold) break;
      state = patterns * pattern_weights;
      orthogonal_energy = 0;
    }
    return pattern_weights;
  }

  Pseudoinverse stimulus_inverse;  ///< S+
  MatrixXd responses;              ///< R
};

struct AssociativeMemory::Damage {
  MemoryMatrix matrix;             ///< M, with elements set to zero
  Pseudoinverse response_inverse;  ///< R+, which recovers the classification vector from a response
};

AssociativeMemory::AssociativeMemory(const Matrix& stimuli, const Matrix& responses, double ridge) {
  require(stimuli.rows == responses.rows, "stimuli has ", stimuli.rows, " rows and responses ", responses.rows,
          "; pass one row of responses for each row of stimuli");
  check_ridge(ridge);
  factors_ = std::make_shared<const Factors>(
      Factors{{to_column_vectors(stimuli, "stimuli"), ridge}, to_column_vectors(responses, "responses")});
}

std::vector<double> AssociativeMemory::recall(const std::vector<double>& stimulus) const {
  const VectorXd input = factors_->validate_stimulus(stimulus);
  return to_std_vector(damage_ ? VectorXd(damage_->matrix * input)
                               : VectorXd(factors_->responses * factors_->stimulus_inverse(input)));
}

std::vector<double> AssociativeMemory::weights(const std::vector<double>& stimulus) const {
  const VectorXd input = factors_->validate_stimulus(stimulus);
  return to_std_vector(damage_ ? damage_->response_inverse(damage_->matrix * input)
                               : factors_->stimulus_inverse(input));
}

double AssociativeMemory::compute_residual(const std::vector<double>& stimulus) const {
  const VectorXd input = factors_->validate_stimulus(stimulus);
  const Pseudoinverse& inverse = factors_->stimulus_inverse;
  const VectorXd gains = inverse.svd.singular_values.cwiseProduct(inverse.inverse_singular_values);
  const VectorXd projection = inverse.svd.u * gains.cwiseProduct(inverse.svd.u.transpose() * input);
  const double length = input.norm();
  return length > 0 ? std::min((input - projection).norm() / length, 1.0) : 0;
}

std::vector<double> AssociativeMemory::settle(const std::vector<double>& stimulus) const {
  const VectorXd pattern_weights = factors_->compute_settled_weights(factors_->validate_stimulus(stimulus));
  if (!damage_) return to_std_vector(factors_->responses * pattern_weights);
  return recall(
      to_std_vector(factors_->stimulus_inverse.svd.u * (factors_->compute_stimulus_coordinates() * pattern_weights)));
}

std::vector<double> AssociativeMemory::settled_weights(const std::vector<double>& stimulus) const {
  if (!damage_) return to_std_vector(factors_->compute_settled_weights(factors_->validate_stimulus(stimulus)));
  const std::vector<double> response = settle(stimulus);
  return to_std_vector(damage_->response_inverse(Eigen::Map<const VectorXd>(response.data(), damage_->matrix.rows())));
}

AssociativeMemory AssociativeMemory::damaged(double share, std::uint64_t seed, const Repeats& repeats) const {
  check_damage_fraction(share);
  AssociativeMemory copy = *this;
  if (share == 0) return copy;
  MemoryMatrix elements =
      damage_ ? damage_->matrix
              : MemoryMatrix(factors_->compute_response_factor() * factors_->stimulus_inverse.svd.u.transpose());
  zero_random_elements(elements, share, seed, repeats);
  copy.damage_ = std::make_shared<const Damage>(Damage{std::move(elements), {factors_->responses, 0}});
  return copy;
}

Matrix AssociativeMemory::matrix() const {
  const MatrixXd& basis = factors_->stimulus_inverse.svd.u;
  Matrix result{static_cast<int>(factors_->responses.rows()), static_cast<int>(basis.rows()), {}};
  result.values.resize(static_cast<std::size_t>(result.rows) * result.columns);
  Eigen::Map<MemoryMatrix> elements(result.values.data(), result.rows, result.columns);
  if (damage_) {
    elements = damage_->matrix;
  } else {
    elements.noalias() = factors_->compute_response_factor() * basis.transpose();
  }
  return result;
}

double AssociativeMemory::noise_gain() const {
  const double trace = damage_ ? damage_->matrix.squaredNorm() : factors_->compute_response_factor().squaredNorm();
  return trace / static_cast<double>(factors_->responses.rows());
}

double AssociativeMemory::noise_bound() const {
  return factors_->responses.squaredNorm() * factors_->stimulus_inverse.inverse_singular_values.squaredNorm() /
         static_cast<double>(factors_->responses.rows());
}

}  // namespace foveate
