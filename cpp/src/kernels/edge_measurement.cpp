#include "kernels/edge_measurement.hpp"

#include <cmath>

#include "util/math.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/edge_measurement.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foveate::kernels::HWY_NAMESPACE {
namespace {

constexpr float kMeasurementEpsilon = 1e-20F;
constexpr float kFarPeakFactor = 0.6F;     // weights a peak more than 1 sample away when choosing among peaks
constexpr float kSlopeCorrection = 1.2F;   // a central difference over 2 samples underestimates the slope
constexpr float kSlopePerStrength = 1.6F;  // of a sharp edge
constexpr float kEdgeVariance = 0.8F;      // of the gradient profile of a sharp edge, in squared samples
// An edge of kHalfUncertaintySnr times the noise has an uncertainty of 0.5. Between the two uncertainties below, the
// expected slope replaces the measured slope.
constexpr float kHalfUncertaintySnr = 6.5F;
constexpr float kLowUncertainty = 0.2F;
constexpr float kHighUncertainty = 0.6F;
// edge_confidence rises from 0 to 1 between these cosines, and between these fractions of the expected strength.
constexpr float kZeroConfidenceAlignment = 0.75F;
constexpr float kFullConfidenceAlignment = 0.9F;
constexpr float kZeroConfidenceStrength = 0.15F;
constexpr float kFullConfidenceStrength = 0.3F;
constexpr float kMinDenoisingNoiseToGain = 0.06F;  // below this ratio, denoise_side_intensities is not worth its cost
constexpr float kSideSumStddevPerNoise = 1.5F;     // standard deviation of the sum of two samples, per unit of `noise`
constexpr float kMaxSideCorrectionStddevs = 3;

/// Returns the normals in image coordinates, each with the length of one template sample.
HWY_INLINE PointVec transform_normals(const AffineTransform& transform, FloatVec nx, FloatVec ny) {
  return transform_points({transform.xx, transform.xy, 0, transform.yx, transform.yy, 0}, nx, ny);
}

HWY_INLINE hn::Mask<FloatTag> is_polarity_free(const ProjectedTemplate& projection, FloatVec template_strength) {
  return template_strength * splat(std::abs(projection.polarity)) <= splat(0);
}

/// Returns the bias of bilinear interpolation at the center of an edge. Along an edge parallel to the pixel grid, the
/// bias is the same at every point and would displace the edge by a few hundredths of a pixel.
HWY_INLINE FloatVec compute_interpolation_bias(const AffineTransform& transform, const PointVec& position,
                                               const PointVec& normal, const BilinearSample& sample) {
  const auto compute_axis_bias = [](FloatVec coordinate, FloatVec direction, FloatVec slope) HWY_ATTR {
    const FloatVec f = coordinate - hn::Floor(coordinate);
    return f * (splat(1) - f) * (f + f - splat(1)) * direction * direction * slope;
  };
  return (compute_axis_bias(position.x, normal.x, sample.dx) + compute_axis_bias(position.y, normal.y, sample.dy)) *
         splat(1 / (6 * kEdgeVariance * square(transform.xx * transform.xx + transform.yx * transform.yx)));
}

/// Measures the intensity profiles of one vector of points, starting at lane `i`. Leaves edge_confidence and
/// inlier_weight unset, and subpixel_offset not yet divided by the slope.
HWY_INLINE void measure_profiles(const ProjectedTemplate& projection, const BilinearSampler& sampler,
                                 const EdgeBlock& edges, int i, EdgeMeasurementBlock& output) {
  const PointVec position = transform_points(projection.transform, load(&edges.x[i]), load(&edges.y[i]));
  const PointVec normal = transform_normals(projection.transform, load(&edges.nx[i]), load(&edges.ny[i]));
  FloatVec profile[2 * kProfileRadius + 1];
  FloatVec tangential[2 * kProfileRadius + 1];  // the derivative along the edge
  FloatVec interpolation_bias = splat(0);
  for (int k = 0; k <= 2 * kProfileRadius; ++k) {
    const FloatVec distance = splat(static_cast<float>(k - kProfileRadius));
    const BilinearSample sample =
        sampler(hn::MulAdd(normal.x, distance, position.x), hn::MulAdd(normal.y, distance, position.y));
    profile[k] = sample.value;
    tangential[k] = hn::MulSub(sample.dy, normal.x, sample.dx * normal.y);
    if (k == kProfileRadius)
      interpolation_bias = compute_interpolation_bias(projection.transform, position, normal, sample);
  }
  const auto any_polarity = is_polarity_free(projection, load(&edges.strength[i]));
  FloatVec gradient[2 * kProfileRadius];  // along the normal; positive for the expected polarity
  for (int k = 0; k < 2 * kProfileRadius; ++k) {
    const FloatVec difference = profile[k + 1] - profile[k];
    gradient[k] = hn::IfThenElse(any_polarity, hn::Abs(difference), difference * splat(projection.polarity));
  }
  FloatVec best_weighted = splat(0), peak = splat(0), previous = splat(0), next = splat(0), peak_offset = splat(0),
           peak_tangential = splat(0);
  for (int k = 1; k + 1 < 2 * kProfileRadius; ++k) {
    const float offset = static_cast<float>(k - kProfileRadius) + 0.5F;
    const FloatVec weighted = gradient[k] * splat(std::abs(offset) > 1 ? kFarPeakFactor : 1);
    const auto is_better = hn::And(weighted > best_weighted, gradient[k] >= hn::Max(gradient[k - 1], gradient[k + 1]));
    best_weighted = hn::IfThenElse(is_better, weighted, best_weighted);
    peak = hn::IfThenElse(is_better, gradient[k], peak);
    previous = hn::IfThenElse(is_better, gradient[k - 1], previous);
    next = hn::IfThenElse(is_better, gradient[k + 1], next);
    peak_offset = hn::IfThenElse(is_better, splat(offset), peak_offset);
    peak_tangential = hn::IfThenElse(is_better, (tangential[k] + tangential[k + 1]) * splat(0.5F), peak_tangential);
  }
  const FloatVec vertex_offset =
      splat(0.5F) * (next - previous) / hn::Max(peak + peak - previous - next, splat(kMeasurementEpsilon));
  const FloatVec in_image = hn::IfThenElseZero(sampler.contains(position.x, position.y), splat(1));
  store(peak_offset + vertex_offset, &output.offset[i]);
  store(hn::MulAdd(splat(0.25F) * vertex_offset, next - previous, peak) * in_image, &output.strength[i]);
  store(
      peak / hn::Sqrt(hn::MulAdd(peak, peak, hn::MulAdd(peak_tangential, peak_tangential, splat(kMeasurementEpsilon)))),
      &output.alignment[i]);
  store(in_image, &output.in_image[i]);
  const FloatVec reversed_gradient = hn::Neg(hn::Min(gradient[kProfileRadius - 1], gradient[kProfileRadius]));
  const auto is_reversed =
      hn::And(reversed_gradient > hn::Neg(hn::Min(gradient[kProfileRadius - 2], gradient[kProfileRadius + 1])),
              reversed_gradient > splat(2) * hn::Abs(tangential[kProfileRadius]));
  store(hn::IfThenElseZero(is_reversed, reversed_gradient * in_image), &output.reversed_strength[i]);
  store(profile[kProfileRadius - 2], &output.intensity_against_normal[i]);
  store(profile[kProfileRadius - 1], &output.near_intensity_against_normal[i]);
  store(profile[kProfileRadius], &output.center_intensity[i]);
  store(profile[kProfileRadius + 1], &output.near_intensity_along_normal[i]);
  store(profile[kProfileRadius + 2], &output.intensity_along_normal[i]);

  // The subpixel edge position is the zero crossing of this second difference.
  const auto compute_curvature = [&profile](int k)
                                     HWY_ATTR { return profile[k - 2] + profile[k + 2] - profile[k] - profile[k]; };
  const FloatVec slope =
      (compute_curvature(kProfileRadius - 1) - compute_curvature(kProfileRadius + 1)) * splat(kSlopeCorrection / 2);
  const FloatVec sign = hn::IfThenElse(any_polarity, hn::CopySignToAbs(splat(1), slope), splat(projection.polarity));
  store(hn::MulAdd(interpolation_bias, splat(2), compute_curvature(kProfileRadius)) * sign, &output.subpixel_offset[i]);
  store(slope * sign, &output.slope[i]);
}

/// A third of the noise variance of subpixel_offset comes from the intensities on the two sides of the edge. This
/// shrinks their sum toward its mean over the template, to the degree that `noise` explains its variance.
HWY_INLINE void denoise_side_intensities(const ProjectedTemplate& projection, float noise,
                                         EdgeMeasurementBlock* output) {
  // Subtracting a value near the mean avoids cancellation in the variance.
  const FloatVec reference = splat(output[0].intensity_along_normal[0] + output[0].intensity_against_normal[0]);
  const auto load_side_sum = [&](int block, int i) HWY_ATTR {
    return load(&output[block].intensity_along_normal[i]) + load(&output[block].intensity_against_normal[i]) -
           reference;
  };
  FloatVec total_weight = splat(kMeasurementEpsilon), weighted_sum = splat(0), squared_sum = splat(0);
  for (int block = 0; block < projection.block_count; ++block) {
    for (int i = 0; i < kLaneCount; i += kVectorWidth) {
      const FloatVec weight = load(&projection.edges[block].weight[i]) * load(&output[block].edge_confidence[i]);
      total_weight += weight;
      weighted_sum = hn::MulAdd(weight, load_side_sum(block, i), weighted_sum);
      squared_sum = hn::MulAdd(weight, load_side_sum(block, i) * load_side_sum(block, i), squared_sum);
    }
  }
  const float mean = sum_lanes(weighted_sum) / sum_lanes(total_weight);
  const float noise_stddev = kSideSumStddevPerNoise * noise;
  const float noise_fraction =
      square(noise_stddev) /
      std::max(sum_lanes(squared_sum) / sum_lanes(total_weight) - square(mean), square(noise_stddev));
  const FloatVec max_deviation = splat(kMaxSideCorrectionStddevs * noise_stddev);
  for (int block = 0; block < projection.block_count; ++block) {
    for (int i = 0; i < kLaneCount; i += kVectorWidth) {
      const FloatVec deviation =
          hn::Min(hn::Max(load_side_sum(block, i) - splat(mean), hn::Neg(max_deviation)), max_deviation);
      const FloatVec correction =
          hn::IfThenZeroElse(is_polarity_free(projection, load(&projection.edges[block].strength[i])), deviation);
      store(hn::NegMulAdd(correction, splat(projection.polarity * noise_fraction),
                          load(&output[block].subpixel_offset[i])),
            &output[block].subpixel_offset[i]);
    }
  }
}

}  // namespace

