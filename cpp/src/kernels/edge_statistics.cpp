#include "kernels/edge_statistics.hpp"

#include <algorithm>
#include <cmath>

#include "util/math.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/edge_statistics.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {
namespace {

constexpr float kStatisticsEpsilon = 1e-9F;
// The intensity difference between the center of a sharp edge and 1 sample away, per unit of strength.
constexpr float kFirstSampleRise = 0.87F;
constexpr float kMaxWeightedStrength = 1.2F;  // a highlight is no more important than a typical edge
constexpr float kMaxUnmatchedInlierWeight = 0.3F;

/// Calls `visitor(block_index, first_lane)` for each vector of points.
template <class Visitor>
HWY_INLINE void for_each_point_vector(int block_count, const Visitor& visitor) {
  for (int block = 0; block < block_count; ++block) {
    for (int i = 0; i < kLaneCount; i += kVectorWidth) visitor(block, i);
  }
}

/// The mean resultant length of the doubled angles of unit normals: 1 if all are parallel, 0 if they are isotropic.
class Parallelism {
 public:
  HWY_INLINE Parallelism() : cosine_sum_(splat(0)), sine_sum_(splat(0)) {}

  HWY_INLINE void add_normals(FloatVec weight, FloatVec nx, FloatVec ny) {
    cosine_sum_ = hn::MulAdd(weight, hn::MulSub(nx, nx, ny * ny), cosine_sum_);
    sine_sum_ = hn::MulAdd(weight, (nx + nx) * ny, sine_sum_);
  }
  HWY_INLINE float get_value(float total_weight) const {
    return std::hypot(sum_lanes(cosine_sum_), sum_lanes(sine_sum_)) / total_weight;
  }

