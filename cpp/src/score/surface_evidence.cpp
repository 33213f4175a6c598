#include "score/surface_evidence.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "geometry/projective_transform.hpp"
#include "image/gaussian_filter.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

// Lengths are in cells of the surface map.
constexpr float kPoolingSigma = 1.8F;                // about the size of a character on a key
constexpr float kMinBlurVarianceDifference = 0.15F;  // a smaller difference of blur is not worth a filter pass
constexpr float kMinLocalEnergy = 0.1F;              // regularizes the dissimilarity of nearly uniform regions

/// The lesson and the image on the grid of the surface map.
struct AlignedSurfaces {
  FloatImage lesson, image, valid_mask;
  float noise = 0;        // of the image's gradient
  float lesson_gain = 1;  // that was applied to SurfaceBlock::intensity
};

/// Returns the blur of the image beyond that of a sharp one, as a variance in squared units of kSampledBlur pixels.
float estimate_defocus_variance(const PoseState& state, const EdgeMeasurements& measurements) {
  const auto spacing = static_cast<float>(measurements.edge_template->sample_spacing * state.pose.get_scale());
  const float observed = square(spacing) * std::exp2(std::clamp(measurements.relative_blur, -1.0F, 2.0F));
  return std::max(observed - square(static_cast<float>(1 << measurements.level)), 0.0F);
}

FloatImage warp_valid_mask(const Pyramid& pyramid, const SurfaceMap& map, const Similarity& cell_to_image) {
  const auto is_in_image = [&](double x, double y) {
    const Point position = cell_to_image({x, y});
    return position.x >= 0 && position.y >= 0 && position.x < pyramid.get_width() && position.y < pyramid.get_height();
  };
  const ConstImageSpan search_mask = pyramid.get_valid_mask();
  if (search_mask.data == nullptr && is_in_image(0, 0) && is_in_image(map.width, 0) && is_in_image(0, map.height) &&
      is_in_image(map.width, map.height)) {
    return {};
  }
  FloatImage valid_mask(map.width, map.height);
  kernels::compute_valid_mask(pyramid.get_width(), pyramid.get_height(),
                              ProjectiveTransform::from_similarity(cell_to_image).matrix, valid_mask);
  if (search_mask.data == nullptr) return valid_mask;
  const FloatImage warped(map.width, map.height);
  kernels::warp_affine(search_mask, cell_to_image.to_kernel_transform(), warped);
  // Inpainting distorts the gradients next to an invalid pixel too.
  const FloatImage blurred = blur_image(warped, 1.0F);
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) valid_mask.at(x, y) *= linear_step(blurred.at(x, y), 0.8F, 1.0F);
  }
  return valid_mask;
}

AlignedSurfaces align_surfaces(const SimilarityRefiner& refiner, const PoseState& state,
                               const EdgeMeasurements& measurements) {
  const Pyramid& pyramid = refiner.get_pyramid();
  const SurfaceMap& map = refiner.get_shape().surface_map;
  const Similarity cell_to_image = state.pose * map.get_cell_to_object();
  const auto cell_size = static_cast<float>(cell_to_image.get_scale());
  // The coarsest level that is about as sharp as the map.
  const int level = std::clamp(std::ilogb(1.1F * cell_size), pyramid.get_finest_level(), pyramid.get_level_count() - 1);
  const float pixel_size = static_cast<float>(1 << level) / cell_size;
  const Similarity cell_to_level = Similarity::from_scale(1.0 / (1 << level)) * cell_to_image;
  const Point center{map.width / 2.0, map.height / 2.0};
  const Box region = compute_sampling_box(cell_to_level(center).x, cell_to_level(center).y,
                                          (length(center) + kLaneCount) * cell_to_level.get_scale());

  const float excess_variance =
      square(pixel_size) + estimate_defocus_variance(state, measurements) / square(cell_size) - 1;
  const bool is_image_blurrier = excess_variance > kMinBlurVarianceDifference;
  AlignedSurfaces surfaces{FloatImage(map.width, map.height), FloatImage(map.width, map.height),
                           warp_valid_mask(pyramid, map, cell_to_image),
                           refiner.compute_gradient_noise(level) * std::min(pixel_size, 1 / pixel_size)};
  kernels::warp_affine(pyramid.get_level(level, region), cell_to_level.to_kernel_transform(), surfaces.image);
  // The gain restores the gradient that a step edge loses to the blur.
  surfaces.lesson_gain = map.intensity_gain * (is_image_blurrier ? std::sqrt(1 + excess_variance) : 1);
  kernels::expand_surface_intensity(map.get_block_view(), surfaces.lesson_gain, surfaces.lesson);
  if (std::abs(excess_variance) > kMinBlurVarianceDifference) {
    FloatImage& sharper = is_image_blurrier ? surfaces.lesson : surfaces.image;
    sharper = blur_image(sharper, std::min(kSampledBlur * std::sqrt(std::abs(excess_variance)), kMaxKernelSigma));
  }
  return surfaces;
}

