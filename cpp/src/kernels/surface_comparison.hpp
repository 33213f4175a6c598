// Compares the pixels of a lesson with those of an image, on the coarse grid of the lesson's surface map.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "foveate/evidence.hpp"
#include "kernels/array_view.hpp"

namespace foveate::kernels {

/// kLaneCount consecutive cells in one row of a surface map.
struct SurfaceBlock {
  static constexpr float kTypicalGradient = 64;  ///< the stored gradient magnitude of a typical edge
  static constexpr float kMaskScale = 127;       ///< the stored value of a mask weight of 1
  static constexpr float kDistanceScale = 8;     ///< the stored value of a distance of one cell

  using Bytes = std::array<std::int8_t, kLaneCount>;
  Bytes intensity;        ///< stretched to the full range
  Bytes dx, dy;           ///< the gradient
  Bytes hull_distance;    ///< from the object's convex hull; negative inside
  Bytes foreground_mask;  ///< the object's surface
  Bytes support_mask;     ///< the object, its holes and its immediate surroundings
};

/// The positions assumed to be occluded: those with `min_offset <= x * normal_x + y * normal_y <= max_offset`.
struct OccluderBand {
  float normal_x, normal_y, min_offset, max_offset;
};

struct SurfaceInputs {
  ArrayView2D<const SurfaceBlock> blocks;
  ConstImageSpan lesson;        ///< a typical edge has a gradient of about 1
  ConstImageSpan image;         ///< at the same cells and blur
  ConstImageSpan valid_mask;    ///< 1 at the cells on valid pixels of the image; empty if all are
  float polarity;               ///< as in ProjectedTemplate
  bool has_unknown_background;  ///< the contrast of the lesson's boundary may have either sign
  bool is_foreground_bright;    ///< in the lesson
  float noise;                  ///< the standard deviation of the gradient noise in `image`
  OccluderBand occluder;        ///< in cells
};

/// Outputs of the size of the surface map, zero on entry. Pooling them over a neighborhood yields further evidence.
struct SurfaceResiduals {
  ImageSpan mismatch;            ///< 1 at missing and extra edges in the visible interior
  ImageSpan squared_difference;  ///< of the gradients there
  ImageSpan energy;              ///< the sum of their squared magnitudes
  ImageSpan residual;            ///< the magnitude of their difference, at most 1
  ImageSpan visible_hull;        ///< the weight of each cell in the visible hull
  /// Scratch space. One row above and one column to the left of each must be readable and zero.
  ImageSpan lesson_magnitude, image_magnitude;
};

struct SurfaceSummary {
  float relative_noise;   ///< the gradient noise relative to a typical edge
  float extra_on_object;  ///< the length of the extra edges, occluded or not, as a fraction of the lesson's edges
  float lesson_mean, image_mean;  ///< the intensities of the object, each in the units of its input
};

/// Sets the fields of `evidence` on extra edges, `gradient_dissimilarity` and `intensity_dissimilarity`. Appends the
/// cells with a distinct extra edge to `mismatched_cells`.
SurfaceSummary compare_surfaces(const SurfaceInputs& inputs, const SurfaceResiduals& residuals, Evidence& evidence,
                                std::vector<Pixel>& mismatched_cells);

/// Writes SurfaceBlock::intensity times `gain`.
void expand_surface_intensity(const ArrayView2D<const SurfaceBlock>& blocks, float gain, const ImageSpan& output);

}  // namespace foveate::kernels
