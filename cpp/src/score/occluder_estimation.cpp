#include "score/occluder_estimation.hpp"

#include <algorithm>
#include <array>

#include "kernels/edge_statistics.hpp"

namespace foveate {
namespace {

/// Returns how clearly the image has an edge of the opposite polarity at template point `index`, from 0 to 1. Such a
/// point is unmatched, but it is not occluded.
float compute_reversed_weight(const EdgeMeasurements& measurements, int index) {
  return linear_step(measurements.blocks[index / kLaneCount].reversed_strength[index % kLaneCount],
                     kernels::kMinReversedStrength * measurements.summary.gain,
                     kernels::kFullReversedStrength * measurements.summary.gain + Pyramid::kIntensityEpsilon);
}

constexpr int kOccluderDirectionCount = 16;  // of the band's normal, over 180 degrees
constexpr int kOccluderBinCount = 40;        // of the offset along that normal, over 2.2 object radii

/// A Hough accumulator, indexed by offset bin and direction. Missing edges vote positively, matched edges negatively.
using OccluderVotes = std::array<std::array<float, kOccluderDirectionCount>, kOccluderBinCount>;

/// Returns the direction whose votes have the maximum subarray sum. A subarray that includes neither the first nor the
/// last bin pays `two_sided_cost`.
int find_best_occluder_direction(const OccluderVotes& votes, float two_sided_cost) {
  std::array<float, kOccluderDirectionCount> prefix_sum{}, min_prefix_sum{}, max_sum{};
  for (const auto& bin_votes : votes) {
    for (int d = 0; d < kOccluderDirectionCount; ++d) {
      prefix_sum[d] += bin_votes[d];
      max_sum[d] = std::max(max_sum[d], std::max(prefix_sum[d], prefix_sum[d] - min_prefix_sum[d] - two_sided_cost));
      min_prefix_sum[d] = std::min(min_prefix_sum[d], prefix_sum[d]);
    }
  }
  for (int d = 0; d < kOccluderDirectionCount; ++d)
    max_sum[d] = std::max(max_sum[d], prefix_sum[d] - min_prefix_sum[d]);
  return static_cast<int>(std::max_element(max_sum.begin(), max_sum.end()) - max_sum.begin());
}

}  // namespace

Occluder estimate_occluder(const EdgeMeasurements& measurements, float radius, const ScoreParameters& parameters) {
  static const auto normals = [] {
    std::array<std::array<float, kOccluderDirectionCount>, 2> components{};
    for (int d = 0; d < kOccluderDirectionCount; ++d) {
      components[0][d] = static_cast<float>(std::cos(kPi * d / kOccluderDirectionCount));
      components[1][d] = static_cast<float>(std::sin(kPi * d / kOccluderDirectionCount));
    }
    return components;
  }();
  const EdgeTemplate& edge_template = *measurements.edge_template;
  const float bin_width = 2.2F * radius / kOccluderBinCount;
  OccluderVotes votes{};
  float total_weight = 0;
  for (int i = 0; i < edge_template.point_count; ++i) {
    const float inlier_weight = measurements.get_inlier_weight(i);
    const float vote = edge_template.get_weight(i) * measurements.blocks[i / kLaneCount].in_image[i % kLaneCount] *
                       ((1 - inlier_weight) * (1 - compute_reversed_weight(measurements, i)) -
                        parameters.occluder_matched_edge_penalty * inlier_weight);
    const Point position = (1 / bin_width) * edge_template.get_position(i);
    // Moves a distant point toward the origin, so that every bin index is in range.
    const double clamp_factor = std::min(1.0, (kOccluderBinCount - 1) / 2.0 / (length(position) + 1e-9));
    const auto x = static_cast<float>(clamp_factor * position.x), y = static_cast<float>(clamp_factor * position.y);
    std::array<int, kOccluderDirectionCount> bin_indices;
    for (int d = 0; d < kOccluderDirectionCount; ++d)
      bin_indices[d] = static_cast<int>(x * normals[0][d] + y * normals[1][d] + kOccluderBinCount / 2.0F);
    for (int d = 0; d < kOccluderDirectionCount; ++d) votes[bin_indices[d]][d] += vote;
    total_weight += edge_template.get_weight(i);
  }

  Occluder best_occluder;
  float max_sum = 0;
  const auto to_offset = [bin_width](int bin) { return (bin - kOccluderBinCount / 2.0) * bin_width; };
  const int direction = find_best_occluder_direction(votes, parameters.occluder_two_sided_cost * total_weight);
  const auto update_best_occluder = [&](float vote_sum, double min_offset, double max_offset, bool is_two_sided) {
    if (vote_sum <= max_sum) return;
    max_sum = vote_sum;
    best_occluder = {{normals[0][direction], normals[1][direction]}, min_offset, max_offset, is_two_sided};
  };
  float prefix_sum = 0;
  float min_prefix_sum = 0;
  int first_bin = 0;
  for (int bin = 0; bin < kOccluderBinCount; ++bin) {
    prefix_sum += votes[bin][direction];
    update_best_occluder(prefix_sum, -HUGE_VAL, to_offset(bin + 1), false);
    update_best_occluder(prefix_sum - min_prefix_sum - parameters.occluder_two_sided_cost * total_weight,
                         to_offset(first_bin), to_offset(bin + 1), true);
    if (prefix_sum <= min_prefix_sum) {
      min_prefix_sum = prefix_sum;
      first_bin = bin + 1;
    }
  }
  update_best_occluder(prefix_sum - min_prefix_sum, to_offset(first_bin), HUGE_VAL, false);
  return best_occluder;
}

}  // namespace foveate
