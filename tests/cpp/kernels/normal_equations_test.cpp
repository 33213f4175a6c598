#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "kernels/edge_measurement.hpp"
#include "support/simd_targets.hpp"
#include "util/math.hpp"

namespace foveate::kernels {
namespace {

TEST_CASE("build_normal_equations equals the scalar weighted sums, for offsets and for subpixel offsets") {
  constexpr int kBlockCount = 2;
  constexpr float kRadius = 0.4F;
  constexpr float kRobustLossScale = 0.7F;
  const ParameterUpdate update{0.1F, -0.2F, 0.05F, 0.15F, -0.1F, 0.3F};
  std::mt19937 generator(6);
  const auto draw_value = [&generator] { return std::uniform_real_distribution<float>(0.05F, 0.5F)(generator); };
  std::array<EdgeBlock, kBlockCount> edges{};
  std::array<EdgeMeasurementBlock, kBlockCount> measurements{};
  for (int block = 0; block < kBlockCount; ++block) {
    EdgeBlock& edge = edges[block];
    EdgeMeasurementBlock& measurement = measurements[block];
    for (LaneArray* lanes :
         {&edge.x, &edge.y, &edge.nx, &edge.ny, &edge.weight, &edge.subpixel_offset, &edge.offset_per_blur,
          &measurement.offset, &measurement.subpixel_offset, &measurement.slope, &measurement.edge_confidence})
      std::generate(lanes->begin(), lanes->end(), draw_value);
  }
  for (const bool is_subpixel : {false, true}) {
    const int parameter_count = is_subpixel ? kFitParameterCount : kPoseParameterCount;
    NormalEquations expected{};
    for (int point = 0; point < kBlockCount * kLaneCount; ++point) {
      const EdgeBlock& edge = edges[point / kLaneCount];
      const EdgeMeasurementBlock& measurement = measurements[point / kLaneCount];
      const int i = point % kLaneCount;
      const float x = edge.x[i] / kRadius, y = edge.y[i] / kRadius, nx = edge.nx[i], ny = edge.ny[i];
      const ParameterUpdate jacobian{nx, ny, nx * x + ny * y, ny * x - nx * y, 1, edge.offset_per_blur[i]};
      const float offset =
          is_subpixel ? measurement.subpixel_offset[i] - edge.subpixel_offset[i] : measurement.offset[i];
      float residual = offset;
      for (int a = 0; a < parameter_count; ++a) residual -= jacobian[a] * update[a];
      const float base_weight =
          is_subpixel ? square(measurement.slope[i]) : edge.weight[i] * measurement.edge_confidence[i];
      const float weight = base_weight / square(1 + square(residual / kRobustLossScale));
      expected.total_weight += weight;
      expected.absolute_residual_sum += weight * std::abs(residual);
      for (int a = 0; a < parameter_count; ++a) {
        expected.rhs[a] += weight * jacobian[a] * offset;
        for (int b = 0; b < parameter_count; ++b)
          expected.matrix[a * kFitParameterCount + b] += weight * jacobian[a] * jacobian[b];
      }
    }
    for_each_simd_target([&] {
      const NormalEquations actual = build_normal_equations(edges.data(), measurements.data(), kBlockCount, kRadius,
                                                            update, kRobustLossScale, is_subpixel);
      CHECK(actual.total_weight == doctest::Approx(expected.total_weight));
      CHECK(actual.absolute_residual_sum == doctest::Approx(expected.absolute_residual_sum));
      for (int a = 0; a < kFitParameterCount; ++a) CHECK(actual.rhs[a] == doctest::Approx(expected.rhs[a]));
      for (std::size_t i = 0; i < actual.matrix.size(); ++i)
        CHECK(actual.matrix[i] == doctest::Approx(expected.matrix[i]));
    });
  }
}

}  // namespace
}  // namespace foveate::kernels
