#include "kernels/orientation_sweep.hpp"

#include <algorithm>
#include <random>

#include "support/array_fixtures.hpp"
#include "support/simd_targets.hpp"

namespace foveate::kernels {
namespace {

constexpr int kSide = 96;

struct ByteImage {
  explicit ByteImage(int row_count)
      : bytes(static_cast<std::size_t>(kSide) * row_count), view{bytes.data(), kSide, row_count, kSide} {}

  std::vector<std::uint8_t> bytes;
  ArrayView2D<std::uint8_t> view;
};

TEST_CASE("compute_response_maps is highest along the gradient, lowest across it and neutral without one") {
  for_each_simd_target([] {
    const FloatImage image = fixtures::generate_image(kSide, 8, [](int x, int) { return 100 * std::min(x, 20); });
    const ByteImage maps(4 * kOrientationCount);
    compute_response_maps(ConstImageSpan(image).get_subview(1, 1, 64, 4), 1, maps.view);
    CHECK(maps.view.at(5, 0) == 2 * kNeutralResponse);
    CHECK(maps.view.at(5, kOrientationCount / 2) == 0);
    for (int k = 0; k < kOrientationCount; ++k) CHECK(maps.view.at(40, kOrientationCount + k) == kNeutralResponse);
  });
}

TEST_CASE("sweep_tiles returns the best sum of responses and its template") {
  std::mt19937 generator(5);
  ByteImage maps(32 * kOrientationCount);
  for (std::uint8_t& response : maps.bytes) response = generator() % (2 * kNeutralResponse + 1);
  std::vector<SweepOffsets> templates(5);
  for (SweepOffsets& offsets : templates) {
    for (std::int32_t& offset : offsets)
      offset = static_cast<int>(generator() % (16 * kOrientationCount) * kSide + generator() % 16);
  }
  for_each_simd_target([&] {
    const ByteImage scores(16), indices(16);
    const Pixel tile{kSweepTileWidth, kSweepTileHeight};
    sweep_tiles(maps.view, {tile}, templates.data(), 5, scores.view, indices.view);
    for (int y = tile.y; y < tile.y + kSweepTileHeight; ++y) {
      for (int x = tile.x; x < tile.x + kSweepTileWidth; ++x) {
        std::vector<int> sums;
        for (const SweepOffsets& offsets : templates) {
          int& sum = sums.emplace_back();
          for (const std::int32_t offset : offsets) sum += (&maps.view.at(x, y * kOrientationCount))[offset];
        }
        CHECK(scores.view.at(x, y) == *std::max_element(sums.begin(), sums.end()));
        CHECK(scores.view.at(x, y) == sums.at(indices.view.at(x, y)));
      }
    }
    CHECK(scores.view.at(0, 0) == 0);
  });
}

TEST_CASE("find_sweep_peaks returns the local maxima above the threshold") {
  for_each_simd_target([] {
    const ByteImage scores(16);
    scores.view.at(40, 5) = 200;
    scores.view.at(41, 6) = 190;  // beside a higher score
    scores.view.at(50, 6) = 150;  // at the threshold
    scores.view.at(63, 7) = 180;  // beside a higher score in the next tile
    scores.view.at(64, 8) = 181;
    std::vector<Pixel> peaks;
    find_sweep_peaks(scores.view, {32, 4}, 150, peaks);
    REQUIRE(peaks.size() == 1);
    CHECK(peaks[0].x == 40);
    CHECK(peaks[0].y == 5);
  });
}

TEST_CASE("find_structured_cells returns the cells with an edge above min_gradient") {
  for_each_simd_target([] {
    const FloatImage image =
        fixtures::generate_image(kSide, 16, [](int x, int) { return (x >= 22 ? 100 : 0) + (x >= 62 ? 4 : 0); });
    std::vector<int> columns;
    find_structured_cells(image, 1, 10, columns);
    columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
    CHECK(columns == std::vector<int>{22 / kStructureCellSize});
  });
}

}  // namespace
}  // namespace foveate::kernels
