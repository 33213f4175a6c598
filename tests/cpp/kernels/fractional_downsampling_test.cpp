#include "kernels/fractional_downsampling.hpp"

#include "support/array_fixtures.hpp"
#include "support/simd_targets.hpp"

namespace foveate::kernels {
namespace {

/// Returns the filtered value at 1.5 * `index` of the sequence `get_value`.
template <class ValueFunction>
double filter_at(int index, const ValueFunction& get_value) {
  const int i = 3 * index / 2;
  if (index % 2 != 0) return 0.15 * (get_value(i - 1) + get_value(i + 2)) + 0.35 * (get_value(i) + get_value(i + 1));
  return (get_value(i - 2) + get_value(i + 2) + 4 * (get_value(i - 1) + get_value(i + 1)) + 6 * get_value(i)) / 16;
}

TEST_CASE("downsample_by_three_halves equals the scalar filter, at the borders too") {
  for_each_simd_target([] {
    const FloatImage input = fixtures::make_random_image(101, 37);
    for (const Pixel origin : {Pixel{0, 0}, Pixel{6, 3}}) {
      FloatImage output(64, 25, 0);
      downsample_by_three_halves(input, origin, output);
      CHECK(fixtures::compute_max_error(output, [&](int x, int y) {
              return filter_at(origin.y + y, [&](int row) {
                return filter_at(origin.x + x,
                                 [&](int column) { return fixtures::get_clamped_pixel(input, column, row); });
              });
            }) < 1e-3);
    }
  });
}

}  // namespace
}  // namespace foveate::kernels
