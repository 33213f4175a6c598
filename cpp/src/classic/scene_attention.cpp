#include "classic/scene_attention.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "image/connected_components.hpp"
#include "image/difference_of_gaussians.hpp"
#include "image/gaussian_filter.hpp"
#include "kernels/bilinear_sampling.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

// Lengths are in pixels of the segmentation level: the finest one with no side above kMaxAttentionSide.

constexpr float kSegmentationSigma = 1;

// The contrast of a figure pixel exceeds all of: a multiple of the kBackgroundContrastQuantile of the contrast, which
// measures noise and texture; a fraction of the maximum contrast; and FlattenedImage::min_contrast.
constexpr double kBackgroundContrastQuantile = 0.3;
constexpr float kMinFigureToBackgroundRatio = 6;
constexpr float kMinFigureContrastFraction = 0.12F;

/// Hysteresis: a region is unevenness of the background if its maximum contrast is below this many thresholds.
constexpr float kMinPeakToThresholdRatio = 1.5F;
/// A region is a soft shadow if its strongest contour is below this fraction of its maximum contrast.
constexpr float kMinContourToContrastRatio = 0.01F;
/// A region is dust if the longer side of its box is below this.
constexpr int kMinObjectExtent = 14;
/// A region that lies entirely within this distance of one side of the image is the remainder of a border line.
constexpr int kBorderRegionWidth = 6;

// An object is isolated with a mask that is its region, blurred with kIsolationSigma and multiplied by kIsolationGain.
// The mask is 1 up to 1 pixel outside the region, and falls to 0 within kIsolationMargin.
constexpr float kIsolationSigma = 1.5F;
constexpr float kIsolationGain = 4;
constexpr int kIsolationMargin = 6;

struct FigureRegion {
  ConnectedComponent pixels;
  Box box;
};

Box compute_pixel_bounds(const ConnectedComponent& pixels) {
  const auto [left, right] =
      std::minmax_element(pixels.begin(), pixels.end(), [](Pixel a, Pixel b) { return a.x < b.x; });
  const auto [top, bottom] =
      std::minmax_element(pixels.begin(), pixels.end(), [](Pixel a, Pixel b) { return a.y < b.y; });
  return {left->x, top->y, right->x - left->x + 1, bottom->y - top->y + 1};
}

float find_region_maximum(const ConstImageSpan& image, const ConnectedComponent& pixels) {
  float maximum = 0;
  for (const Pixel pixel : pixels) maximum = std::max(maximum, image.at(pixel.x, pixel.y));
  return maximum;
}

float compute_figure_threshold(const ConstImageSpan& contrast, float min_contrast) {
  constexpr int kSampleSpacing = 4;
  std::vector<float> samples;
  for (int y = 0; y < contrast.height; y += kSampleSpacing) {
    for (int x = 0; x < contrast.width; x += kSampleSpacing) samples.push_back(contrast.at(x, y));
  }
  return std::max({kMinFigureToBackgroundRatio * compute_quantile(samples, kBackgroundContrastQuantile),
                   kMinFigureContrastFraction * kernels::compute_value_range(contrast).high, min_contrast,
                   kMinSignificantContrast});
}

/// Returns the regions that differ from `background`, by descending area of their boxes (global precedence), so that a
/// region precedes those that it encloses.
std::vector<FigureRegion> find_figure_regions(const ConstImageSpan& intensity, float background, float min_contrast) {
  const FloatImage smoothed = blur_image(intensity, kSegmentationSigma);
  FloatImage contrast(intensity.width, intensity.height, background);
  kernels::compute_absolute_difference(smoothed, contrast, contrast);
  contrast = blur_image(contrast, kSegmentationSigma);  // joins adjacent bright and dark parts of one object
  const float threshold = compute_figure_threshold(contrast, min_contrast);
  const FloatImage excess(intensity.width, intensity.height, threshold);
  kernels::subtract_images(contrast, excess, excess);

  const FloatImage contours = compute_rectified_band(smoothed);
  std::vector<FigureRegion> regions;
  for (ConnectedComponent& pixels : find_connected_components(excess, 1)) {
    const Box box = compute_pixel_bounds(pixels);
    const int border_distance =
        std::min({box.x + box.width, box.y + box.height, intensity.width - box.x, intensity.height - box.y});
    const float peak = find_region_maximum(contrast, pixels);
    if (peak >= kMinPeakToThresholdRatio * threshold && std::max(box.width, box.height) >= kMinObjectExtent &&
        border_distance > kBorderRegionWidth &&
        find_region_maximum(contours, pixels) >= kMinContourToContrastRatio * peak) {
      regions.push_back({std::move(pixels), box});
    }
  }
  std::stable_sort(regions.begin(), regions.end(), [](const FigureRegion& a, const FigureRegion& b) {
    return a.box.width * a.box.height > b.box.width * b.box.height;
  });
  return regions;
}

