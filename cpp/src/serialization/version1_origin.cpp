// A frozen copy of the computation by which release 0.1 chose a lesson's default origin: the gradient-weighted centroid
// of its strong edges. Robots pick at these origins, so never improve it, and never share it with training.
// tests/python/api/test_model_migration.py pins its results, and so those of the image filters that it calls.
#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "geometry/projective_transform.hpp"
#include "image/alpha_compositing.hpp"
#include "image/chroma_edges.hpp"
#include "image/pyramid.hpp"
#include "image/valid_mask.hpp"
#include "serialization/version1_migration.hpp"

namespace foveate {
namespace {

constexpr float kVersion1MaxWindowSide = 320;

struct EdgeCentroid {
  Bounds bounds;
  Point center;
};

EdgeCentroid measure_edge_centroid(const ConstImageSpan& intensity, const ConstImageSpan& valid_mask, const Box& window,
                                   float noise_sigma) {
  const float max_pixel_spacing =
      std::max(1.0F, 2 * static_cast<float>(std::max(window.width, window.height)) / kVersion1MaxWindowSide);
  const ScaleSpaceImage resampled =
      blur_and_resample({copy_image(intensity.get_subview(window.x, window.y, window.width, window.height)), 1, 0.5F},
                        1.2F * std::exp2(std::floor(std::log2(max_pixel_spacing))), max_pixel_spacing);
  const ConstImageSpan image = resampled.image;
  const int step = static_cast<int>(resampled.pixel_spacing);
  const float noise_threshold =
      std::max(6 * noise_sigma * (0.2F / square(resampled.blur_sigma)) * resampled.pixel_spacing, 0.01F);
  std::vector<Point> positions;
  std::vector<float> gradients;
  for (int y = 1; y + 1 < image.height; ++y) {
    for (int x = 1; x + 1 < image.width; ++x) {
      const float energy =
          square(image.at(x + 1, y) - image.at(x - 1, y)) + square(image.at(x, y + 1) - image.at(x, y - 1));
      if (energy <= square(2 * noise_threshold)) continue;
      if (valid_mask.data != nullptr && valid_mask.at(window.x + x * step, window.y + y * step) == 0) continue;
      positions.push_back({static_cast<double>(window.x + x * step), static_cast<double>(window.y + y * step)});
      gradients.push_back(std::sqrt(energy) / 2);
    }
  }
  require(gradients.size() >= 4, "image has no edges above its noise level");
  std::vector<float> ranked = gradients;
  const auto reference = ranked.begin() + std::min<std::ptrdiff_t>(24, static_cast<std::ptrdiff_t>(ranked.size()) / 4);
  std::nth_element(ranked.begin(), reference, ranked.end(), std::greater<>());
  const float min_gradient = 0.25F * *reference;

  EdgeCentroid centroid;
  double total_weight = 0;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (gradients[i] <= min_gradient) continue;
    centroid.bounds.include_point(positions[i]);
    centroid.center = centroid.center + (gradients[i] - min_gradient) * positions[i];
    total_weight += gradients[i] - min_gradient;
  }
  centroid.center = (1 / total_weight) * centroid.center;
  return centroid;
}

/// Shrinks the window to the object until it is small enough or the object spans more than 2/3 of it.
Point locate_edge_centroid(const ConstImageSpan& intensity, const ConstImageSpan& valid_mask) {
  const float noise_sigma = estimate_noise(intensity);
  for (Box window{0, 0, intensity.width, intensity.height};;) {
    const auto [bounds, center] = measure_edge_centroid(intensity, valid_mask, window, noise_sigma);
    const int side = std::max(window.width, window.height);
    const double margin = 8 + side / 32.0;
    const int left = std::max(static_cast<int>(std::floor(bounds.low.x - margin)), window.x);
    const int top = std::max(static_cast<int>(std::floor(bounds.low.y - margin)), window.y);
    window = {left, top, std::min(static_cast<int>(bounds.high.x + margin) + 2, window.x + window.width) - left,
              std::min(static_cast<int>(bounds.high.y + margin) + 2, window.y + window.height) - top};
    if (static_cast<float>(side) <= kVersion1MaxWindowSide || 3 * std::max(window.width, window.height) > 2 * side)
      return center;
  }
}

}  // namespace

Point compute_version1_origin(const LessonSource& lesson) {
  const ImageView image = lesson.get_pixels(lesson.roi);
  const IntensityNormalization normalization = compute_normalization(image, "image");
  const FloatImage alpha = read_alpha(image, "image");
  const std::optional<ChromaEdges> chroma_edges =
      alpha.data == nullptr ? find_chroma_edges(image, normalization) : std::nullopt;
  FloatImage intensity = read_intensity(
      image, normalization, chroma_edges && chroma_edges->edge_fraction > 0.5F ? chroma_edges->weights : kLumaWeights);
  FloatImage valid_mask;
  if (const auto mask = lesson.get_mask(lesson.roi)) {
    valid_mask = read_valid_mask(*mask);
    inpaint_invalid_pixels(intensity, valid_mask);
  }
  if (alpha.data != nullptr) intensity = composite_on_background(intensity, alpha, -1);
  return locate_edge_centroid(intensity, valid_mask) + get_top_left(lesson.roi);
}

}  // namespace foveate
