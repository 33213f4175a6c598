#include "shape/object_extent.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "image/connected_components.hpp"
#include "image/pyramid.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

constexpr float kMaxExtentImageSide = 320;  // the extent is measured in an image downsampled to about this side
constexpr float kExtentImageSigma = 1.2F;   // the blur of that image, in its pixels
constexpr int kReferenceGradientRank = 24;  // the reference is the gradient of this rank, which ignores a few outliers
constexpr float kMinObjectGradientFraction = 0.25F;  // of the reference; weaker edges are not part of the object
constexpr float kMinObjectGradientToNoise = 6.0F;    // in standard deviations; no pixel of pure noise reaches it
// The noise estimate is at most this fraction of the level at which the reference would be lost in it.
constexpr float kMaxNoiseToReferenceRatio = 0.4F;

// A speck is a connected group of edge pixels whose diagonal is below the first fraction of that of the object's other
// edges, and which lies outside their bounds by more than the second. Specks have less than the third of all the edges.
constexpr double kMaxSpeckSizeRatio = 0.08;
constexpr double kMinSpeckDistanceRatio = 0.1;
constexpr double kMaxSpeckEdgeFraction = 0.15;
constexpr double kEdgeBandWidth = 4 * kExtentImageSigma;  // by which the blur widens a group, in pixels

/// Returns the gradient magnitude per pixel of `resampled`, and 0 on its border and at invalid pixels.
FloatImage compute_valid_gradients(const ScaleSpaceImage& resampled, const ConstImageSpan& valid_mask,
                                   const Box& window) {
  const ConstImageSpan image = resampled.image;
  const int step = static_cast<int>(resampled.pixel_spacing);
  FloatImage gradients(image.width, image.height, 0);
  for (int y = 1; y + 1 < image.height; ++y) {
    const float* row = image.get_row(y);
    float* output = gradients.get_row(y);
    for (int x = 1; x + 1 < image.width; ++x)
      output[x] =
          std::sqrt(square(row[x + 1] - row[x - 1]) + square(row[x + image.stride] - row[x - image.stride])) / 2;
    for (int x = 1; valid_mask.data != nullptr && x + 1 < image.width; ++x)
      output[x] *= valid_mask.at(window.x + x * step, window.y + y * step) == 0 ? 0.0F : 1.0F;
  }
  return gradients;
}

/// Returns the gradient of kReferenceGradientRank among those above `threshold`, or 0 if they are too few.
float find_reference_gradient(const ConstImageSpan& gradients, float threshold) {
  std::vector<float> values;
  for (int y = 0; y < gradients.height; ++y) {
    std::copy_if(gradients.get_row(y), gradients.get_row(y) + gradients.width, std::back_inserter(values),
                 [=](float gradient) { return gradient > threshold; });
  }
  if (values.size() < 4) return 0;
  const auto reference =
      values.begin() + std::min<std::ptrdiff_t>(kReferenceGradientRank, static_cast<std::ptrdiff_t>(values.size()) / 4);
  std::nth_element(values.begin(), reference, values.end(), std::greater<>());
  return *reference;
}

/// Returns whether `image` is more than white noise: neighboring pixels are correlated beyond chance.
bool has_spatial_correlation(const ConstImageSpan& image, const ConstImageSpan& valid_mask) {
  constexpr double kMinCorrelationToChance = 5;  // in standard deviations
  constexpr double kMinNeighborCorrelation = 0.3;
  double sum = 0, squared_sum = 0, squared_difference_sum = 0, count = 0;
  for (int y = 1; y < image.height; ++y) {
    for (int x = 1; x < image.width; ++x) {
      if (valid_mask.data != nullptr && valid_mask.at(x, y) == 0) continue;
      const double value = image.at(x, y);
      sum += value;
      squared_sum += square(value);
      squared_difference_sum += square(value - image.at(x - 1, y)) + square(value - image.at(x, y - 1));
      ++count;
    }
  }
  const double correlation = 1 - squared_difference_sum / (4 * (squared_sum - square(sum) / count));
  return correlation > std::max(kMinNeighborCorrelation, kMinCorrelationToChance / std::sqrt(2 * count));
}

