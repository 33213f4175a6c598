#include "kernels/bilinear_sampling.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "geometry/projective_transform.hpp"
#include "support/array_fixtures.hpp"
#include "support/simd_targets.hpp"

namespace foveate::kernels {
namespace {

FloatImage make_linear_gradient() {
  return fixtures::generate_image(23, 11, [](int x, int y) { return 2 * x + 5 * y; });
}

TEST_CASE("sample_points transforms the positions, and clamps outside and NaN positions to the border") {
  const FloatImage input = make_linear_gradient();
  const std::array<float, kLaneCount> x{1.25F, -9, 100, NAN, 3};
  const std::array<float, kLaneCount> y{2.5F, 1, 100, NAN, -7};
  for_each_simd_target([&] {
    std::array<float, kLaneCount> output{};
    sample_points(input, {2, 0, 1, 0, 1, 0.5F}, x.data(), y.data(), 5, output.data());
    const std::array<float, 5> expected{2 * 3.5F + 5 * 3, 5 * 1.5F, 2 * 22 + 5 * 10, 0, 2 * 7};
    for (std::size_t i = 0; i < expected.size(); ++i) CHECK(output[i] == doctest::Approx(expected[i]));
  });
}

TEST_CASE("warp_affine interpolates bilinearly and replicates the border") {
  const FloatImage input = fixtures::make_random_image(23, 11);
  const auto compute_expected = [&](int x, int y) {
    const double u = 0.8 * x + 0.3 * y - 4.2;
    const double v = -0.3 * x + 0.8 * y + 3.1;
    const int left = static_cast<int>(std::floor(u));
    const int top = static_cast<int>(std::floor(v));
    const auto interpolate_row = [&](int row) {
      return (left + 1 - u) * fixtures::get_clamped_pixel(input, left, row) +
             (u - left) * fixtures::get_clamped_pixel(input, left + 1, row);
    };
    return (top + 1 - v) * interpolate_row(top) + (v - top) * interpolate_row(top + 1);
  };
  for_each_simd_target([&] {
    const FloatImage output(37, 20, -1);
    warp_affine(input, {0.8F, 0.3F, -4.2F, -0.3F, 0.8F, 3.1F}, output);
    CHECK(fixtures::compute_max_error(output, compute_expected) < 5e-3);
  });
}

TEST_CASE("warp_perspective and compute_valid_mask follow a homography whose horizon crosses the output") {
  const FloatImage input = make_linear_gradient();
  const ProjectiveTransform transform{{0.8, 0.3, -4.21, -0.3, 0.8, 3.13, -0.031, 0.004, 1}};
  const auto compute_expected_value = [&](double x, double y) {
    const Point position = transform({x, y});
    return 2 * std::clamp(position.x, 0.0, 22.0) + 5 * std::clamp(position.y, 0.0, 10.0);
  };
  const auto compute_expected_mask = [&](double x, double y) {
    const Point position = transform({x, y});
    const bool is_inside = std::abs(position.x - 11) <= 11.5 && std::abs(position.y - 5) <= 5.5;
    return is_inside && transform.get_homogeneous_w({x, y}) > 0 ? 1 : 0;
  };
  for_each_simd_target([&] {
    const FloatImage output(37, 20, -1), valid_mask(37, 20, -1);
    warp_perspective(input, transform.matrix, output);
    compute_valid_mask(input.width, input.height, transform.matrix, valid_mask);
    CHECK(fixtures::compute_max_error(output, compute_expected_value) < 5e-3);
    CHECK(fixtures::compute_max_error(valid_mask, compute_expected_mask) == 0);
  });
}

TEST_CASE("compute_valid_mask rejects positions with a negative homogeneous w") {
  for_each_simd_target([] {
    const FloatImage valid_mask(8, 8, 1);
    compute_valid_mask(8, 8, {-1, 0, 0, 0, -1, 0, 0, 0, -1}, valid_mask);
    CHECK(fixtures::compute_max_error(valid_mask, [](int, int) { return 0; }) == 0);
  });
}

}  // namespace
}  // namespace foveate::kernels
