// Gauss-Newton refinement of a similarity transform. It minimizes the distances from the template's edge points to the
// image's edges, measured along the template's normals.
#pragma once

#include <array>

#include "image/pyramid.hpp"
#include "kernels/edge_measurement.hpp"
#include "refine/parameters.hpp"
#include "refine/pose_state.hpp"
#include "shape/shape_model.hpp"

namespace foveate {

/// The diagonal term that holds a fixed scale or angle in normal equations whose other terms are at most about 1.
inline constexpr float kFixedParameterPrior = 1e4F;

/// The image edges found along the normals of one edge template on one pyramid level.
struct EdgeMeasurements {
  const EdgeTemplate* edge_template = nullptr;
  int level = 0;
  int block_count = 0;  ///< the number of leading `blocks` that are valid
  kernels::MeasurementSummary summary{};

  // These three are estimated by SimilarityRefiner::refine_subpixel.
  float mean_absolute_residual = 0;  ///< in template samples
  float relative_blur = 0;           ///< the image's blur relative to the template's, in half octaves
  float edge_bias = 0;               ///< the offset that all edges share, in template samples

  std::array<kernels::EdgeMeasurementBlock, EdgeTemplate::kMaxBlockCount> blocks;

  /// Returns how well template point `index` is matched, from 0 to 1.
  float get_inlier_weight(int index) const { return blocks[index / kLaneCount].inlier_weight[index % kLaneCount]; }
};

/// Measures and refines poses of one shape in one image. The constructor's arguments must outlive it.
class SimilarityRefiner {
 public:
  SimilarityRefiner(const Pyramid& pyramid, const ShapeModel& shape, const RefinementParameters& parameters)
      : pyramid_(pyramid), shape_(shape), parameters_(parameters) {}

  const Pyramid& get_pyramid() const { return pyramid_; }
  const ShapeModel& get_shape() const { return shape_; }
  const RefinementParameters& get_parameters() const { return parameters_; }

  /// Returns the level on which the shape's radius is nearest `target_radius` pixels, but none that is finer than the
  /// shape's finest template.
  int select_level(const PoseState& state, float target_radius) const;

  /// Returns the template whose blur is nearest that of `level` combined with `state.defocus`.
  const EdgeTemplate& select_template(const PoseState& state, int level) const;

  /// Compares the image's gradients with the normals of the first `block_count` blocks, without searching. Returns 1
  /// for a perfect match and about 0 for a random pose. `contrast` is an estimate of the object's.
  float compute_gradient_similarity(const PoseState& state, const EdgeTemplate& edge_template, int level,
                                    int block_count, float contrast) const;

  /// Searches for an image edge along the normal of each point in the first `block_count` blocks.
  void measure_edges(const PoseState& state, const EdgeTemplate& edge_template, int level, int block_count,
                     EdgeMeasurements& measurements) const;

  /// Updates `state` until it converges, at most `max_iterations` times, and exits if the coverage after an update is
  /// below `early_exit_coverage`. `measurements` precede the result by at most one update, which is below the
  /// convergence threshold.
  void refine_coarse(PoseState& state, int level, int block_count, int max_iterations, float early_exit_coverage,
                     EdgeMeasurements& measurements) const;

  /// Refines `state` to hundredths of a pixel. Its initial error must be a fraction of a pixel.
  void refine_subpixel(PoseState& state, const EdgeTemplate& edge_template, int level, int max_iterations,
                       EdgeMeasurements& measurements) const;

  /// An illumination gradient displaces the subpixel position of every edge toward the brighter side, and so biases
  /// the result of refine_subpixel. Returns that translation, in object coordinates.
  Point estimate_illumination_offset(const EdgeMeasurements& measurements) const;

  /// Returns the standard deviation of the gradient noise on `level`, in intensity per pixel.
  float compute_gradient_noise(int level) const;

 private:
  kernels::ProjectedTemplate project_template(const PoseState& state, const EdgeTemplate& edge_template, int level,
                                              int block_count) const;

  /// Returns the norm of the pose update in template samples, or 0 if the update is rejected.
  float apply_gauss_newton_step(PoseState& state, EdgeMeasurements& measurements, bool is_subpixel) const;

  const Pyramid& pyramid_;
  const ShapeModel& shape_;
  const RefinementParameters& parameters_;
};

}  // namespace foveate