float compute_gradient_similarity(const ProjectedTemplate& projection, float half_weight_gradient) {
  const BilinearSampler sampler(projection.image);
  const float inverse_scale = 1 / std::sqrt(projection.transform.xx * projection.transform.xx +
                                            projection.transform.yx * projection.transform.yx);
  FloatVec similarity_sum = splat(0);
  FloatVec total_weight = splat(kMeasurementEpsilon);
  for (int block = 0; block < projection.block_count; ++block) {
    const EdgeBlock& edges = projection.edges[block];
    for (int i = 0; i < kLaneCount; i += kVectorWidth) {
      const PointVec position = transform_points(projection.transform, load(&edges.x[i]), load(&edges.y[i]));
      const PointVec normal = transform_normals(projection.transform, load(&edges.nx[i]), load(&edges.ny[i]));
      const BilinearSample sample = sampler(position.x, position.y);
      const FloatVec along_normal = hn::MulAdd(sample.dx, normal.x, sample.dy * normal.y) * splat(inverse_scale);
      const FloatVec energy = hn::MulAdd(sample.dx, sample.dx, sample.dy * sample.dy);
      // `energy` times cos(2 * angle) for a free polarity, and otherwise times the signed square of cos(angle).
      const FloatVec response = hn::IfThenElse(is_polarity_free(projection, load(&edges.strength[i])),
                                               hn::MulSub(along_normal + along_normal, along_normal, energy),
                                               along_normal * hn::Abs(along_normal) * splat(projection.polarity));
      const FloatVec weight = load(&edges.weight[i]);
      similarity_sum += hn::IfThenElseZero(
          sampler.contains(position.x, position.y),
          weight * response / (energy + splat(half_weight_gradient * half_weight_gradient + kMeasurementEpsilon)));
      total_weight += weight;
    }
  }
  return sum_lanes(similarity_sum) / sum_lanes(total_weight);
}

