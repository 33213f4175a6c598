// Input arrays for kernel tests, and comparison of their outputs with scalar reference implementations.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "image/float_image.hpp"

namespace foveate::fixtures {

/// Returns an image whose pixel (x, y) is `compute_value(x, y)`, and whose row padding is 0.
template <class ValueFunction>
FloatImage generate_image(int width, int height, const ValueFunction& compute_value) {
  FloatImage image(width, height, 0);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) image.at(x, y) = static_cast<float>(compute_value(x, y));
  }
  return image;
}

/// Returns integers in [0, 255], seeded by the size.
inline FloatImage make_random_image(int width, int height) {
  std::mt19937 generator(width * 1000 + height);
  return generate_image(width, height, [&generator](int, int) { return generator() % 256; });
}

/// Returns integers in [-max_magnitude, max_magnitude].
template <class Array>
Array make_random_array(std::mt19937& generator, int max_magnitude) {
  Array values{};
  for (auto& value : values) {
    const int integer = static_cast<int>(generator() % (2 * max_magnitude + 1)) - max_magnitude;
    value = static_cast<typename Array::value_type>(integer);
  }
  return values;
}

inline double get_clamped_pixel(const ConstImageSpan& image, int x, int y) {
  return image.at(std::clamp(x, 0, image.width - 1), std::clamp(y, 0, image.height - 1));
}

/// Returns the minimum of `compute_value` over the `side` x `side` window whose top-left pixel is (left, top).
template <class ValueFunction>
double compute_window_minimum(int left, int top, int side, const ValueFunction& compute_value) {
  double minimum = HUGE_VAL;
  for (int i = 0; i < side * side; ++i)
    minimum = std::min<double>(minimum, compute_value(left + i % side, top + i / side));
  return minimum;
}

/// Returns the largest absolute difference between `actual` and `compute_expected(x, y)`, or infinity for a NaN.
template <class ValueFunction>
double compute_max_error(const ConstImageSpan& actual, const ValueFunction& compute_expected) {
  double max_error = 0;
  for (int y = 0; y < actual.height; ++y) {
    for (int x = 0; x < actual.width; ++x) {
      const double error = std::abs(double{actual.at(x, y)} - compute_expected(x, y));
      max_error = std::isnan(error) ? HUGE_VAL : std::max(max_error, error);
    }
  }
  return max_error;
}

}  // namespace foveate::fixtures