Bounds compute_component_bounds(const ConnectedComponent& component) {
  Bounds bounds;
  for (const Pixel pixel : component) bounds.include_point(to_point(pixel));
  return bounds;
}

/// Removes the specks from `components`.
void remove_specks(std::vector<ConnectedComponent>& components) {
  if (components.size() < 2) return;
  std::vector<Bounds> bounds(components.size());
  std::transform(components.begin(), components.end(), bounds.begin(), compute_component_bounds);
  const auto get_size = [](const Bounds& box) {
    return length(box.high - box.low - Point{kEdgeBandWidth, kEdgeBandWidth});
  };
  const auto compare_sizes = [](const auto& a, const auto& b) { return a.size() < b.size(); };
  // The object grows from its largest component, until it has absorbed every component that is large or near.
  Bounds object = bounds[std::max_element(components.begin(), components.end(), compare_sizes) - components.begin()];
  std::vector<bool> is_speck(components.size(), true);
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (std::size_t i = 0; i < components.size(); ++i) {
      const double distance = std::max({object.low.x - bounds[i].high.x, bounds[i].low.x - object.high.x,
                                        object.low.y - bounds[i].high.y, bounds[i].low.y - object.high.y});
      if (!is_speck[i] || (get_size(bounds[i]) < kMaxSpeckSizeRatio * get_size(object) &&
                           distance > kMinSpeckDistanceRatio * get_size(object)))
        continue;
      object.include_point(bounds[i].low);
      object.include_point(bounds[i].high);
      is_speck[i] = false;
      has_grown = true;
    }
  }
  double speck_pixel_count = 0, pixel_count = 0;
  for (std::size_t i = 0; i < components.size(); ++i) {
    pixel_count += static_cast<double>(components[i].size());
    speck_pixel_count += is_speck[i] ? static_cast<double>(components[i].size()) : 0;
  }
  for (std::size_t i = 0; i < components.size() && speck_pixel_count < kMaxSpeckEdgeFraction * pixel_count; ++i) {
    if (is_speck[i]) components[i].clear();
  }
}

/// Returns the extent of `components`, whose pixels have `weights`, after the transform `to_lesson`.
ObjectExtent measure_components(const std::vector<ConnectedComponent>& components, const ConstImageSpan& weights,
                                const Similarity& to_lesson) {
  const auto for_each_edge_pixel = [&](const auto& visitor) {
    for (const ConnectedComponent& component : components) {
      for (const Pixel pixel : component) visitor(to_lesson(to_point(pixel)), weights.at(pixel.x, pixel.y));
    }
  };
  ObjectExtent extent;
  double total_weight = 0;
  for_each_edge_pixel([&](Point position, double weight) {
    extent.bounds.include_point(position);
    extent.center = extent.center + weight * position;
    total_weight += weight;
  });
  extent.center = (1 / total_weight) * extent.center;
  double max_squared_radius = 0, trace = 0;
  Point anisotropy;  // its length is the difference of the two principal moments
  for_each_edge_pixel([&](Point position, double weight) {
    const Point offset = position - extent.center;
    max_squared_radius = std::max(max_squared_radius, dot(offset, offset));
    trace += weight * dot(offset, offset);
    anisotropy = anisotropy + weight * Point{square(offset.x) - square(offset.y), 2 * offset.x * offset.y};
  });
  extent.radius = static_cast<float>(std::sqrt(max_squared_radius));
  extent.elongation =
      static_cast<float>(std::sqrt((trace + length(anisotropy)) / (trace - length(anisotropy) + total_weight)));
  return extent;
}

