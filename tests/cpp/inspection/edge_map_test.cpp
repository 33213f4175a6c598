#include "inspection/edge_map.hpp"

#include <doctest.h>

#include <cstdint>
#include <vector>

namespace foveate {
namespace {

TEST_CASE("compute_edge_map thins a step in one color channel to one pixel, at a spacing that follows min_size") {
  // Blue is 0 left of column 48, 100 in it, and 200 right of it.
  constexpr int kSide = 96;
  std::vector<std::uint8_t> pixels;
  for (int i = 0; i < kSide * kSide; ++i) {
    const int x = i % kSide;
    pixels.insert(pixels.end(), {50, 50, static_cast<std::uint8_t>(x < 48 ? 0 : x == 48 ? 100 : 200)});
  }
  for (const auto& [min_size, expected_spacing] : {std::pair{19, 1}, {20, 2}, {40, 4}}) {
    const EdgeMap edges = compute_edge_map(ImageView::of(pixels.data(), kSide, kSide, 3), min_size);
    REQUIRE(edges.pixel_spacing == expected_spacing);
    const int y = edges.thin_edges.height / 2;
    for (int x = 0; x < edges.thin_edges.width; ++x)
      CHECK((edges.thin_edges.at(x, y) > 0) == (x * expected_spacing == 48));
    CHECK(edges.thin_edges.at(48 / expected_spacing, y) == doctest::Approx(0.28 * 200).epsilon(0.05));
  }
}

}  // namespace
}  // namespace foveate
