// The distributed associative memory of Wechsler and Zimmerman, "Invariant Object Recognition Using a Distributed
// Associative Memory", section 2.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace foveate {

/// A real matrix in row-major order.
struct Matrix {
  int rows = 0;
  int columns = 0;
  std::vector<double> values;
};

/// Multiplicities, for vectors that are stored without their redundant elements: the number of elements of the full
/// vector that each stored element represents. An empty list means 1 for every element.
struct Repeats {
  std::vector<int> stimulus;
  std::vector<int> response;
};

/// M = R S+ (equation 6). Immutable, so copies are cheap and every method is thread-safe.
class AssociativeMemory {
 public:
  /// Row i of `stimuli` is associated with row i of `responses`. A `ridge` above 0 inverts each singular value s as
  /// s / (s^2 + ridge), which reduces the noise gain at the cost of exact recall.
  AssociativeMemory(const Matrix& stimuli, const Matrix& responses, double ridge = 0);

  /// Returns M s (equation 7).
  std::vector<double> recall(const std::vector<double>& stimulus) const;
  /// Returns the classification vector S+ s: the coefficient of each stored response in the result of `recall`.
  std::vector<double> weights(const std::vector<double>& stimulus) const;
  /// Returns |s - S S+ s| / |s|: the fraction of `stimulus` outside the span of the stored stimuli, from 0 to 1.
  /// Damage does not affect it.
  double compute_residual(const std::vector<double>& stimulus) const;

  /// Nonlinear recall: replaces the state, initially `stimulus`, by a softmax-weighted mean of the stored stimuli until
  /// it converges, and returns its response. The fixed points are the stored stimuli, so no noise or crosstalk remains.
  std::vector<double> settle(const std::vector<double>& stimulus) const;
  /// Returns the weight of each association in the state to which `settle` converges.
  std::vector<double> settled_weights(const std::vector<double>& stimulus) const;

  /// Returns a copy in which the fraction `share` (0 to 1) of the elements of M, chosen at random, is set to zero. The
  /// copy derives its weights from its recalled response, so they degrade too. With `repeats`, the elements are chosen
  /// from the matrix that associates the full vectors.
  AssociativeMemory damaged(double share, std::uint64_t seed = 0, const Repeats& repeats = {}) const;

  /// Returns M, with one row per element of a response. An undamaged memory computes it from its factors on each call.
  Matrix matrix() const;
  /// Returns the mean variance of a response's elements for unit white noise on the stimulus (equations 9 and 10).
  double noise_gain() const;
  /// Returns equation 11, an upper bound on `noise_gain`.
  double noise_bound() const;

 private:
  struct Factors;
  struct Damage;
  std::shared_ptr<const Factors> factors_;
  std::shared_ptr<const Damage> damage_;
};

}  // namespace foveate
