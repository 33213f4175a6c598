#include "kernels/erosion.hpp"

#include "support/array_fixtures.hpp"
#include "support/simd_targets.hpp"

namespace foveate::kernels {
namespace {

TEST_CASE("erode_image equals the scalar window minimum, for both signs and widths up to kMaxErosionWidth") {
  constexpr int kHeight = 9;
  for (const int width : {1, 17, kMaxErosionWidth}) {
    const FloatImage input = fixtures::make_random_image(width + 2 * kErosionRadius, kHeight + 2 * kErosionRadius);
    for (const float sign : {1.0F, -1.0F}) {
      const auto compute_expected = [&](int x, int y) {
        return fixtures::compute_window_minimum(x, y, 2 * kErosionRadius + 1,
                                                [&](int u, int v) { return sign * input.at(u, v); });
      };
      for_each_simd_target([&] {
        const FloatImage output(width, kHeight, 1000);
        erode_image(input, sign, output);
        CHECK(fixtures::compute_max_error(output, compute_expected) == 0);
      });
    }
  }
}

}  // namespace
}  // namespace foveate::kernels
