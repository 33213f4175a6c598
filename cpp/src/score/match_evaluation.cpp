#include "score/match_evaluation.hpp"

#include <algorithm>
#include <vector>

#include "kernels/edge_statistics.hpp"
#include "score/occluder_estimation.hpp"
#include "score/score_function.hpp"
#include "score/surface_evidence.hpp"

namespace foveate {
namespace {

/// Returns the image's valid mask at each point of the template; nothing if every pixel is valid.
std::vector<kernels::LaneArray> sample_validity(const Pyramid& pyramid, const EdgeTemplate& edge_template,
                                                const Similarity& pose) {
  const ConstImageSpan valid_mask = pyramid.get_valid_mask();
  std::vector<kernels::LaneArray> validity(valid_mask.data == nullptr ? 0 : edge_template.blocks.size());
  const auto transform = (pose * Similarity::from_scale(edge_template.sample_spacing)).to_kernel_transform();
  for (std::size_t i = 0; i < validity.size(); ++i) {
    const kernels::EdgeBlock& block = edge_template.blocks[i];
    kernels::sample_points(valid_mask, transform, block.x.data(), block.y.data(), kLaneCount, validity[i].data());
  }
  return validity;
}

void measure_edge_evidence(const SimilarityRefiner& refiner, const PoseState& state,
                           const EdgeMeasurements& measurements, const Occluder& occluder,
                           MatchEvaluation& evaluation) {
  const EdgeTemplate& edge_template = *measurements.edge_template;
  const SurfaceMap& surface_map = refiner.get_shape().surface_map;
  const std::vector<kernels::LaneArray> validity = sample_validity(refiner.get_pyramid(), edge_template, state.pose);
  std::vector<int> unmatched_indices;
  Evidence& evidence = evaluation.evidence;
  kernels::accumulate_edge_statistics(
      {edge_template.blocks.data(), measurements.blocks.data(), validity.empty() ? nullptr : validity.data(),
       measurements.block_count, measurements.summary.gain, EdgeTemplate::kMinStrongEdgeStrength,
       surface_map.is_foreground_bright, occluder.to_band({}, edge_template.sample_spacing)},
      evidence, unmatched_indices);
  const Similarity object_to_cell = surface_map.get_cell_to_object().inverse();
  for (const int index : unmatched_indices) {
    evaluation.mismatch_mask.mark_cell(surface_map, object_to_cell(edge_template.get_position(index)));
  }
  // What noise alone causes is no variation of the object, so it must not widen the score's tolerance.
  constexpr float kOffsetPerNoise = 1.2F, kStrengthDeviationPerNoise = 0.4F;
  const float noise =
      refiner.compute_gradient_noise(measurements.level) / (measurements.summary.gain + Pyramid::kIntensityEpsilon);
  evaluation.residual = std::sqrt(evidence.mean_squared_offset) * edge_template.sample_spacing *
                        static_cast<float>(state.pose.get_scale());
  evidence.mean_squared_offset = std::max(evidence.mean_squared_offset - square(kOffsetPerNoise * noise), 0.0F);
  evidence.strength_deviation =
      std::sqrt(std::max(square(evidence.strength_deviation) - square(kStrengthDeviationPerNoise * noise), 0.0F));
  // A pattern of many stripes that matches nearly whole is as ambiguous as it was taught, and no more.
  constexpr float kMinStripeEdgeLength = 6, kMinStripeCoverage = 0.85F;  // in radii, and as a fraction
  if (evaluation.coverage > kMinStripeCoverage &&
      edge_template.edge_length * edge_template.sample_spacing > kMinStripeEdgeLength * refiner.get_shape().radius) {
    evidence.aperture_ambiguity = 0;
  }
  evidence.two_sided_occluder = occluder.is_two_sided ? 1 : 0;
  evidence.edge_bias = std::abs(measurements.edge_bias);
  evidence.matched_length = evaluation.coverage * edge_template.edge_length;
}

ColorDistance measure_color_distance(const ColorInputs& color, const PoseState& state, const Occluder& occluder) {
  if (color.image == nullptr || color.samples == nullptr) return {};
  return compute_color_distance(*color.samples, *color.image, state.pose,
                                {color.may_be_swapped, state.polarity != ContrastPolarity::Normal},
                                [&occluder](Point position) { return occluder.compute_depth(position) < 0; });
}

}  // namespace

void set_scale_evidence(const ShapeModel& shape, double scale, Evidence& evidence) {
  evidence.size =
      std::sqrt(shape.surface_map.hull_area) * shape.surface_map.cell_size * static_cast<float>(std::min(scale, 1.0));
  evidence.log_scale = static_cast<float>(std::abs(std::log(scale)));
}

MatchEvaluation evaluate_match(const SimilarityRefiner& refiner, const PoseState& state,
                               const EdgeMeasurements& measurements, const ScoreParameters& parameters,
                               const ColorInputs& color) {
  const ShapeModel& shape = refiner.get_shape();
  MatchEvaluation evaluation;
  evaluation.coverage = std::min(measurements.summary.coverage, 1.0F);
  const Occluder occluder = evaluation.coverage < 1 - parameters.occluder_min_missing_fraction
                                ? estimate_occluder(measurements, shape.radius, parameters)
                                : Occluder{};
  Evidence& evidence = evaluation.evidence;
  const auto scale = static_cast<float>(state.pose.get_scale());
  set_scale_evidence(shape, scale, evidence);
  measure_edge_evidence(refiner, state, measurements, occluder, evaluation);
  measure_surface_evidence(refiner, state, measurements, occluder, evaluation);
  evidence.clutter = evaluation.clutter;
  const ColorDistance color_distance = measure_color_distance(color, state, occluder);
  evidence.color_distance = color_distance.minimum;
  evaluation.direct_color_distance = color_distance.direct;

  const float pixels_per_sample = measurements.edge_template->sample_spacing * scale;

  evaluation.matched_edge_length = evidence.matched_length * pixels_per_sample;
  evaluation.mismatch_cost = 1 - evaluation.coverage +
                             0.5F * (evidence.extra_on_foreground + evidence.mean_squared_offset) +
                             0.2F * (evidence.gradient_dissimilarity + evidence.extra_nearby);
  evaluation.score = compute_score(evidence, parameters);
  return evaluation;
}

}  // namespace foveate
