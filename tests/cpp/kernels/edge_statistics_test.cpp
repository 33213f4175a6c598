#include "kernels/edge_statistics.hpp"

#include <array>
#include <vector>

#include "support/simd_targets.hpp"

namespace foveate::kernels {
namespace {

constexpr float kMeasuredGain = 20;
constexpr float kBackgroundIntensity = 1000;

/// Block 0 is a matched vertical edge beside a nonuniform foreground. Block 1 is a missing horizontal edge, whose first
/// half lies on the background and whose second half lies in the foreground.
struct HalfMatchedTemplate {
  std::array<EdgeBlock, 2> edges{};
  std::array<EdgeMeasurementBlock, 2> measurements{};
  float polarity;  // 1 for a bright foreground, -1 for a dark one

  explicit HalfMatchedTemplate(float foreground_polarity) : polarity(foreground_polarity) {
    for (int i = 0; i < kLaneCount; ++i) {
      const float variation = i % 2 == 0 ? 0.5F : -0.5F;
      edges[0].nx[i] = edges[1].ny[i] = 1;
      edges[0].intensity[i] = polarity * variation;
      edges[0].strength[i] = edges[1].strength[i] = edges[0].weight[i] = edges[1].weight[i] = 1;
      edges[0].segment_weight[i] = 0.25F;
      edges[1].segment_weight[i] = 0.5F;
      edges[1].x[i] = 7;
      measurements[0].edge_confidence[i] = measurements[0].inlier_weight[i] = 1;
      measurements[0].offset[i] = variation;
      measurements[0].strength[i] = i < 4 ? kMeasuredGain / 3 : kMeasuredGain;
      set_profile(measurements[0], i, 0, 60 + kMeasuredGain * variation);
      set_profile(measurements[1], i, i < 8 ? 0 : 60, i < 8 ? 0 : 60);
    }
  }

  /// `outer` and `inner` are the contrasts to the background on the two sides of the edge.
  void set_profile(EdgeMeasurementBlock& block, int lane, float outer, float inner) const {
    const bool is_bright = polarity > 0;
    (is_bright ? block.intensity_against_normal : block.intensity_along_normal)[lane] =
        kBackgroundIntensity + polarity * outer;
    (is_bright ? block.intensity_along_normal : block.intensity_against_normal)[lane] =
        kBackgroundIntensity + polarity * inner;
    block.center_intensity[lane] = kBackgroundIntensity + polarity * (inner + outer) / 2;
    block.in_image[lane] = 1;
  }

  Evidence compute_evidence(const OccluderBand& occluder, std::vector<int>& unmatched_indices,
                            const LaneArray* validity = nullptr) const {
    Evidence evidence;
    accumulate_edge_statistics(
        {edges.data(), measurements.data(), validity, 2, kMeasuredGain, 0.6F, polarity > 0, occluder}, evidence,
        unmatched_indices);
    return evidence;
  }
};

constexpr OccluderBand kNoOccluder{1, 0, 1e6F, 1e6F};
constexpr OccluderBand kOccluderOfMissingEdge{1, 0, 4, 1e6F};

doctest::Approx approximate(double expected) { return doctest::Approx(expected).epsilon(1e-4); }

TEST_CASE("accumulate_edge_statistics returns the known evidence of a half-matched template of either polarity") {
  for_each_simd_target([] {
    for (const float polarity : {1.0F, -1.0F}) {
      std::vector<int> unmatched_indices;
      const Evidence evidence = HalfMatchedTemplate(polarity).compute_evidence(kNoOccluder, unmatched_indices);
      CHECK(evidence.missing == approximate(0.5));
      CHECK(evidence.missing_segments == approximate(8.0 / 12));
      CHECK(evidence.visible_missing_segments == approximate(8.0 / 12));
      CHECK(evidence.occluded == approximate(0));
      CHECK(evidence.segment_count == approximate(4));
      CHECK(evidence.aperture_ambiguity == approximate(1));
      CHECK(evidence.mean_squared_offset == approximate(0.25));
      CHECK(evidence.strength_deviation == approximate(0.25));
      CHECK(evidence.weak_edge_fraction == approximate(0));
      REQUIRE(unmatched_indices.size() == kLaneCount);
      CHECK(unmatched_indices.front() == kLaneCount);
    }
  });
}

TEST_CASE("accumulate_edge_statistics classifies the edges in the occluder by the intensity around them") {
  for_each_simd_target([] {
    std::vector<int> unmatched_indices;
    const Evidence evidence = HalfMatchedTemplate(1).compute_evidence(kOccluderOfMissingEdge, unmatched_indices);
    CHECK(evidence.occluded == approximate(0.5));
    CHECK(evidence.occluded_by_foreground == approximate(0.25));
    CHECK(evidence.occluded_by_background == approximate(0.25));
    CHECK(evidence.visible_missing_segments == approximate(0));
  });
}

TEST_CASE("accumulate_edge_statistics counts edges on invalid pixels as out of frame") {
  for_each_simd_target([] {
    std::array<LaneArray, 2> validity{};
    validity[0].fill(1);
    std::vector<int> unmatched_indices;
    const Evidence evidence = HalfMatchedTemplate(1).compute_evidence(kNoOccluder, unmatched_indices, validity.data());
    CHECK(evidence.out_of_frame == approximate(0.5));
    CHECK(unmatched_indices.empty());
  });
}

}  // namespace
}  // namespace foveate::kernels
