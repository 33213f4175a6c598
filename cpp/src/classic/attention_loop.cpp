#include "classic/attention_loop.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "classic/dynamic_routing.hpp"
#include "classic/filter_bank.hpp"
#include "classic/scale_evidence.hpp"
#include "image/difference_of_gaussians.hpp"
#include "image/gaussian_filter.hpp"
#include "util/argument_checks.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

// The iterations route at half the resolution of the result, which halves the noise and quarters the work.
constexpr int kIterationRoutedSide = 64;
constexpr int kFinalRoutedSide = 128;
constexpr double kIterationObjectSize = kRoutedObjectSize * kIterationRoutedSide / kFinalRoutedSide;

// Radii in a routed image, as fractions of half its side. The aperture weight falls from 1 at kApertureInnerRadius,
// which includes the tip of an asymmetric object such as a key, to 0 at radius 1. The annulus outside
// kBackgroundAnnulusRadius is assumed to contain only background.
constexpr float kApertureInnerRadius = 0.85F;
constexpr float kBackgroundAnnulusRadius = 0.9F;

constexpr int kMaxGazeIterations = 30;  // terminates an oscillation between two objects
/// The loop stops when the gaze changes by less than this fraction of its size: 1/20 of the log-polar ring spacing.
constexpr double kGazeConvergenceThreshold = 0.004;
constexpr double kMinGazeSize = 2;  // in pixels

// A foreground value exceeds both kMinForegroundPeakFraction times the maximum and kMinForegroundToAnnulusRatio times
// the median of the background annulus.
constexpr float kMinForegroundPeakFraction = 0.1F;
constexpr float kMinForegroundToAnnulusRatio = 5;

/// The circular window of a routed image of `side` pixels.
struct Aperture {
  explicit Aperture(int side) : weights(side, side) {
    const float center = static_cast<float>(side - 1) / 2;
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        const float radius = std::hypot(static_cast<float>(x) - center, static_cast<float>(y) - center) / center;
        weights.at(x, y) = linear_step(radius, 1, kApertureInnerRadius);
        if (radius <= 1 && radius > kBackgroundAnnulusRadius) annulus.push_back({x, y});
      }
    }
  }

  float compute_annulus_median(const ConstImageSpan& routed) const {
    std::vector<float> values;
    values.reserve(annulus.size());
    for (const Pixel pixel : annulus) values.push_back(routed.at(pixel.x, pixel.y));
    return compute_median(values);
  }

  FloatImage weights;
  std::vector<Pixel> annulus;
};

struct ApertureMoments {
  Point centroid;         ///< relative to the center of the routed image
  double rms_radius = 0;  ///< around `centroid`
};

/// Returns the aperture-weighted moments of the foreground of the nonnegative image `response`, if it has any.
std::optional<ApertureMoments> compute_aperture_moments(const ConstImageSpan& response, const Aperture& aperture) {
  const FloatImage weighted(response.width, response.height);
  for (int y = 0; y < response.height; ++y) {
    std::transform(response.get_row(y), response.get_row(y) + response.width, aperture.weights.get_row(y),
                   weighted.get_row(y), std::multiplies<>());
  }
  const float threshold =
      std::max({kMinForegroundPeakFraction * kernels::compute_value_range(weighted).high,
                kMinForegroundToAnnulusRatio * aperture.compute_annulus_median(response), kMinSignificantContrast});
  const double center = (response.width - 1) / 2.0;
  double mass = 0;
  double second_moment = 0;
  Point first_moment;
  for (int y = 0; y < response.height; ++y) {
    for (int x = 0; x < response.width; ++x) {
      if (response.at(x, y) <= threshold) continue;
      const double weight = (response.at(x, y) - threshold) * aperture.weights.at(x, y);
      mass += weight;
      first_moment = {first_moment.x + weight * (x - center), first_moment.y + weight * (y - center)};
      second_moment += weight * (square(x - center) + square(y - center));
    }
  }
  if (mass <= 0) return {};
  const Point centroid{first_moment.x / mass, first_moment.y / mass};
  return ApertureMoments{centroid,
                         std::sqrt(std::max(second_moment / mass - square(centroid.x) - square(centroid.y), 0.0))};
}

