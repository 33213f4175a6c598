#include "kernels/edge_measurement.hpp"

#include <array>
#include <cmath>

#include "geometry/similarity.hpp"
#include "support/array_fixtures.hpp"
#include "support/simd_targets.hpp"

namespace foveate::kernels {
namespace {

constexpr float kCircleRadius = 20;
constexpr Point kDiskCenter{31.3, 32.6};
constexpr int kCircleBlockCount = 2;
using CircleMeasurements = std::array<EdgeMeasurementBlock, kCircleBlockCount>;

/// Returns the template of a bright disk: a circle about the origin with inward normals.
std::array<EdgeBlock, kCircleBlockCount> make_circle_template() {
  std::array<EdgeBlock, kCircleBlockCount> edges{};
  for (int i = 0; i < kCircleBlockCount * kLaneCount; ++i) {
    EdgeBlock& block = edges[i / kLaneCount];
    const int lane = i % kLaneCount;
    const double angle = 2 * kPi * (i + 0.3) / (kCircleBlockCount * kLaneCount);
    block.nx[lane] = static_cast<float>(-std::cos(angle));
    block.ny[lane] = static_cast<float>(-std::sin(angle));
    block.x[lane] = -kCircleRadius * block.nx[lane];
    block.y[lane] = -kCircleRadius * block.ny[lane];
    block.strength[lane] = block.weight[lane] = 1;
  }
  return edges;
}

/// Measures the circle template, placed at `template_center`, on a disk with a contrast of 100 and a blur sigma of 1.
MeasurementSummary measure_disk(double disk_radius, float polarity, CircleMeasurements& measurements,
                                Point template_center = kDiskCenter) {
  const FloatImage image = fixtures::generate_image(64, 64, [disk_radius](double x, double y) {
    return 30 + 50 * std::erfc((length(Point{x, y} - kDiskCenter) - disk_radius) / kSqrt2);
  });
  const auto edges = make_circle_template();
  const AffineTransform transform = Similarity::from_scale(1, template_center).to_kernel_transform();
  return measure_edges({edges.data(), kCircleBlockCount, image, transform, polarity}, 1, 0.8F, measurements.data());
}

TEST_CASE("compute_gradient_similarity is the weighted mean signed square of the gradient-normal cosine") {
  constexpr Point kGradient{3, -4};
  const FloatImage image = fixtures::generate_image(64, 64, [&](double x, double y) { return dot(kGradient, {x, y}); });
  auto edges = make_circle_template();
  for (int lane = 0; lane < kLaneCount; ++lane) edges[1].weight[lane] = 0.1F * static_cast<float>(lane);
  const Similarity pose = Similarity::from_scale(1, {15, 30}) * Similarity::from_rotation(25, 1.2);
  for (const float polarity : {1.0F, -1.0F, 0.0F}) {
    double similarity_sum = 0, total_weight = 0;
    for (const EdgeBlock& block : edges) {
      for (int i = 0; i < kLaneCount; ++i) {
        const double cosine =
            dot(pose.transform_vector({block.nx[i], block.ny[i]}), kGradient) / (5 * pose.get_scale());
        const double response = polarity == 0 ? 2 * square(cosine) - 1 : polarity * cosine * std::abs(cosine);
        // Halved because the gradient magnitude equals half_weight_gradient. Points outside the image contribute 0.
        if (pose({block.x[i], block.y[i]}).x >= 0) similarity_sum += block.weight[i] * response / 2;
        total_weight += block.weight[i];
      }
    }
    for_each_simd_target([&] {
      const ProjectedTemplate projection{edges.data(), kCircleBlockCount, image, pose.to_kernel_transform(), polarity};
      CHECK(compute_gradient_similarity(projection, 5) == doctest::Approx(similarity_sum / total_weight).epsilon(1e-4));
    });
  }
}

TEST_CASE("measure_edges measures the offset and the gain of an edge within the tolerance") {
  for_each_simd_target([] {
    CircleMeasurements measurements{};
    for (const float expected_offset : {-0.3F, 0.0F, 0.2F}) {
      const MeasurementSummary summary = measure_disk(kCircleRadius - expected_offset, 1, measurements);
      CHECK(summary.coverage > 0.99);
      // A step of 100, blurred by a variance of 1 in the image, 1/6 in interpolation and 1/12 in differencing.
      CHECK(summary.gain == doctest::Approx(100 / std::sqrt(2 * kPi * 1.25)).epsilon(0.05));
      for (const EdgeMeasurementBlock& block : measurements) {
        for (int i = 0; i < kLaneCount; ++i) {
          CHECK(std::abs(block.offset[i] - expected_offset) < 0.12);
          CHECK(std::abs(block.subpixel_offset[i] - expected_offset) < 0.07);
          CHECK(block.intensity_along_normal[i] - block.intensity_against_normal[i] > 90);
        }
      }
    }
  });
}

TEST_CASE("measure_edges gives an edge beyond the tolerance full confidence and no coverage") {
  for_each_simd_target([] {
    CircleMeasurements measurements{};
    CHECK(measure_disk(kCircleRadius - 1.5, 1, measurements).coverage < 0.01);
    CHECK(measurements[1].edge_confidence[3] > 0.99);
    CHECK(measurements[1].offset[3] == doctest::Approx(1.5).epsilon(0.05));
  });
}

TEST_CASE("measure_edges rejects the opposite polarity unless polarity is 0") {
  for_each_simd_target([] {
    CircleMeasurements measurements{};
    CHECK(measure_disk(kCircleRadius, -1, measurements).coverage < 0.01);
    CHECK(measurements[0].reversed_strength[0] > 25);
    CHECK(measure_disk(kCircleRadius, 0, measurements).coverage > 0.99);
  });
}

TEST_CASE("measure_edges gives no coverage to points outside the image") {
  for_each_simd_target([] {
    CircleMeasurements measurements{};
    CHECK(measure_disk(kCircleRadius, 1, measurements, {500, -500}).coverage == 0);
    CHECK(measurements[0].in_image[0] == 0);
  });
}

}  // namespace
}  // namespace foveate::kernels
