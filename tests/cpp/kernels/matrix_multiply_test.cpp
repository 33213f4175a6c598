#include "kernels/matrix_multiply.hpp"

#include "support/array_fixtures.hpp"
#include "support/simd_targets.hpp"

namespace foveate::kernels {
namespace {

TEST_CASE("multiply_matrices equals the scalar product for sizes that are not multiples of the block size") {
  const FloatImage a = fixtures::make_random_image(19, 11);
  const FloatImage b = fixtures::make_random_image(85, 19);
  const auto compute_expected = [&](int x, int y) {
    double sum = 0;
    for (int k = 0; k < a.width; ++k) sum += a.at(k, y) * b.at(x, k);
    return sum;
  };
  for_each_simd_target([&] {
    const FloatImage output(85, 11, -1);
    multiply_matrices(a, b, output);
    CHECK(fixtures::compute_max_error(output, compute_expected) == 0);  // integers below 2^24 are exact
  });
}

}  // namespace
}  // namespace foveate::kernels