MeasurementSummary measure_edges(const ProjectedTemplate& projection, float noise, float tolerance,
                                 EdgeMeasurementBlock* output) {
  const BilinearSampler sampler(projection.image);
  // Group 0 has the edges of fixed polarity. Group 1, the edges against an unknown background, has a separate gain.
  FloatVec measured_sums[2] = {splat(0), splat(0)};
  FloatVec template_sums[2] = {splat(kMeasurementEpsilon), splat(kMeasurementEpsilon)};
  for (int block = 0; block < projection.block_count; ++block) {
    const EdgeBlock& edges = projection.edges[block];
    EdgeMeasurementBlock& measurement = output[block];
    for (int i = 0; i < kLaneCount; i += kVectorWidth) {
      measure_profiles(projection, sampler, edges, i, measurement);
      const FloatVec strength = load(&measurement.strength[i]);
      const FloatVec confidence =
          linear_step(load(&measurement.alignment[i]), kZeroConfidenceAlignment, kFullConfidenceAlignment) *
          linear_step(strength, noise, 2 * noise + kMeasurementEpsilon);
      store(confidence, &measurement.edge_confidence[i]);
      const FloatVec offset = load(&measurement.offset[i]);
      const FloatVec weight = load(&edges.weight[i]) * confidence / hn::MulAdd(offset, offset, splat(1));
      const FloatVec template_strength = load(&edges.strength[i]);
      for (int group = 0; group < 2; ++group) {
        const FloatVec group_weight =
            hn::IfThenElseZero(group == 0 ? template_strength > splat(0) : template_strength < splat(0), weight);
        measured_sums[group] = hn::MulAdd(group_weight, strength, measured_sums[group]);
        template_sums[group] = hn::MulAdd(group_weight, hn::Abs(template_strength), template_sums[group]);
      }
    }
  }
  const FloatVec gains[2] = {splat(sum_lanes(measured_sums[0]) / sum_lanes(template_sums[0])),
                             splat(-sum_lanes(measured_sums[1]) / sum_lanes(template_sums[1]))};
  if (noise > kMinDenoisingNoiseToGain * sum_lanes(measured_sums[0]) / sum_lanes(template_sums[0]))
    denoise_side_intensities(projection, noise, output);
  FloatVec inlier_sum = splat(0);
  FloatVec total_weight = splat(kMeasurementEpsilon);
  for (int block = 0; block < projection.block_count; ++block) {
    EdgeMeasurementBlock& measurement = output[block];
    for (int i = 0; i < kLaneCount; i += kVectorWidth) {
      const FloatVec template_strength = load(&projection.edges[block].strength[i]);
      const FloatVec expected_strength =
          hn::MulAdd(template_strength, hn::IfThenElse(template_strength > splat(0), gains[0], gains[1]),
                     splat(kMeasurementEpsilon));
      const FloatVec confidence =
          load(&measurement.edge_confidence[i]) * linear_step(load(&measurement.strength[i]) / expected_strength,
                                                              kZeroConfidenceStrength, kFullConfidenceStrength);
      store(confidence, &measurement.edge_confidence[i]);
      // At a low signal-to-noise ratio, the slope predicted from the template is more accurate than the measured one,
      // and it lets a point without a distinct peak contribute to the fit.
      const FloatVec uncertainty = splat(square(kHalfUncertaintySnr * noise)) /
                                   hn::MulAdd(expected_strength, expected_strength,
                                              splat(square(kHalfUncertaintySnr * noise) + kMeasurementEpsilon));
      const FloatVec measured_slope =
          hn::IfThenElseZero(confidence > splat(0), hn::Max(load(&measurement.slope[i]), splat(0)));
      const FloatVec slope =
          hn::MulAdd(linear_step(uncertainty, kLowUncertainty, kHighUncertainty),
                     hn::MulSub(expected_strength, splat(kSlopePerStrength), measured_slope), measured_slope) *
          load(&measurement.in_image[i]);
      store(hn::IfThenElse(slope > splat(kMeasurementEpsilon), load(&measurement.subpixel_offset[i]) / slope,
                           splat(kProfileRadius)),
            &measurement.subpixel_offset[i]);
      store(slope, &measurement.slope[i]);
      const FloatVec weight = load(&projection.edges[block].weight[i]);
      const FloatVec inlier_weight =
          confidence * linear_step(hn::Abs(load(&measurement.offset[i])), 1.5F * tolerance, 0.5F * tolerance);
      store(inlier_weight, &measurement.inlier_weight[i]);
      inlier_sum = hn::MulAdd(weight, inlier_weight, inlier_sum);
      total_weight += weight;
    }
  }
  return {sum_lanes(measured_sums[0] + measured_sums[1]) / sum_lanes(template_sums[0] + template_sums[1]),
          sum_lanes(inlier_sum) / sum_lanes(total_weight)};
}

}  // namespace foveate::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foveate::kernels {

HWY_EXPORT(compute_gradient_similarity);
HWY_EXPORT(measure_edges);

float compute_gradient_similarity(const ProjectedTemplate& projection, float half_weight_gradient) {
  return HWY_DYNAMIC_DISPATCH(compute_gradient_similarity)(projection, half_weight_gradient);
}
MeasurementSummary measure_edges(const ProjectedTemplate& projection, float noise, float tolerance,
                                 EdgeMeasurementBlock* output) {
  return HWY_DYNAMIC_DISPATCH(measure_edges)(projection, noise, tolerance, output);
}

}  // namespace foveate::kernels
#endif
