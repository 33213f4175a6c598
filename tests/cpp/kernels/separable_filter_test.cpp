#include "kernels/separable_filter.hpp"

#include <cmath>
#include <cstdint>
#include <vector>

#include "image/gaussian_filter.hpp"
#include "support/array_fixtures.hpp"
#include "support/simd_targets.hpp"

namespace foveate::kernels {
namespace {

double convolve_pixel(const ConstImageSpan& input, const FilterKernel& kernel, int x, int y) {
  double sum = 0;
  for (int j = -kernel.radius; j <= kernel.radius; ++j) {
    for (int i = -kernel.radius; i <= kernel.radius; ++i)
      sum +=
          kernel.weights[std::abs(i)] * kernel.weights[std::abs(j)] * fixtures::get_clamped_pixel(input, x + i, y + j);
  }
  return sum;
}

TEST_CASE("filter_separable equals the scalar 2D convolution, for floats and bytes of any width") {
  for (const int width : {1, 3, 15, 16, 17, 40, 513, 1100}) {
    const FloatImage input = fixtures::make_random_image(width, 7);
    std::vector<std::uint8_t> bytes;
    for (int y = 0; y < input.height; ++y) bytes.insert(bytes.end(), input.get_row(y), input.get_row(y) + width);
    const ArrayView2D<const std::uint8_t> byte_input{bytes.data(), width, input.height, width};
    for (const float sigma : {0.4F, 1.0F, 3.0F}) {
      const FilterKernel kernel = make_gaussian_kernel(sigma);
      for (const int decimation : {1, 2}) {
        INFO("width ", width, ", sigma ", sigma, ", decimation ", decimation);
        const FloatImage expected = fixtures::generate_image(
            ceil_div(width, decimation), ceil_div(input.height, decimation),
            [&](int x, int y) { return convolve_pixel(input, kernel, x * decimation, y * decimation); });
        const auto get_expected = [&](int x, int y) { return expected.at(x, y); };
        for_each_simd_target([&] {
          const FloatImage from_floats(expected.width, expected.height, -1),
              from_bytes(expected.width, expected.height, -1);
          filter_separable(input, kernel, decimation, expected.get_box(), from_floats);
          filter_separable(byte_input, kernel, decimation, expected.get_box(), from_bytes);
          CHECK(fixtures::compute_max_error(from_floats, get_expected) < 1e-3);
          CHECK(fixtures::compute_max_error(from_bytes, get_expected) < 1e-3);
        });
      }
    }
  }
}

TEST_CASE("filter_separable writes only the pixels within window") {
  const FloatImage input = fixtures::make_random_image(70, 12);
  const FilterKernel kernel = make_gaussian_kernel(1);
  const auto compute_expected = [&](int x, int y) {
    return x >= kLaneCount && x < 3 * kLaneCount && y >= 3 && y < 8 ? convolve_pixel(input, kernel, x, y) : -1;
  };
  for_each_simd_target([&] {
    const FloatImage output(input.width, input.height, -1);
    filter_separable(input, kernel, 1, {kLaneCount, 3, 2 * kLaneCount, 5}, output);
    CHECK(fixtures::compute_max_error(output, compute_expected) < 1e-3);
  });
}

TEST_CASE("subtract_images and compute_absolute_difference operate per pixel") {
  const FloatImage a = fixtures::make_random_image(21, 5), b = fixtures::make_random_image(21, 6);
  for_each_simd_target([&] {
    const FloatImage output(21, 5, 1000);
    subtract_images(a, b, output);
    CHECK(fixtures::compute_max_error(output, [&](int x, int y) { return a.at(x, y) - b.at(x, y); }) == 0);
    compute_absolute_difference(a, b, output);
    CHECK(fixtures::compute_max_error(output, [&](int x, int y) { return std::abs(a.at(x, y) - b.at(x, y)); }) == 0);
  });
}

TEST_CASE("compute_value_range ignores the pixels beyond the width of a subview") {
  const FloatImage image = fixtures::generate_image(40, 4, [](int x, int y) { return 100 + x - 10 * y; });
  for_each_simd_target([&] {
    for (const int width : {1, 16, 19}) {
      const ValueRange range = compute_value_range(image.get_subview(2, 1, width, 2));
      CHECK(range.low == 82);
      CHECK(range.high == 91 + width);
    }
  });
}

}  // namespace
}  // namespace foveate::kernels