/// A region and the holes in it.
struct ObjectSupport {
  Box box;                    ///< the region's box with kIsolationMargin on each side; may extend outside the image
  FloatImage mask;            ///< of `box`: 1 on the support, and 0 elsewhere
  float surround_median = 0;  ///< of the intensities in `box` outside the support
};

ObjectSupport compute_object_support(const FigureRegion& region, const ConstImageSpan& intensity) {
  const Box box{region.box.x - kIsolationMargin, region.box.y - kIsolationMargin,
                region.box.width + 2 * kIsolationMargin, region.box.height + 2 * kIsolationMargin};
  const FloatImage complement(box.width, box.height, 1);
  for (const Pixel pixel : region.pixels) complement.at(pixel.x - box.x, pixel.y - box.y) = 0;
  // The first component contains the corner of `box`. The others are holes.
  const std::vector<ConnectedComponent> components = find_connected_components(complement, 1);
  FloatImage mask(box.width, box.height, 1);
  std::vector<float> surround;
  for (const Pixel pixel : components.front()) {
    mask.at(pixel.x, pixel.y) = 0;
    surround.push_back(intensity.at(std::clamp(box.x + pixel.x, 0, intensity.width - 1),
                                    std::clamp(box.y + pixel.y, 0, intensity.height - 1)));
  }
  return {box, std::move(mask), compute_median(surround)};
}

/// Returns the centroid and the RMS radius of `pixels`.
Gaze compute_region_gaze(const ConnectedComponent& pixels) {
  Point sum;
  double squared_sum = 0;
  for (const Pixel pixel : pixels) {
    sum = {sum.x + pixel.x, sum.y + pixel.y};
    squared_sum += square<double>(pixel.x) + square<double>(pixel.y);
  }
  const auto count = static_cast<double>(pixels.size());
  const Point center{sum.x / count, sum.y / count};
  return {center, std::sqrt(squared_sum / count - square(center.x) - square(center.y))};
}

/// Runs the attention loop from `start` on a full-resolution patch in which everything outside `support` is background.
/// `start` and `support` are in pixels of `level_index`.
AttentionResult attend_isolated_object(FlattenedImage& scene, int level_index, const ObjectSupport& support,
                                       const Gaze& start) {
  const int spacing = 1 << level_index;
  const FloatImage& intensity = scene.octaves.get_level(0);
  const Box& box = support.box;
  const Box window = clip_roi({box.x * spacing, box.y * spacing, box.width * spacing, box.height * spacing},
                              ImageView::of(intensity.data, intensity.width, intensity.height));
  FloatImage patch(window.width, window.height);
  const float scale = 1 / static_cast<float>(spacing);
  kernels::warp_affine(blur_image(support.mask, kIsolationSigma),
                       {scale, 0, static_cast<float>(window.x - box.x * spacing) * scale, 0, scale,
                        static_cast<float>(window.y - box.y * spacing) * scale},
                       patch);
  for (int y = 0; y < patch.height; ++y) {
    std::transform(patch.get_row(y), patch.get_row(y) + patch.width, &intensity.at(window.x, window.y + y),
                   patch.get_row(y), [background = support.surround_median](float mask, float value) {
                     return background + std::min(kIsolationGain * mask, 1.0F) * (value - background);
                   });
  }
  FlattenedImage object{OctaveStack(std::move(patch)), support.surround_median, scene.normalization};
  AttentionResult attention = iterate_gaze(
      object, {{start.center.x * spacing - window.x, start.center.y * spacing - window.y}, start.size * spacing});
  for (Gaze& gaze : attention.path) gaze.center = {gaze.center.x + window.x, gaze.center.y + window.y};
  return attention;
}

}  // namespace

std::vector<AttentionResult> run_scene_attention(const GrayscaleInput& input) {
  FlattenedImage scene = flatten_background(input);
  const int level_index = scene.octaves.find_level_within(kMaxAttentionSide);
  const FloatImage& level = scene.octaves.get_level(level_index);
  const FloatImage inhibition(level.width, level.height, 0);  // of return: positive on each support already visited
  std::vector<AttentionResult> results;
  for (const FigureRegion& region : find_figure_regions(level, scene.background, scene.min_contrast)) {
    if (inhibition.at(region.pixels[0].x, region.pixels[0].y) > 0) continue;
    const ObjectSupport support = compute_object_support(region, level);
    results.push_back(attend_isolated_object(scene, level_index, support, compute_region_gaze(region.pixels)));
    for (int y = region.box.y; y < region.box.y + region.box.height; ++y) {
      for (int x = region.box.x; x < region.box.x + region.box.width; ++x)
        inhibition.at(x, y) += support.mask.at(x - support.box.x, y - support.box.y);
    }
  }
  return results;
}

std::vector<Attention> attend_objects(const ImageView& image) {
  std::vector<Attention> objects;
  for (const AttentionResult& result : run_scene_attention({image, "image"})) objects.push_back(to_attention(result));
  return objects;
}

}  // namespace foveate
