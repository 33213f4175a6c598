// The stages that refine one initial pose until it can be scored. Each exits early if too few edges are matched.
// Coverage is the matched fraction of the template's edges.
#pragma once

#include <optional>

#include "refine/similarity_refiner.hpp"
#include "shape/symmetry.hpp"

namespace foveate {

/// The result of the second coarse stage.
struct CoarseFit {
  float coverage = 0;
  float contrast = 0;             ///< the object's, estimated from the matched edges
  bool has_min_coverage = false;  ///< whether `coverage` is high enough for the scoring level to be fitted
  float significance = 0;         ///< the coverage above chance, times the square root of the number of points measured
};

/// Refines `state` in two stages, on coarse levels and with few template points. `contrast` is an estimate of the
/// object's. Returns nothing if the first stage ends below its minimum coverage; `state` is updated even then.
std::optional<CoarseFit> fit_coarse_levels(const SimilarityRefiner& refiner, PoseState& state, float contrast);

/// Refines a peak of the sweep on `level`, where its error is about a pixel, and then one level finer. Returns nothing
/// if the coverage is too low.
std::optional<CoarseFit> fit_from_level(const SimilarityRefiner& refiner, PoseState& state, int level);

/// A fit on the scoring level. Pass it by reference: `measurements` occupies about 43 kB.
struct FineFit {
  PoseState state;
  int level = 0;
  float contrast = 0;             ///< an estimate of the object's
  float min_coverage = 0;         ///< that a fit needs in order to be scored
  float coverage = 0;             ///< of `state`
  EdgeMeasurements measurements;  ///< of the pose that was fitted last, which may be a rejected alternative to `state`
};

/// Selects the scoring level and refines `initial_state` on it.
FineFit fit_scoring_level(const SimilarityRefiner& refiner, const PoseState& initial_state, float contrast);

/// Aligns up to two endpoints of an elongated shape, as long as each alignment raises `fit.coverage`.
void search_endpoints(const SimilarityRefiner& refiner, FineFit& fit);

/// Replaces `fit.state` if one of the near-symmetry rotations matches the image better.
void try_near_symmetries(const SimilarityRefiner& refiner, const Symmetry& symmetry, FineFit& fit);

/// Replaces `fit.state` with `state`, refined on `fit.level`.
void restart_fit(const SimilarityRefiner& refiner, FineFit& fit, const PoseState& state);

/// Returns whether `fit.coverage` is high enough that subpixel refinement may raise it to `fit.min_coverage`.
bool is_worth_subpixel_refinement(const SimilarityRefiner& refiner, const FineFit& fit);

/// Applies one subpixel step to `fit.state`. Afterward `fit.measurements` covers the whole template, as scoring needs.
void refine_fit_subpixel(const SimilarityRefiner& refiner, FineFit& fit);

/// Refits `state`, a copy of `fit.state`, with a template half an octave blurrier than that of `fit.measurements`. It
/// overwrites `fit.measurements` for the whole template, leaves the rest of `fit` unchanged, and returns the coverage.
float refit_with_more_defocus(const SimilarityRefiner& refiner, FineFit& fit, PoseState& state);

}  // namespace foveate
