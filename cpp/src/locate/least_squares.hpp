#pragma once

#include <array>
#include <cstddef>

namespace foveate::locate {

template <std::size_t N>
using Vector = std::array<double, N>;
template <std::size_t N>
using Matrix = std::array<Vector<N>, N>;

template <std::size_t N, class Basis>
void add_scaled(Vector<N>& sum, const Basis& basis, double factor) {
  for (std::size_t i = 0; i < N; ++i) sum[i] += factor * basis[i];
}

template <std::size_t N, class Basis>
void add_outer_product(Matrix<N>& sum, const Basis& basis, double weight = 1) {
  for (std::size_t i = 0; i < N; ++i) add_scaled(sum[i], basis, weight * basis[i]);
}

/// Solves `matrix` * x = `rhs` for a positive semidefinite `matrix`. An unconstrained unknown is 0.
template <std::size_t N>
Vector<N> solve_normal_equations(Matrix<N> matrix, Vector<N> rhs) {
  constexpr double kRidge = 1e-6;
  for (std::size_t i = 0; i < N; ++i) matrix[i][i] += kRidge * (1 + matrix[i][i]);
  for (std::size_t pivot = 0; pivot < N; ++pivot) {
    for (std::size_t row = 0; row < N; ++row) {
      if (row == pivot) continue;
      const double factor = -matrix[row][pivot] / matrix[pivot][pivot];
      add_scaled(matrix[row], matrix[pivot], factor);
      rhs[row] += factor * rhs[pivot];
    }
  }
  for (std::size_t i = 0; i < N; ++i) rhs[i] /= matrix[i][i];
  return rhs;
}

}  // namespace foveate::locate
