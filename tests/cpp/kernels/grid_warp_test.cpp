#include "kernels/grid_warp.hpp"

#include <numeric>
#include <vector>

#include "support/array_fixtures.hpp"
#include "support/simd_targets.hpp"

namespace foveate::kernels {
namespace {

constexpr int kGridWarpSourceSide = 200, kGridWarpWidth = 75, kGridWarpHeight = 19;

/// Returns the largest difference of `output` from the bilinear interpolation of `input` at `transform(x, y)`.
double compute_grid_warp_error(const ConstImageSpan& input, const Affine& transform, const ConstImageSpan& output) {
  return fixtures::compute_max_error(output, [&](int x, int y) {
    const double u = transform[0] * x + transform[1] * y + transform[2];
    const double v = transform[3] * x + transform[4] * y + transform[5];
    const int column = static_cast<int>(u), row = static_cast<int>(v);
    const auto interpolate_row = [&](int r) {
      return input.at(column, r) + (u - column) * (input.at(column + 1, r) - input.at(column, r));
    };
    return interpolate_row(row) + (v - row) * (interpolate_row(row + 1) - interpolate_row(row));
  });
}

TEST_CASE("warp_by_grid interpolates floats and bytes bilinearly, up to the largest steps in either direction") {
  const FloatImage input = fixtures::make_random_image(kGridWarpSourceSide, kGridWarpSourceSide);
  constexpr int kStride = kGridWarpSourceSide + kByteWarpSlack;
  std::vector<std::uint8_t> bytes(std::size_t{kStride} * kStride);
  for (int y = 0; y < input.height; ++y) std::copy_n(input.get_row(y), input.width, &bytes[y * kStride]);
  constexpr double kSlopeX = kMaxByteWarpStepX / kWarpGridSpacing, kSlopeY = kMaxByteWarpStepY / kWarpGridSpacing;
  for (const Affine& transform :
       {Affine{1, 0, 3, 0, 1, 4}, Affine{0.93, 0.1, 5.3, -0.07, 1.1, 20.6},
        Affine{kSlopeX, 0.3, 0.99, kSlopeY, 2, 0.99}, Affine{-kSlopeX, -0.3, 190.01, -kSlopeY, 0.4, 100.01}}) {
    const auto make_nodes = [&transform](int i) {
      return fixtures::generate_image(
          round_up(kGridWarpWidth, kLaneCount) / kWarpGridSpacing + 1, 4, [&](int x, int y) {
            return kWarpGridSpacing * (transform[i] * x + transform[i + 1] * y) + transform[i + 2];
          });
    };
    const FloatImage x_nodes = make_nodes(0), y_nodes = make_nodes(3);
    for_each_simd_target([&] {
      const FloatImage output(kGridWarpWidth, kGridWarpHeight);
      warp_by_grid(input, {x_nodes, y_nodes}, 0, kGridWarpHeight, output);
      CHECK(compute_grid_warp_error(input, transform, output) < 0.02);

      std::vector<std::uint8_t> output_bytes(output.stride * output.height);
      warp_by_grid({bytes.data(), input.width, input.height, kStride}, {x_nodes, y_nodes}, 0, kGridWarpHeight,
                   {output_bytes.data(), output.width, output.height, output.stride});
      std::copy(output_bytes.begin(), output_bytes.end(), output.data);
      // Rounding x by 1/128 pixel changes the value of white noise by up to 2, and rounding the result by 0.5.
      CHECK(compute_grid_warp_error(input, transform, output) <= (transform[0] == 1 ? 0 : 2.8));
    });
  }
}

TEST_CASE("split_three_channels deinterleaves whole vectors and the remainder") {
  constexpr int kPixelCount = 77;
  std::vector<std::uint8_t> input(std::size_t{3} * kPixelCount);
  std::iota(input.begin(), input.end(), 0);
  for_each_simd_target([&] {
    std::array<std::array<std::uint8_t, kPixelCount>, 3> outputs{};
    split_three_channels(input.data(), kPixelCount, {outputs[0].data(), outputs[1].data(), outputs[2].data()});
    for (int i = 0; i < 3 * kPixelCount; ++i) CHECK(outputs[i % 3][i / 3] == i);
  });
}

}  // namespace
}  // namespace foveate::kernels
