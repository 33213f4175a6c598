// Random descriptors and embeddings for the retrieval tests.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <random>

namespace foveate::descriptor_fixtures {

template <class Vector>
double compute_dot_product(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

template <class Vector>
double compute_cosine(const Vector& a, const Vector& b) {
  return compute_dot_product(a, b) / std::sqrt(compute_dot_product(a, a) * compute_dot_product(b, b));
}

/// Adds uniform noise with an expected L2 norm of `noise_norm` to `vector`, and scales the sum to unit norm.
template <std::size_t Size>
std::array<float, Size> add_noise(std::array<float, Size> vector, double noise_norm, std::mt19937& generator) {
  // Unlike the standard distributions, the generator's raw output is the same on every platform.
  const double amplitude = noise_norm * std::sqrt(3.0 / Size);
  for (float& value : vector)
    value += static_cast<float>(amplitude * (static_cast<double>(generator() % 2001) / 1000 - 1));
  const auto norm = static_cast<float>(std::sqrt(compute_dot_product(vector, vector)));
  for (float& value : vector) value /= norm;
  return vector;
}

template <class Vector>
Vector make_random_unit_vector(std::mt19937& generator) {
  return add_noise(Vector{}, 1, generator);
}

}  // namespace foveate::descriptor_fixtures
