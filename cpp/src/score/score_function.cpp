#include "score/score_function.hpp"

#include "util/math.hpp"

namespace foveate {
namespace {

// The cost of an exact copy before the chance factor, so that the factor always ranks matches.
constexpr float kBaseCost = 0.02F;

/// Returns the fraction of the mismatch that no other found object accounts for.
float compute_own_fraction(const Evidence& evidence) { return 1 - evidence.mismatch_on_neighbors; }

/// Returns the part of the local mismatch that exceeds the residual of the whole surface.
float compute_local_excess(const Evidence& evidence) {
  constexpr float kMaxExcess = 0.2F;
  return std::clamp(evidence.local_mismatch - 2 * evidence.median_residual, 0.0F, kMaxExcess) *
         compute_own_fraction(evidence);
}

/// Returns the logarithm of the size relative to a typical one. Above kMaxSize, size no longer makes chance less
/// likely.
float compute_log_size(const Evidence& evidence) {
  constexpr float kMaxSize = 60, kTypicalSize = 40;
  return std::log(std::clamp(evidence.size, 1.0F, kMaxSize) / kTypicalSize);
}

/// Returns the logarithm of the number of matched segments, relative to a typical one.
float compute_log_segment_count(const Evidence& evidence) { return std::log(evidence.segment_count + 1) - 3; }

/// Maps the costs from 0 to 1 onto those from `min_cost` to 1. That changes no decision at the default `min_score`.
float raise_min_cost(float cost, float min_cost) { return cost + min_cost * std::max(1 - cost, 0.0F); }

/// Returns the cost of the explanation that the whole object is visible.
float compute_whole_cost(const Evidence& evidence, const ScoreParameters& weights) {
  constexpr float kFreeMissingWeakEdges = 0.03F, kMaxOffset = 0.09F, kMaxStrengthDeviation = 0.15F;
  const float mismatch =
      kBaseCost + weights.whole_gradients * square(evidence.gradient_dissimilarity) +
      weights.whole_intensities * square(evidence.intensity_dissimilarity) +
      weights.whole_weak_edges * std::max(evidence.missing_weak - kFreeMissingWeakEdges, 0.0F) +
      weights.whole_segments * square(evidence.missing_segments) * evidence.missing_segments +
      weights.whole_edges * square(evidence.missing) + weights.whole_filled_edges * evidence.occluded_by_foreground +
      weights.whole_offset * evidence.mean_squared_offset +
      weights.whole_local_mismatch * compute_local_excess(evidence) * evidence.visible_missing_segments +
      weights.whole_clutter * square(evidence.clutter) +
      weights.whole_extra_structure * evidence.extra_foreground_inside * compute_own_fraction(evidence);
  // The mismatches are fractions, and the same fraction of a long outline is a larger difference.
  constexpr float kMinLength = 300, kMaxLength = 1000;
  const float chance =
      weights.whole_per_length * std::log(std::clamp(evidence.matched_length, kMinLength, kMaxLength) / kMinLength) +
      weights.whole_per_log_scale * evidence.log_scale + weights.whole_per_weak_edges * evidence.weak_edge_fraction -
      weights.whole_per_texture * (std::log(evidence.texture + 0.1F) + 1) -
      weights.whole_per_size * compute_log_size(evidence);
  // A mismatch is judged against the variation of the edges that do match: one flaw in an otherwise exact copy is a
  // different object, whereas the same flaw in a photograph of another specimen is not.
  const float variation =
      weights.whole_per_offset * std::min(evidence.mean_squared_offset, kMaxOffset) +
      weights.whole_per_strength_deviation * std::min(evidence.strength_deviation, kMaxStrengthDeviation);
  return mismatch * std::exp(chance - variation);
}

/// Returns the cost of the explanation that an exact copy is partly occluded.
float compute_occluded_cost(const Evidence& evidence, const ScoreParameters& weights) {
  const float occluder =
      weights.occluded_area * square(evidence.occluded) + weights.occluded_two_sided * evidence.two_sided_occluder +
      weights.occluded_without_occluder * std::max(evidence.occluded_by_background - 2 * evidence.occluder_edge, 0.0F) +
      weights.occluded_filled_edges * evidence.occluded_by_foreground +
      weights.occluded_extra_edges * evidence.extra_in_occluder + weights.occluded_out_of_frame * evidence.out_of_frame;
  const float visible_mismatch =
      weights.occluded_bias * evidence.edge_bias +
      weights.occluded_segments * square(evidence.visible_missing_segments) +
      weights.occluded_local_mismatch * compute_local_excess(evidence) +
      weights.occluded_offset * evidence.mean_squared_offset +
      weights.occluded_dissimilarity * evidence.visible_dissimilarity +
      weights.occluded_extra_structure *
          std::max(evidence.extra_foreground_inside - 0.2F * evidence.median_residual, 0.0F) *
          compute_own_fraction(evidence) +
      weights.occluded_surface_edges * evidence.extra_on_foreground * evidence.local_mismatch;
  const float chance = -weights.occluded_per_segments * compute_log_segment_count(evidence) -
                       weights.occluded_per_neighbors * evidence.mismatch_on_neighbors -
                       weights.occluded_per_size * compute_log_size(evidence);
  // An occluded object ranks below a complete one, however exact its visible part is.
  constexpr float kMaxMinCost = 0.5F;
  const float min_cost =
      std::min(weights.occluded_min_cost * std::sqrt(evidence.occluded * compute_own_fraction(evidence)), kMaxMinCost);
  return raise_min_cost((kBaseCost + occluder + visible_mismatch) * std::exp(chance), min_cost);
}

/// Returns the cost of the explanation that a large, textured object is bent, tilted or partly in glare: many of its
/// edges are displaced, but too many distinct ones match for chance.
float compute_textured_cost(const Evidence& evidence, const ScoreParameters& weights) {
  constexpr float kMaxSize = 250, kTypicalSize = 90;
  const float mismatch = kBaseCost + weights.textured_base +
                         weights.textured_intensities * square(evidence.intensity_dissimilarity) +
                         weights.textured_weak_edges * square(evidence.missing_weak);
  const float chance =
      -weights.textured_per_size * std::log(std::clamp(evidence.size, 1.0F, kMaxSize) / kTypicalSize) -
      weights.textured_per_weak_edges * (std::log(std::min(evidence.weak_edge_fraction, 0.25F) + 0.05F) + 1.3F) -
      weights.textured_per_segments * compute_log_segment_count(evidence);
  // This shows that the object is there, and not that it is intact, so it never yields a high score.
  constexpr float kMinCost = 0.55F, kMinCostPerMissingEdge = 0.3F;
  return raise_min_cost(mismatch * std::exp(chance), kMinCost + kMinCostPerMissingEdge * evidence.missing);
}

}  // namespace

float compute_score(const Evidence& evidence, const ScoreParameters& parameters) {
  constexpr float kFreeColorDistance = 0.12F;
  constexpr float kMaxColorDistanceExcess =
      1;  // a part of any color can be found for inspection, at a min_score of 0.1
  const float cost = std::min({compute_whole_cost(evidence, parameters), compute_occluded_cost(evidence, parameters),
                               compute_textured_cost(evidence, parameters)}) +
                     parameters.aperture_ambiguity * evidence.aperture_ambiguity +
                     parameters.color_distance *
                         std::clamp(evidence.color_distance - kFreeColorDistance, 0.0F, kMaxColorDistanceExcess);
  return 1 / (1 + square(cost) / 1.5F);
}

}  // namespace foveate