/// Returns the extent of the strong edges of `intensity` within `window`.
ObjectExtent measure_object_extent(const ScaleSpaceImage& intensity, const ConstImageSpan& valid_mask,
                                   const Box& window, float noise_sigma) {
  const float max_pixel_spacing =
      std::max(1.0F, 2 * static_cast<float>(std::max(window.width, window.height)) / kMaxExtentImageSide);
  const ScaleSpaceImage cropped{
      copy_image(intensity.image.get_subview(window.x, window.y, window.width, window.height)), 1,
      intensity.blur_sigma};
  const ScaleSpaceImage resampled = blur_and_resample(
      cropped, kExtentImageSigma * std::exp2(std::floor(std::log2(max_pixel_spacing))), max_pixel_spacing);
  const FloatImage gradients = compute_valid_gradients(resampled, valid_mask, window);
  const float threshold_per_noise =
      kMinObjectGradientToNoise * compute_gradient_noise(resampled.blur_sigma) * resampled.pixel_spacing;
  const auto get_threshold = [&] { return std::max(threshold_per_noise * noise_sigma, Pyramid::kIntensityEpsilon); };
  float reference = find_reference_gradient(gradients, get_threshold());
  // Fine texture inflates the noise estimate, which measures the highest frequencies.
  if (kMaxNoiseToReferenceRatio * reference < get_threshold() && has_spatial_correlation(intensity.image, valid_mask)) {
    reference = find_reference_gradient(gradients, Pyramid::kIntensityEpsilon);
    noise_sigma = std::min(noise_sigma, kMaxNoiseToReferenceRatio * reference / threshold_per_noise);
  }
  require(reference > 0, "image has no edges above its noise level in a region of ", window.width, " x ", window.height,
          " pixels; pass an image, roi or mask that contains the object");

  const float min_gradient = kMinObjectGradientFraction * reference, threshold = get_threshold();
  for (int y = 0; y < gradients.height; ++y) {
    std::transform(gradients.get_row(y), gradients.get_row(y) + gradients.width, gradients.get_row(y),
                   [=](float gradient) { return gradient > threshold ? gradient - min_gradient : 0; });
  }
  std::vector<ConnectedComponent> components = find_connected_components(gradients, 1);
  remove_specks(components);
  ObjectExtent extent =
      measure_components(components, gradients, Similarity::from_scale(resampled.pixel_spacing, get_top_left(window)));
  extent.radius -= resampled.blur_sigma;
  extent.noise_sigma = noise_sigma;
  return extent;
}

}  // namespace

Box expand_object_extent(const ObjectExtent& extent, double margin) {
  const int left = static_cast<int>(std::floor(extent.bounds.low.x - margin));
  const int top = static_cast<int>(std::floor(extent.bounds.low.y - margin));
  return {left, top, static_cast<int>(extent.bounds.high.x + margin) - left + 2,
          static_cast<int>(extent.bounds.high.y + margin) - top + 2};
}

Box intersect_patch_boxes(const Box& a, const Box& b) {
  const int left = std::max(a.x, b.x);
  const int top = std::max(a.y, b.y);
  return {left, top, std::min(a.x + a.width, b.x + b.width) - left, std::min(a.y + a.height, b.y + b.height) - top};
}

ObjectExtent locate_object(const ScaleSpaceImage& intensity, const ConstImageSpan& valid_mask) {
  const float noise_sigma = estimate_noise(intensity.image, valid_mask);
  // Coarse to fine: the window shrinks to the object until its side is at most kMaxExtentImageSide or the object spans
  // more than 2/3 of it.
  for (Box window = intensity.image.get_box();;) {
    const ObjectExtent extent = measure_object_extent(intensity, valid_mask, window, noise_sigma);
    const int side = std::max(window.width, window.height);
    const Box next_window = intersect_patch_boxes(expand_object_extent(extent, 8 + side / 32.0), window);
    if (static_cast<float>(side) <= kMaxExtentImageSide ||
        3 * std::max(next_window.width, next_window.height) > 2 * side)
      return extent;
    window = next_window;
  }
}

}  // namespace foveate
