#include "image/top_hat.hpp"

#include "support/array_fixtures.hpp"
#include "support/simd_targets.hpp"

namespace foveate {
namespace {

TEST_CASE("compute_top_hat_pyramid subtracts the opening or closing, across tile and image borders") {
  for_each_simd_target([] {
    for (const int width : {9, 300}) {
      ThreadPool thread_pool;
      const Pyramid pyramid(fixtures::make_random_image(width, 70), thread_pool);
      const ConstImageSpan level = pyramid.get_level(0);
      for (const float polarity : {1.0F, -1.0F}) {
        // Pixel (x, y) of `eroded` is the minimum of the 7x7 window centered on pixel (x - 3, y - 3) of `level`.
        const FloatImage eroded = fixtures::generate_image(width + 6, level.height + 6, [&](int x, int y) {
          return fixtures::compute_window_minimum(
              x - 6, y - 6, 7, [&](int u, int v) { return polarity * fixtures::get_clamped_pixel(level, u, v); });
        });
        const auto compute_expected = [&](int x, int y) {
          return level.at(x, y) +
                 polarity * fixtures::compute_window_minimum(x, y, 7, [&](int u, int v) { return -eroded.at(u, v); });
        };
        const Pyramid top_hat = compute_top_hat_pyramid(pyramid, 0, polarity, thread_pool);
        CHECK(fixtures::compute_max_error(top_hat.get_level(0), compute_expected) < 1e-4);
      }
    }
  });
}

}  // namespace
}  // namespace foveate
