#include "kernels/log_polar_sampling.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/array_fixtures.hpp"
#include "support/simd_targets.hpp"

namespace foveate::kernels {
namespace {

/// Returns 2 J1(r) / r from its power series, with the first zero scaled to a `relative_radius` of 1, and 0 beyond.
double compute_bessel_lobe(double relative_radius) {
  constexpr double kFirstZero = 3.8317059702;
  if (relative_radius >= 1) return 0;
  double sum = 0, term = 1;
  for (int k = 1; k < 20; ++k) {
    sum += term;
    term *= -square(kFirstZero * relative_radius / 2) / (k * (k + 1));
  }
  return sum;
}

TEST_CASE("sample_bessel equals the scalar weighted mean, in the interior and at the border") {
  const FloatImage input = fixtures::make_random_image(45, 30);
  const std::array<float, 4> x{20.3F, 0, 44, 7.5F};
  const std::array<float, 4> y{14.6F, 0, 29, 27.9F};
  for (const float lobe_radius : {1.0F, 2.7F, 11.5F}) {
    std::array<double, 4> expected{};
    for (std::size_t i = 0; i < x.size(); ++i) {
      double weighted_sum = 0, total_weight = 0;
      for (int row = 0; row < input.height; ++row) {
        for (int column = 0; column < input.width; ++column) {
          const double weight =
              compute_bessel_lobe(std::hypot(column - double{x[i]}, row - double{y[i]}) / lobe_radius);
          weighted_sum += weight * input.at(column, row);
          total_weight += weight;
        }
      }
      expected[i] = weighted_sum / total_weight;
    }
    for_each_simd_target([&] {
      std::array<float, 4> actual{};
      sample_bessel(input, x.data(), y.data(), 4, lobe_radius, actual.data());
      for (std::size_t i = 0; i < x.size(); ++i) CHECK(std::abs(actual[i] - expected[i]) < 0.02);
    });
  }
}

TEST_CASE("sample_bessel_mirrored equals sample_bessel at the four reflections of each position") {
  for (const int width : {kLaneCount, 45}) {
    const FloatImage input = fixtures::make_random_image(width, 30);
    const auto max_x = static_cast<float>(width - 1);
    for (const auto& position : {std::array{0.6F * max_x, 9.6F}, {max_x + 0.4F, -0.3F}, {0.0F, 29.0F}}) {
      const std::array x{position[0], max_x - position[0], position[0], max_x - position[0]};
      const std::array y{position[1], position[1], 29 - position[1], 29 - position[1]};
      for (const float lobe_radius : {1.0F, 2.7F, 11.5F}) {
        for_each_simd_target([&] {
          std::array<float, 4> expected{}, actual{};
          sample_bessel(input, x.data(), y.data(), 4, lobe_radius, expected.data());
          sample_bessel_mirrored(input, x.data(), y.data(), 1, lobe_radius, actual.data());
          for (std::size_t i = 0; i < 4; ++i) CHECK(std::abs(actual[i] - expected[i]) < 0.005);
        });
      }
    }
  }
}

TEST_CASE("unwrap_log_polar reads the column of each pixel's angle and the row of its log radius") {
  const LogPolarLayout layout{18.4F, 11.7F, 32, 3, -2};
  const FloatImage log_polar = fixtures::generate_image(33, 10, [](int column, int row) { return column + 7 * row; });
  const auto compute_expected = [&](double x, double y) {
    const double dx = x - layout.center_x, dy = layout.center_y - y;
    const double revolutions = std::fmod(std::atan2(dy, dx) / (2 * kPi) + 1, 1);
    const double row = layout.row_at_unit_radius + layout.rows_per_octave * std::log2(std::hypot(dx, dy));
    return revolutions * layout.columns_per_revolution + 7 * std::clamp(row, 0.0, 9.0);
  };
  for_each_simd_target([&] {
    const FloatImage output(37, 24, -1);
    unwrap_log_polar(log_polar, layout, output);
    CHECK(fixtures::compute_max_error(output, compute_expected) < 3e-3);
  });
}

}  // namespace
}  // namespace foveate::kernels
