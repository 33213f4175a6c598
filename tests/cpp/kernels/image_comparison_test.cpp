#include "kernels/image_comparison.hpp"

#include "support/array_fixtures.hpp"
#include "support/simd_targets.hpp"

namespace foveate::kernels {
namespace {

TEST_CASE("predict_intensities equals the scalar model, with a second basis image and with a tone curve") {
  const FloatImage first = fixtures::make_random_image(40, 9);
  const FloatImage second = fixtures::generate_image(40, 9, [](int x, int y) { return (x * y % 7) / 7.0; });
  const IlluminationModel model{{{{30, 2, -3, 1, 4, -2}, {120, 5, 6, -7, 8, 9}, {-20, 3, 1, 2, -1, 5}}}, 0.05F, 0.2F};
  for (const BasisImages& basis : {BasisImages{first, second, 20, 0.005F}, BasisImages{first, {}, 20, 0.005F}}) {
    const auto compute_expected = [&](int x, int y) {
      const Pixel pixel{x + 3, y + 2};
      return model.predict_intensity(pixel, basis.get_first(pixel), basis.get_second(pixel));
    };
    for_each_simd_target([&] {
      const FloatImage output(21, 7, 1000);
      predict_intensities(model, basis, {3, 2}, output);
      CHECK(fixtures::compute_max_error(output, compute_expected) < 1e-3);
    });
  }
}

TEST_CASE("find_large_differences lists the pixels of any channel in raster order, and ignores the row padding") {
  const FloatImage zeros(19, 3, 0), red(19, 3, 0), green(19, 3, 0);
  red.at(18, 0) = -6;
  red.at(19, 0) = 9;
  red.at(4, 1) = 5;
  green.at(0, 2) = 6;
  for_each_simd_target([&] {
    std::vector<Pixel> pixels;
    find_large_differences({red, green}, {zeros, zeros}, 5, pixels);
    REQUIRE(pixels.size() == 2);
    CHECK(std::array{pixels[0].x, pixels[0].y, pixels[1].x, pixels[1].y} == std::array{18, 0, 0, 2});
  });
}

}  // namespace
}  // namespace foveate::kernels
