#include "image/chroma_edges.hpp"

#include <doctest.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace foveate {
namespace {

using RgbColor = std::array<std::uint8_t, 3>;

std::optional<ChromaEdges> find_chroma_edges_of_square(const RgbColor& foreground, const RgbColor& background) {
  constexpr int kSide = 48;
  std::vector<std::uint8_t> pixels;
  for (int i = 0; i < kSide * kSide; ++i) {
    const bool is_foreground = std::abs(i % kSide - kSide / 2) < 12 && std::abs(i / kSide - kSide / 2) < 12;
    const RgbColor& color = is_foreground ? foreground : background;
    pixels.insert(pixels.end(), color.begin(), color.end());
  }
  return find_chroma_edges(ImageView::of(pixels.data(), kSide, kSide, 3), {});
}

TEST_CASE("find_chroma_edges returns the chroma axis of an edge between two colors of equal luma") {
  const std::optional<ChromaEdges> edges = find_chroma_edges_of_square({200, 50, 100}, {82, 110, 100});
  REQUIRE(edges.has_value());
  CHECK(edges->edge_fraction == 1);
  CHECK(edges->contour_length >= 4 * 23);  // the perimeter of the square
  // The color difference (118, -60, 0) minus its mean, with a norm of 1.
  const std::array<float, 3> expected{0.7704F, -0.6194F, -0.1510F};
  for (std::size_t c = 0; c < expected.size(); ++c) CHECK(std::abs(edges->weights[c] - expected[c]) < 2e-3);
}

TEST_CASE("find_chroma_edges returns nullopt if luma shows the edge or the image is grayscale") {
  CHECK(!find_chroma_edges_of_square({250, 200, 100}, {20, 30, 60}).has_value());
  CHECK(!find_chroma_edges_of_square({200, 200, 200}, {50, 50, 50}).has_value());
  const std::array<std::uint8_t, 4> gray_pixels{0, 255, 255, 0};
  CHECK(!find_chroma_edges(ImageView::of(gray_pixels.data(), 2, 2), {}).has_value());
}

}  // namespace
}  // namespace foveate
