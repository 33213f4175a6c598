#include "kernels/photometric_moments.hpp"

#include <array>
#include <cmath>

#include "support/array_fixtures.hpp"
#include "support/simd_targets.hpp"

namespace foveate::kernels {
namespace {

TEST_CASE("compute_photometric_moments equals the scalar Gram matrix over the valid interior pixels") {
  constexpr int kWidth = 37, kHeight = 9;
  constexpr float kMaskThreshold = 100;
  // The extra rows give the three images different seeds.
  const FloatImage template_image = fixtures::make_random_image(kWidth, kHeight);
  const FloatImage image = fixtures::make_random_image(kWidth, kHeight + 1);
  const FloatImage valid_mask = fixtures::make_random_image(kWidth, kHeight + 2);
  std::array<std::array<double, kPhotometricTermCount>, kPhotometricTermCount> expected{};
  for (int row = 1; row + 1 < kHeight; ++row) {
    for (int column = 1; column + 1 < kWidth; ++column) {
      if (valid_mask.at(column, row) <= kMaskThreshold) continue;
      const double x = (2.0 * column - kWidth) / kWidth, y = (2.0 * row - kHeight) / kWidth;
      const double left = template_image.at(column - 1, row), right = template_image.at(column + 1, row);
      const double up = template_image.at(column, row - 1), down = template_image.at(column, row + 1);
      const double value = template_image.at(column, row), dx = right - left, dy = down - up;
      const double half_laplacian = (left + right + up + down) / 2 - 2 * value;
      const std::array<double, kPhotometricTermCount> terms{
          value, half_laplacian, value * x, value * y, dx, dy, dx * x + dy * y, dx * y - dy * x, image.at(column, row)};
      for (int a = 0; a < kPhotometricTermCount; ++a) {
        for (int b = 0; b < kPhotometricTermCount; ++b) expected[a][b] += terms[a] * terms[b];
      }
    }
  }
  for_each_simd_target([&] {
    const PhotometricMoments actual = compute_photometric_moments(template_image, image, valid_mask, kMaskThreshold);
    for (int a = 0; a < kPhotometricTermCount; ++a) {
      for (int b = 0; b < kPhotometricTermCount; ++b) {
        const double tolerance = 1e-5 * std::sqrt(expected[a][a] * expected[b][b]);
        CHECK(std::abs(actual[a * kPhotometricTermCount + b] - expected[a][b]) < tolerance);
      }
    }
  });
}

TEST_CASE("add_gradient_energy adds the squared central differences to the interior pixels only") {
  const FloatImage input = fixtures::make_random_image(37, 9);
  const auto compute_expected = [&](int x, int y) {
    if (x < 1 || y < 1 || x + 1 >= input.width || y + 1 >= input.height) return 3.0;
    const double dx = input.at(x + 1, y) - input.at(x - 1, y), dy = input.at(x, y + 1) - input.at(x, y - 1);
    return 3 + (dx * dx + dy * dy) / 4;
  };
  for_each_simd_target([&] {
    const FloatImage accumulator(input.width + kLaneCount, input.height, 3);
    add_gradient_energy(input, accumulator);
    CHECK(fixtures::compute_max_error(accumulator, compute_expected) == 0);
  });
}

}  // namespace
}  // namespace foveate::kernels
