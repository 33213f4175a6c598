#include "kernels/local_extrema.hpp"

#include <cmath>
#include <random>
#include <utility>
#include <vector>

#include "support/array_fixtures.hpp"
#include "support/simd_targets.hpp"

namespace foveate::kernels {
namespace {

TEST_CASE("find_extrema equals a scalar neighborhood comparison, for any width") {
  constexpr int kHeight = 40;
  constexpr float kThreshold = 1.2F;
  std::mt19937 generator(1);
  const auto draw_value = [&generator](int, int) { return std::normal_distribution<float>()(generator); };
  for (const int width : {3, 16, 17, 18, 19, 70}) {
    const FloatImage below = fixtures::generate_image(width, kHeight, draw_value);
    const FloatImage band = fixtures::generate_image(width, kHeight, draw_value);
    const FloatImage above = fixtures::generate_image(width, kHeight, draw_value);
    std::vector<std::pair<int, int>> expected;
    for (int y = 1; y + 1 < kHeight; ++y) {
      for (int x = 1; x + 1 < width; ++x) {
        const float value = band.at(x, y);
        const auto exceeds = [value](float other) { return value > 0 ? value > other : value < other; };
        bool is_extremum = std::abs(value) > kThreshold && exceeds(below.at(x, y)) && exceeds(above.at(x, y));
        for (int i = 0; i < 9; ++i)
          is_extremum = is_extremum && (i == 4 || exceeds(band.at(x + i % 3 - 1, y + i / 3 - 1)));
        if (is_extremum) expected.emplace_back(x, y);
      }
    }
    for_each_simd_target([&] {
      std::vector<Pixel> extrema;
      find_extrema(below, band, above, kThreshold, extrema);
      REQUIRE(extrema.size() == expected.size());
      for (std::size_t i = 0; i < expected.size(); ++i) CHECK(std::pair(extrema[i].x, extrema[i].y) == expected[i]);
    });
  }
}

TEST_CASE("find_extrema reports only the first pixel of a 2x2 plateau") {
  for_each_simd_target([] {
    const FloatImage zeros(20, 8, 0);
    const FloatImage band(20, 8, 0);
    band.at(16, 3) = band.at(17, 3) = band.at(16, 4) = band.at(17, 4) = -5;
    std::vector<Pixel> extrema;
    find_extrema(zeros, band, zeros, 1, extrema);
    REQUIRE(extrema.size() == 1);
    CHECK(extrema[0].x == 16);
    CHECK(extrema[0].y == 3);
  });
}

}  // namespace
}  // namespace foveate::kernels