/// `pooled` holds the first four planes of `residuals` at half their resolution, `plane_height` rows apart.
void measure_pooled_evidence(const SurfaceMap& map, const kernels::SurfaceResiduals& residuals,
                             const ConstImageSpan& pooled, int plane_height, float relative_noise, Evidence& evidence) {
  const float min_energy = kMinLocalEnergy + 4 * square(relative_noise);
  std::vector<float> hull_residuals;
  hull_residuals.reserve(static_cast<std::size_t>(pooled.width) * plane_height);
  float dissimilarity_sum = 0, interior_weight = 1e-6F;
  for (int y = 0; 2 * y < map.height; ++y) {
    for (int x = 0; x < pooled.width; ++x) {
      if (residuals.visible_hull.at(2 * x, 2 * y) < 0.5F) continue;
      const float weight = linear_step(map.get_hull_distance(2 * x, 2 * y), -2.0F, -4.0F);
      evidence.local_mismatch = std::max(evidence.local_mismatch, pooled.at(x, y));
      dissimilarity_sum += weight * pooled.at(x, y + plane_height) / (pooled.at(x, y + 2 * plane_height) + min_energy);
      interior_weight += weight;
      hull_residuals.push_back(pooled.at(x, y + 3 * plane_height));
    }
  }
  evidence.visible_dissimilarity = dissimilarity_sum / interior_weight;
  evidence.median_residual = hull_residuals.empty() ? 0 : compute_median(hull_residuals);
}

}  // namespace

void measure_surface_evidence(const SimilarityRefiner& refiner, const PoseState& state,
                              const EdgeMeasurements& measurements, const Occluder& occluder,
                              MatchEvaluation& evaluation) {
  const SurfaceMap& map = refiner.get_shape().surface_map;
  const AlignedSurfaces surfaces = align_surfaces(refiner, state, measurements);

  // The planes lie in one image, so that one pass pools the first four. Their borders are zero.
  const int plane_height = round_up(map.height, 2);
  const FloatImage planes(map.width, 7 * plane_height + 1, 0);
  const auto get_plane = [&](int index) { return planes.get_subview(0, index * plane_height, map.width, map.height); };
  const kernels::SurfaceResiduals residuals{get_plane(0), get_plane(1), get_plane(2), get_plane(3),
                                            get_plane(4), get_plane(5), get_plane(6)};
  std::vector<Pixel> mismatched_cells;
  const kernels::SurfaceSummary summary =
      kernels::compare_surfaces({map.get_block_view(), surfaces.lesson, surfaces.image, surfaces.valid_mask,
                                 to_sign(state.polarity), map.is_polarity_invariant, map.is_foreground_bright,
                                 surfaces.noise, occluder.to_band(map.top_left, map.cell_size)},
                                residuals, evaluation.evidence, mismatched_cells);
  static const kernels::FilterKernel pooling_kernel = make_gaussian_kernel(kPoolingSigma);
  measure_pooled_evidence(map, residuals,
                          downsample_image(planes.get_subview(0, 0, map.width, 4 * plane_height), pooling_kernel),
                          plane_height / 2, summary.relative_noise, evaluation.evidence);

  for (const auto [x, y] : mismatched_cells) {
    evaluation.mismatch_mask.mark_cell(map, {static_cast<double>(x), static_cast<double>(y)});
  }
  evaluation.brightness_difference = std::abs(summary.lesson_mean / surfaces.lesson_gain * map.intensity_step +
                                              map.intensity_offset - summary.image_mean);
  evaluation.clutter = summary.extra_on_object / (summary.extra_on_object + evaluation.coverage + 1e-6F);
}

}  // namespace foveate
