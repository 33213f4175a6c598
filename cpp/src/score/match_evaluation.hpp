// Evaluates a pose in both directions: template edges that the image lacks, and image edges that the template lacks.
#pragma once

#include "foveate/evidence.hpp"
#include "refine/similarity_refiner.hpp"
#include "score/mismatch_mask.hpp"
#include "score/parameters.hpp"
#include "shape/color_samples.hpp"

namespace foveate {

struct MatchEvaluation {
  float score = 0;
  float coverage = 0;             ///< the matched fraction of the template's edges
  float clutter = 0;              ///< the fraction of the image's edges on the object that the template lacks
  float residual = 0;             ///< the root mean square offset of the matched edges, in image pixels
  float matched_edge_length = 0;  ///< in image pixels
  /// Between the mean intensities of the object in the lesson and in the image. It means something only if both are
  /// bytes.
  float brightness_difference = 0;
  float direct_color_distance = 0;  ///< ColorDistance::direct, which ranks labels; the score uses the minimum
  /// A plain sum of the missing, extra and displaced edges, 0 for an exact copy. Unlike the score, it makes no
  /// allowance for occlusion, so it tells whether a better explanation may exist.
  float mismatch_cost = 0;
  Evidence evidence;
  MismatchMask mismatch_mask;
};

/// Color is compared only if neither is null.
struct ColorInputs {
  const ColorSamples* samples = nullptr;  ///< of the lesson
  const ImageView* image = nullptr;       ///< the source of the refiner's pyramid
  bool may_be_swapped = false;            ///< as in ColorAmbiguity
};

/// Sets the fields of `evidence` that depend on the `scale` of `shape` in the image.
void set_scale_evidence(const ShapeModel& shape, double scale, Evidence& evidence);

/// `measurements` must cover the whole template at `state`.
MatchEvaluation evaluate_match(const SimilarityRefiner& refiner, const PoseState& state,
                               const EdgeMeasurements& measurements, const ScoreParameters& parameters,
                               const ColorInputs& color = {});

}  // namespace foveate
