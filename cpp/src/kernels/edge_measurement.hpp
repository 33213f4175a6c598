// Measures an image along the normals of a template's edge points, and builds the least-squares system of a pose fit.
#pragma once

#include <array>

#include "kernels/array_view.hpp"
#include "kernels/bilinear_sampling.hpp"

namespace foveate::kernels {

using LaneArray = std::array<float, kLaneCount>;

/// The number of samples on each side of a point, along its normal. It is also the subpixel_offset of a point that has
/// no measurable edge.
inline constexpr int kProfileRadius = 3;

/// kLaneCount template edge points, as a structure of arrays. Lengths are in template samples; one sample is about one
/// pixel of the pyramid level that the template is matched on.
struct alignas(64) EdgeBlock {
  LaneArray x, y;
  LaneArray nx, ny;           ///< unit normal, pointing to the brighter side
  LaneArray strength;         ///< gradient magnitude, 1 for a typical edge; negative if either polarity is valid
  LaneArray weight;           ///< weight in all sums; 0 for an unused lane
  LaneArray subpixel_offset;  ///< EdgeMeasurementBlock::subpixel_offset, as measured in the lesson image
  LaneArray offset_per_blur;  ///< derivative of subpixel_offset with respect to blur
  LaneArray intensity;        ///< at the point, in units of the typical gradient, with an arbitrary zero
  LaneArray segment_weight;   ///< sums to 1 over the points of one straight segment
};

/// The image measurements along the normals of one EdgeBlock. Lengths are in template samples.
struct alignas(64) EdgeMeasurementBlock {
  LaneArray offset;     ///< to the most likely gradient peak within 2 samples
  LaneArray strength;   ///< gradient magnitude at that peak; 0 if there is no peak
  LaneArray alignment;  ///< cosine between the peak's gradient and the normal
  /// To the position whose intensity is the mean of the intensities 2 samples to either side of it. More accurate than
  /// `offset`, but valid only near 0.
  LaneArray subpixel_offset;
  LaneArray slope;              ///< of the function whose zero is subpixel_offset; a larger slope means less variance
  LaneArray reversed_strength;  ///< of an edge of opposite polarity at the point; 0 if there is none
  LaneArray intensity_against_normal;       ///< at -2 samples along the normal
  LaneArray near_intensity_against_normal;  ///< at -1
  LaneArray center_intensity;               ///< at 0
  LaneArray near_intensity_along_normal;    ///< at +1
  LaneArray intensity_along_normal;         ///< at +2
  LaneArray in_image;                       ///< 1 if the point lies in the image, otherwise 0
  LaneArray edge_confidence;                ///< in [0, 1]: how well the peak resembles the template edge, at any offset
  LaneArray inlier_weight;                  ///< edge_confidence, attenuated as `offset` exceeds the tolerance
};

/// Template edge points and the transform that projects them into an image.
struct ProjectedTemplate {
  const EdgeBlock* edges;
  int block_count;
  ConstImageSpan image;
  AffineTransform transform;
  float polarity;  ///< 1: as in the template; -1: inverted; 0: each edge may have either polarity
};

/// Returns the weighted mean agreement between the normals and the image gradient at the projected points: at most 1,
/// and 0 for random gradients. A gradient of magnitude `half_weight_gradient` contributes half as much as a strong one.
float compute_gradient_similarity(const ProjectedTemplate& projection, float half_weight_gradient);
/// compute_gradient_similarity reads only this many leading members of an EdgeBlock.
inline constexpr int kGradientSimilarityFieldCount = 6;

struct MeasurementSummary {
  float gain;      ///< the image edge strength that corresponds to a template strength of 1
  float coverage;  ///< the weighted mean of inlier_weight
};

/// Fills `projection.block_count` blocks of `output`. A peak no stronger than `noise`, a gradient per sample, has an
/// edge_confidence of 0. An offset of `tolerance` samples halves the inlier_weight.
MeasurementSummary measure_edges(const ProjectedTemplate& projection, float noise, float tolerance,
                                 EdgeMeasurementBlock* output);

/// The parameters of a fit. The first four are the pose: x, y, scale and rotation (the last two about the template's
/// origin, as the displacement at `radius`). The other two vary between images of one object: edge bias (a shift of all
/// edges toward their bright side) and blur.
inline constexpr int kPoseParameterCount = 4;
inline constexpr int kFitParameterCount = 6;
using ParameterUpdate = std::array<float, kFitParameterCount>;

struct NormalEquations {
  std::array<float, std::size_t{kFitParameterCount} * kFitParameterCount> matrix;
  ParameterUpdate rhs;
  float total_weight;
  float absolute_residual_sum;  ///< weighted
};

/// Builds one iteration of iteratively reweighted least squares, with the residuals evaluated at `update`. A residual
/// of `robust_loss_scale` has a quarter of the weight. If `is_subpixel`, it fits all parameters to `subpixel_offset`;
/// otherwise it fits the pose parameters to `offset`.
NormalEquations build_normal_equations(const EdgeBlock* edges, const EdgeMeasurementBlock* measurements,
                                       int block_count, float radius, const ParameterUpdate& update,
                                       float robust_loss_scale, bool is_subpixel);

}  // namespace foveate::kernels
