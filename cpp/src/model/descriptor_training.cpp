#include "model/descriptor_training.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "util/quantile.hpp"

namespace foveate {
namespace {

// Which blobs are extrema depends on their alignment with the pyramid's pixel grid and DoG bands, so each rendering
// has a different scale and rotation.
constexpr int kRenderingCount = 4;
constexpr float kMinRenderingRadius = 17;  // of the object, in rendered pixels
constexpr float kMaxRenderingRadius = 75;
constexpr float kRenderingStepDegrees = 23;    // not a divisor of 90
constexpr int kDogKeypointsPerRendering = 32;  // the strongest; more cost memory and barely improve recall
constexpr int kEdgeEnergyKeypointsPerRendering = 8;
constexpr float kRenderingHalfSide = 1.7F;          // in object radii
constexpr float kMinTrainingKeypointScale = 0.05F;  // in object radii

// In a cluttered background, thin strokes are detectable only at the finest scales.
constexpr float kMinThinStructureKeypointScale = 0.03F;
constexpr int kThinStructureDogKeypointsPerRendering = 48;
constexpr float kMinTrainingKeypointContrast = 0.12F;  // as a fraction of the strongest keypoint's

// A descriptor is a duplicate of another if it meets all three conditions.
constexpr float kMaxDuplicateKeypointDistance = 0.35F;  // in keypoint scales
constexpr float kMaxDuplicateKeypointScaleRatio = 1.12F;
constexpr float kMinDuplicateDescriptorCorrelation = 0.96F;

constexpr float kLowContrastQuantile = 0.18F;  // the fraction of the edge points that the low-contrast background hides
// An object is nonuniform if its intensity along the edges varies by at least this fraction of its contrast.
constexpr float kMinNonuniformIntensityRange = 0.2F;

/// Returns `patch` on a background whose intensity is the kLowContrastQuantile of the object's. Parts of the contour
/// vanish there, and different blobs become extrema. Returns std::nullopt for an object of uniform intensity, whose
/// keypoints do not depend on the background intensity.
std::optional<ScaleSpaceImage> render_low_contrast_background(const ObjectPatch& patch, const ShapeModel& shape) {
  const EdgeTemplate& edges = shape.templates_by_scale.front();
  const float sign = shape.surface_map.is_foreground_bright ? 1 : -1;
  std::vector<float> foreground_values, background_values;  // multiplied by `sign`, so that the foreground is larger
  for (int i = 0; i < edges.point_count; ++i) {
    const Point inward_offset = 1.5 * sign * edges.sample_spacing * edges.get_normal(i);
    foreground_values.push_back(sign *
                                patch.sample_nearest(patch.intensity.image, edges.get_position(i) + inward_offset));
    background_values.push_back(sign *
                                patch.sample_nearest(patch.intensity.image, edges.get_position(i) - inward_offset));
  }
  const float low = compute_quantile(foreground_values, kLowContrastQuantile),
              high = compute_quantile(foreground_values, 1 - kLowContrastQuantile);
  if (high - low < kMinNonuniformIntensityRange * (high - compute_median(background_values))) return std::nullopt;
  ScaleSpaceImage clamped{copy_image(patch.intensity.image), patch.intensity.pixel_spacing, patch.intensity.blur_sigma};
  for (int y = 0; y < clamped.image.height; ++y) {
    float* row = clamped.image.get_row(y);
    std::transform(row, row + clamped.image.width, row,
                   [=](float intensity) { return sign * std::max(sign * intensity, low); });
  }
  return clamped;
}

/// Returns the strongest keypoints of `rendering` that lie in the support mask of `shape`, in rendered pixels.
std::vector<Keypoint> select_training_keypoints(const Pyramid& rendering, const Similarity& to_object,
                                                const ShapeModel& shape, ThreadPool& thread_pool) {
  const bool is_edge_dominated = shape.surface_map.is_edge_dominated();
  const double min_scale = (is_edge_dominated ? kMinThinStructureKeypointScale : kMinTrainingKeypointScale) *
                           shape.radius / to_object.get_scale();
  const Similarity to_cells = shape.surface_map.get_cell_to_object().inverse() * to_object;
  const auto is_rejected = [&](const Keypoint& keypoint) {
    return keypoint.scale < min_scale ||
           shape.surface_map.get_nearest_cell(to_cells({keypoint.x, keypoint.y})).support_mask < 0.5F;
  };
  std::vector<Keypoint> selected;
  for (const bool is_edge_energy : {true, false}) {
    std::vector<Keypoint> keypoints;
    for (int level = 0; level < rendering.get_level_count(); ++level) {
      if (get_keypoint_scale_range(level).high < min_scale * 1.2) continue;
      const std::vector<Keypoint> level_keypoints = is_edge_energy
                                                        ? detect_edge_energy_keypoints(rendering, level, thread_pool)
                                                        : detect_dog_keypoints(rendering, level, thread_pool);
      keypoints.insert(keypoints.end(), level_keypoints.begin(), level_keypoints.end());
    }
    keypoints.erase(std::remove_if(keypoints.begin(), keypoints.end(), is_rejected), keypoints.end());
    std::stable_sort(keypoints.begin(), keypoints.end(),
                     [](const Keypoint& a, const Keypoint& b) { return a.contrast > b.contrast; });
    const auto max_count = static_cast<std::size_t>(is_edge_energy      ? kEdgeEnergyKeypointsPerRendering
                                                    : is_edge_dominated ? kThinStructureDogKeypointsPerRendering
                                                                        : kDogKeypointsPerRendering);
    for (std::size_t i = 0; i < std::min(keypoints.size(), max_count) &&
                            keypoints[i].contrast >= kMinTrainingKeypointContrast * keypoints[0].contrast;
         ++i)
      selected.push_back(keypoints[i]);
  }
  return selected;
}

/// Returns whether `descriptors` contains a duplicate of `candidate`, at its position or at one that is equivalent
/// under `symmetry`. `unquantized` is the descriptor of `candidate` before quantization.
bool contains_duplicate_descriptor(const TrainingDescriptors& descriptors, const TrainingDescriptor& candidate,
                                   const LogPolarDescriptor& unquantized, const Symmetry& symmetry) {
  const Point position{candidate.x, candidate.y};
  return std::any_of(descriptors.begin(), descriptors.end(), [&](const TrainingDescriptor& existing) {
    if (existing.kind != candidate.kind ||
        std::max(existing.scale, candidate.scale) >
            kMaxDuplicateKeypointScaleRatio * std::min(existing.scale, candidate.scale))
      return false;
    Point existing_position{existing.x, existing.y};
    if (symmetry.order != 1) {
      const auto compute_polar_angle = [&](Point point) {
        return Similarity{point.x - symmetry.rotation_center.x, point.y - symmetry.rotation_center.y, {}}.get_angle();
      };
      existing_position = symmetry.find_nearest_rotation(compute_polar_angle(position) -
                                                         compute_polar_angle(existing_position))(existing_position);
    }
    AngularCorrelation correlation;
    return length(existing_position - position) < kMaxDuplicateKeypointDistance * candidate.scale &&
           correlate_rotations(unquantized, existing.descriptor, correlation) > kMinDuplicateDescriptorCorrelation;
  });
}

}  // namespace

TrainingDescriptors extract_training_descriptors(const ObjectPatch& patch, const ShapeModel& shape,
                                                 const Symmetry& symmetry, DescriptorPolarity polarity) {
  TrainingDescriptors descriptors;
  ThreadPool thread_pool;
  // `step`, from 0 to kRenderingCount - 1, selects the rendering's scale and rotation.
  const auto add_rendering = [&](const ScaleSpaceImage& image, float step) {
    const float radius =
        kMinRenderingRadius * std::pow(kMaxRenderingRadius / kMinRenderingRadius, step / (kRenderingCount - 1));
    const float pixel_spacing = patch.radius / radius;
    const ScaleSpaceImage source = blur_and_resample(image, Pyramid::kCameraSigma * pixel_spacing,
                                                     std::max(pixel_spacing / 1.4F, image.pixel_spacing));
    const int side = static_cast<int>(2 * kRenderingHalfSide * radius) + 8;
    const Similarity to_object = Similarity::from_rotation(kRenderingStepDegrees * (step + 0.5), pixel_spacing) *
                                 Similarity::from_scale(1, {-side / 2.0, -side / 2.0});
    FloatImage warped(side, side);
    kernels::warp_affine(source.image, (patch.get_transform_to(source) * to_object).to_kernel_transform(), warped);
    const Pyramid rendering(std::move(warped), thread_pool);
    const auto radians = static_cast<float>(std::atan2(to_object.b, to_object.a));
    for (const Keypoint& keypoint : select_training_keypoints(rendering, to_object, shape, thread_pool)) {
      const LogPolarDescriptor descriptor =
          rotate_descriptor(compute_descriptor(rendering, keypoint, polarity, false), radians);
      const Point position = to_object({keypoint.x, keypoint.y});
      const TrainingDescriptor candidate{quantize_descriptor(descriptor), static_cast<float>(position.x),
                                         static_cast<float>(position.y), keypoint.scale * pixel_spacing,
                                         get_index_partition(keypoint.kind, polarity)};
      if (!contains_duplicate_descriptor(descriptors, candidate, descriptor, symmetry))
        descriptors.push_back(candidate);
    }
  };
  for (int step = 0; step < kRenderingCount; ++step) add_rendering(patch.intensity, static_cast<float>(step));
  if (patch.has_alpha() && !patch.is_silhouette_only) {
    for (int step = 0; step < kRenderingCount; ++step)
      add_rendering(patch.on_opposite_background, static_cast<float>(step));
  } else if (const std::optional<ScaleSpaceImage> low_contrast = render_low_contrast_background(patch, shape)) {
    for (int step = 1; step < kRenderingCount; ++step) add_rendering(*low_contrast, static_cast<float>(step) - 0.5F);
  }
  descriptors.shrink_to_fit();
  return descriptors;
}

}  // namespace foveate
