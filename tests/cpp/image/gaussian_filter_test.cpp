#include "image/gaussian_filter.hpp"

#include <doctest.h>

#include "support/array_fixtures.hpp"

namespace foveate {
namespace {

TEST_CASE("make_gaussian_kernel has a sum of 1 and a variance of sigma^2") {
  for (const float sigma : {0.3F, 0.6F, 0.75F, 1.5F, kMaxKernelSigma}) {
    const kernels::FilterKernel kernel = make_gaussian_kernel(sigma);
    float sum = kernel.weights[0], variance = 0;
    for (int k = 1; k <= kernel.radius; ++k) {
      sum += 2 * kernel.weights[k];
      variance += 2 * kernel.weights[k] * static_cast<float>(k * k);
    }
    CHECK(sum == doctest::Approx(1));
    CHECK(variance == doctest::Approx(sigma * sigma).epsilon(0.005));
  }
}

TEST_CASE("blur_image reaches a sigma above kMaxKernelSigma") {
  const FloatImage impulse = fixtures::generate_image(121, 1, [](int x, int) { return x == 60 ? 1 : 0; });
  const FloatImage response = blur_image(impulse, 7.0F);
  double variance = 0;
  for (int x = 0; x < response.width; ++x) variance += double{response.at(x, 0)} * square(x - 60);
  CHECK(variance == doctest::Approx(49).epsilon(0.005));
}

TEST_CASE("downsample_image and upsample_image keep the position of pixel (0, 0)") {
  const FloatImage input = fixtures::generate_image(21, 9, [](int x, int y) { return 2 * x + 6 * y; });
  const FloatImage downsampled = downsample_image(input, make_gaussian_kernel(0.4F));
  CHECK(downsampled.width == 11);
  CHECK(downsampled.height == 5);
  CHECK(downsampled.at(4, 2) == doctest::Approx(input.at(8, 4)));
  const FloatImage upsampled = upsample_image(input);
  CHECK(upsampled.width == 41);
  CHECK(upsampled.height == 17);
  CHECK(fixtures::compute_max_error(upsampled, [](int x, int y) { return x + 3 * y; }) == 0);
}

}  // namespace
}  // namespace foveate