 private:
  FloatVec cosine_sum_, sine_sum_;
};

struct MatchedEdgeSummary {
  float total_weight;
  float foreground_intensity, background_intensity;  // two samples to either side of the matched edges
};

MatchedEdgeSummary measure_matched_edges(const EdgeStatisticsInputs& inputs, Evidence& evidence) {
  const FloatVec zero = splat(0), foreground_sign = splat(inputs.is_foreground_bright ? 1.0F : -1.0F);
  FloatVec weights = zero, matched_weights = zero, visible_weights = zero, weak_weights = zero, matched_segments = zero,
           along_normal = zero, against_normal = zero, offsets = zero, deviations = zero, interior = zero,
           squared_interior = zero;
  Parallelism all_normals, matched_normals;
  for_each_point_vector(inputs.block_count, [&](int block, int i) HWY_ATTR {
    const EdgeBlock& edge = inputs.edges[block];
    const EdgeMeasurementBlock& measured = inputs.measurements[block];
    const FloatVec weight = load(&edge.weight[i]), inlier_weight = load(&measured.inlier_weight[i]);
    const FloatVec matched = weight * inlier_weight, template_strength = hn::Abs(load(&edge.strength[i]));
    const FloatVec expected = hn::MulAdd(template_strength, splat(inputs.gain), splat(kStatisticsEpsilon));
    const FloatVec strength = load(&measured.strength[i]), deviation = (strength - expected) / (strength + expected);
    const FloatVec offset = load(&measured.offset[i]);
    const FloatVec template_interior =
        hn::MulAdd(load(&edge.intensity[i]), foreground_sign, splat(kFirstSampleRise) * template_strength);
    weights += weight;
    matched_weights += matched;
    weak_weights += hn::IfThenElseZero(template_strength < splat(inputs.min_strong_strength), weight);
    matched_segments = hn::MulAdd(inlier_weight, load(&edge.segment_weight[i]), matched_segments);
    along_normal = hn::MulAdd(matched, load(&measured.intensity_along_normal[i]), along_normal);
    against_normal = hn::MulAdd(matched, load(&measured.intensity_against_normal[i]), against_normal);
    const FloatVec visible_matched = hn::IfThenElseZero(
        compute_band_depth(inputs.occluder, load(&edge.x[i]), load(&edge.y[i])) < splat(-1), matched);
    offsets = hn::MulAdd(visible_matched * offset, offset, offsets);
    visible_weights += visible_matched;
    deviations = hn::MulAdd(matched * deviation, deviation, deviations);
    interior = hn::MulAdd(weight, template_interior, interior);
    squared_interior = hn::MulAdd(weight * template_interior, template_interior, squared_interior);
    all_normals.add_normals(weight, load(&edge.nx[i]), load(&edge.ny[i]));
    matched_normals.add_normals(matched, load(&edge.nx[i]), load(&edge.ny[i]));
  });
  const float total_weight = sum_lanes(weights) + kStatisticsEpsilon;
  const float matched_weight = sum_lanes(matched_weights) + kStatisticsEpsilon;
  // The ambiguity falls from 1 to 0 as the matched normals' spread rises between these fractions of the lesson's.
  constexpr float kAmbiguousSpreadRatio = 0.1F, kUnambiguousSpreadRatio = 0.25F;
  const float spread_ratio = (1 - matched_normals.get_value(matched_weight)) /
                             (std::max(1 - all_normals.get_value(total_weight), 0.0F) + kStatisticsEpsilon);
  evidence.aperture_ambiguity = foveate::linear_step(spread_ratio, kUnambiguousSpreadRatio, kAmbiguousSpreadRatio);
  evidence.mean_squared_offset = sum_lanes(offsets) / (sum_lanes(visible_weights) + kStatisticsEpsilon);
  evidence.strength_deviation = std::sqrt(sum_lanes(deviations) / matched_weight);
  evidence.segment_count = sum_lanes(matched_segments);
  evidence.texture = std::sqrt(
      std::max(sum_lanes(squared_interior) / total_weight - square(sum_lanes(interior) / total_weight), 0.0F));
  evidence.weak_edge_fraction = sum_lanes(weak_weights) / total_weight;
  const float along = sum_lanes(along_normal) / matched_weight, against = sum_lanes(against_normal) / matched_weight;
  return {total_weight, inputs.is_foreground_bright ? along : against, inputs.is_foreground_bright ? against : along};
}

void measure_missing_edges(const EdgeStatisticsInputs& inputs, const MatchedEdgeSummary& summary, Evidence& evidence,
                           std::vector<int>& unmatched_indices) {
  const FloatVec zero = splat(0), one = splat(1);
  const FloatVec foreground = splat(summary.foreground_intensity), background = splat(summary.background_intensity);
  const FloatVec inverse_contrast =
      splat(1 / (std::abs(summary.foreground_intensity - summary.background_intensity) + kStatisticsEpsilon));
  const auto compute_difference = [&](FloatVec first, FloatVec second)
                                      HWY_ATTR { return hn::Abs(first - second) * inverse_contrast; };
  FloatVec strength_weights = zero, segments = zero, visible_segments = zero, missing = zero, missing_weak = zero,
           missing_segments = zero, visible_missing_segments = zero, out_of_frame = zero, occluded = zero,
           by_foreground = zero, by_other = zero, by_background = zero;
  for_each_point_vector(inputs.block_count, [&](int block, int i) HWY_ATTR {
    const EdgeBlock& edge = inputs.edges[block];
    const EdgeMeasurementBlock& measured = inputs.measurements[block];
    const FloatVec weight = load(&edge.weight[i]), segment_weight = load(&edge.segment_weight[i]);
    const FloatVec strength = hn::Min(hn::Abs(load(&edge.strength[i])), splat(kMaxWeightedStrength));
    const FloatVec valid =
        load(&measured.in_image[i]) * (inputs.validity == nullptr ? one : load(&inputs.validity[block][i]));
    const FloatVec in_occluder =
        hn::IfThenElseZero(compute_band_depth(inputs.occluder, load(&edge.x[i]), load(&edge.y[i])) >= splat(-1), valid);
    const FloatVec visible = valid - in_occluder;
    const FloatVec unmatched = one - load(&measured.inlier_weight[i]),
                   absent = one - load(&measured.edge_confidence[i]);
    strength_weights = hn::MulAdd(weight * strength, strength, strength_weights);
    missing = hn::MulAdd(weight * strength * strength, absent, missing);
    segments += segment_weight;
    visible_segments = hn::MulAdd(segment_weight, visible, visible_segments);
    missing_segments = hn::MulAdd(segment_weight, unmatched, missing_segments);
    visible_missing_segments = hn::MulAdd(segment_weight * visible, unmatched, visible_missing_segments);
    out_of_frame = hn::MulAdd(weight * unmatched, one - valid, out_of_frame);
    occluded = hn::MulAdd(weight * unmatched, in_occluder, occluded);

    // What the image shows in place of an absent edge. The bounds are fractions of the object's contrast.
    const FloatVec along = load(&measured.intensity_along_normal[i]);
    const FloatVec against = load(&measured.intensity_against_normal[i]), mean = (along + against) * splat(0.5F);
    const FloatVec is_foreground = linear_step(
        hn::Max(compute_difference(along, foreground), compute_difference(against, foreground)), 0.35F, 0.15F);
    const FloatVec is_other =
        linear_step(hn::Min(compute_difference(mean, foreground), compute_difference(mean, background)), 0.1F, 0.25F) *
        linear_step(compute_difference(along, against), 0.15F, 0.05F) * (one - is_foreground);
    const FloatVec is_background = one - is_foreground - is_other;
    const FloatVec unreversed =
        weight * absent *
        linear_step(load(&measured.reversed_strength[i]), kFullReversedStrength * inputs.gain + kStatisticsEpsilon,
                    kMinReversedStrength * inputs.gain);
    by_foreground = hn::MulAdd(unreversed * in_occluder, is_foreground, by_foreground);
    by_other = hn::MulAdd(unreversed * valid, is_other, by_other);
    by_background = hn::MulAdd(unreversed * in_occluder, is_background, by_background);
    const auto is_strong = strength >= splat(inputs.min_strong_strength);
    missing_weak += hn::IfThenZeroElse(is_strong, unreversed * visible * is_background);
    auto bits = hn::BitsFromMask(kFloat, hn::And(is_strong, unmatched * valid > splat(1 - kMaxUnmatchedInlierWeight)));
    for (; bits != 0; bits &= bits - 1) {
      unmatched_indices.push_back(block * kLaneCount + i + static_cast<int>(hwy::Num0BitsBelowLS1Bit_Nonzero64(bits)));
    }
  });
  const auto compute_fraction = [](FloatVec part, float total)
                                    HWY_ATTR { return std::max(sum_lanes(part), 0.0F) / (total + kStatisticsEpsilon); };
  evidence.missing = compute_fraction(missing, sum_lanes(strength_weights));
  evidence.missing_weak = compute_fraction(missing_weak, summary.total_weight);
  evidence.missing_segments = compute_fraction(missing_segments, sum_lanes(segments));
  evidence.visible_missing_segments = compute_fraction(visible_missing_segments, sum_lanes(visible_segments));
  evidence.out_of_frame = compute_fraction(out_of_frame, summary.total_weight);
  evidence.occluded = compute_fraction(occluded, summary.total_weight);
  evidence.occluded_by_foreground = compute_fraction(by_foreground, summary.total_weight);
  evidence.occluded_by_other = compute_fraction(by_other, summary.total_weight);
  evidence.occluded_by_background = compute_fraction(by_background, summary.total_weight);
}

}  // namespace

void accumulate_edge_statistics(const EdgeStatisticsInputs& inputs, Evidence& evidence,
                                std::vector<int>& unmatched_indices) {
  measure_missing_edges(inputs, measure_matched_edges(inputs, evidence), evidence, unmatched_indices);
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(accumulate_edge_statistics);

void accumulate_edge_statistics(const EdgeStatisticsInputs& inputs, Evidence& evidence,
                                std::vector<int>& unmatched_indices) {
  HWY_DYNAMIC_DISPATCH(accumulate_edge_statistics)(inputs, evidence, unmatched_indices);
}

}  // namespace foveate::kernels
#endif