/// One iteration: the new center is the foreground's centroid, and the new size is the RMS radius of the contours.
Gaze refine_gaze(FlattenedImage& image, const Gaze& gaze) {
  static const Aperture aperture(kIterationRoutedSide);
  constexpr double kSizeGrowthFactor = 1.5;  // applies if the aperture has no contours, as inside a uniform object
  const double alpha = gaze.size / kIterationObjectSize;
  const FloatImage routed = route_flattened_image(image, gaze.center, alpha, kIterationRoutedSide);
  const FloatImage foreground(kIterationRoutedSide, kIterationRoutedSide, aperture.compute_annulus_median(routed));
  kernels::compute_absolute_difference(routed, foreground, foreground);
  const Point offset = compute_aperture_moments(foreground, aperture).value_or(ApertureMoments{}).centroid;
  const std::optional<ApertureMoments> contours = compute_aperture_moments(compute_rectified_band(routed), aperture);
  const double size = contours ? alpha * contours->rms_radius : kSizeGrowthFactor * gaze.size;
  const Box bounds = image.octaves.get_level(0).get_box();
  return {{std::clamp<double>(gaze.center.x + alpha * offset.x, 0, bounds.width - 1),
           std::clamp<double>(gaze.center.y + alpha * offset.y, 0, bounds.height - 1)},
          std::clamp<double>(size, kMinGazeSize, std::max(bounds.width, bounds.height))};
}

/// Returns the position of the maximum of `contours`, smoothed with a sigma of about 1/16 of the image side.
Point find_max_contour_density(const ConstImageSpan& contours) {
  constexpr int kMaxCoarseSide = 32;
  static const kernels::FilterKernel kernel = make_gaussian_kernel(2);
  FloatImage coarse = downsample_image(contours, kernel);
  double pixel_spacing = 2;
  for (; std::max(coarse.width, coarse.height) > kMaxCoarseSide; pixel_spacing *= 2)
    coarse = downsample_image(coarse, kernel);
  Point position;
  float max_density = -1;
  for (int y = 0; y < coarse.height; ++y) {
    for (int x = 0; x < coarse.width; ++x) {
      if (coarse.at(x, y) <= max_density) continue;
      max_density = coarse.at(x, y);
      position = {x * pixel_spacing, y * pixel_spacing};
    }
  }
  return position;
}

/// With a `start`, the field works at full resolution, so that it can select a small object among others.
Gaze estimate_initial_gaze(OctaveStack& octaves, const std::optional<Point>& start) {
  const ScaleOptions options;
  const int level_index = start ? 0 : octaves.find_level_within(kMaxAttentionSide);
  FloatImage contours = sum_rectified_bands(copy_image(octaves.get_level(level_index)), options.bank);
  require(kernels::compute_value_range(contours).high >= kMinSignificantContrast,
          "image is flat: its intensity is uniform; pass an image that contains an object");
  const Point center = start ? *start : find_max_contour_density(contours);
  const std::vector<ProminentScale> scales = find_prominent_scales(std::move(contours), center, options, 1);
  const double spacing = 1 << level_index;
  return {{spacing * center.x, spacing * center.y}, spacing * (scales.empty() ? kRoutedObjectSize : scales[0].size)};
}

}  // namespace

Attention to_attention(const AttentionResult& result) {
  return {result.path.back(), result.path, denormalize_image(result.routed, result.normalization)};
}

AttentionResult iterate_gaze(FlattenedImage& image, const Gaze& initial_gaze) {
  static const Aperture aperture(kFinalRoutedSide);
  std::vector<Gaze> path{initial_gaze};
  for (int iteration = 0; iteration < kMaxGazeIterations; ++iteration) {
    const Gaze previous = path.back();
    const Gaze next = path.emplace_back(refine_gaze(image, previous));
    const double change =
        std::hypot(next.center.x - previous.center.x, next.center.y - previous.center.y, next.size - previous.size);
    if (change < kGazeConvergenceThreshold * next.size) break;
  }
  FloatImage routed =
      route_flattened_image(image, path.back().center, path.back().size / kRoutedObjectSize, kFinalRoutedSide);
  const float background = aperture.compute_annulus_median(routed);
  for (int y = 0; y < routed.height; ++y) {
    std::transform(routed.get_row(y), routed.get_row(y) + routed.width, aperture.weights.get_row(y), routed.get_row(y),
                   [=](float value, float weight) { return background + (value - background) * weight; });
  }
  return {std::move(path), std::move(routed), background, image.normalization};
}

AttentionResult run_attention_loop(const GrayscaleInput& input, const std::optional<Point>& start) {
  if (start) input.resolve_center(start);  // throws if it lies outside the image
  FlattenedImage image = flatten_background(input);
  return iterate_gaze(image, estimate_initial_gaze(image.octaves, start));
}

Attention attend(const ImageView& image, std::optional<Point> start) {
  return to_attention(run_attention_loop({image, "image"}, start));
}

}  // namespace foveate
