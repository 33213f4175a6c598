#include "inspection/defect_pixels.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "inspection/central_difference.hpp"
#include "inspection/color_mismatch.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

/// A defect exceeds this multiple of the median absolute residual, which is 5 standard deviations of Gaussian noise.
constexpr float kMinDefectToMedianResidualRatio = 7.5F;
/// Caps that threshold at this fraction of the contrast, so that a missing piece is detected at any noise level.
constexpr float kMaxDefectNoiseThreshold = 0.7F;
/// The image does not show the object if the fitted contrast is below this multiple of the median absolute residual,
/// or below this intensity on the normalized range of [0, 255].
constexpr float kMinContrastToMedianResidualRatio = 2;
constexpr float kMinVisibleContrast = 0.01F;
constexpr float kMinLessonForeground = 0.5F;  // the difference of the first basis value from the background's

/// A pixel is interior, beyond the blur of the contour, if its prediction is this fraction of the contrast away from
/// the background.
constexpr float kMinInteriorContrastFraction = 0.6F;
/// An observed pixel is background if it is within this fraction of the way from the background to the prediction.
constexpr float kMaxBackgroundDistanceFraction = 0.3F;

// The default tolerance is a multiple of a quantile of the edges' displacements, within a range of coarse pixels.
constexpr double kEdgeDisplacementQuantile = 0.75;
constexpr double kTolerancePerEdgeDisplacement = 4;
constexpr Range kDefaultToleranceRange{0.6, 3};

// The disc of the tolerance is sampled on rings.
constexpr int kToleranceDirectionCount = 8;
constexpr int kMaxToleranceRingCount = 6;
constexpr double kToleranceRingInterval = 1.25;  // in coarse pixels
/// Blur, sharpening and the tone curve are least predictable at an edge, so the step within the disc is scaled by this.
constexpr float kToleratedStepGain = 1.15F;
constexpr int kCandidateBatchSize = 256;

struct ResidualMedians {
  float background, foreground;
};

/// The background and the foreground differ in noise and texture, so each has its own threshold.
ResidualMedians compute_residual_medians(const AlignedPair& pair) {
  std::array<std::vector<float>, 2> residuals{{{0}, {0}}};
  for (const Pixel pixel : pair.samples)
    residuals[pair.is_foreground(pixel) ? 1 : 0].push_back(pair.compute_residual(pixel));
  return {compute_median(residuals[0]), compute_median(residuals[1])};
}

/// Returns the default of CompareOptions::tolerance: small for clean edges, and larger for rough or distorted ones.
double estimate_edge_tolerance(const AlignedPair& pair) {
  std::vector<double> displacements{0};
  for (const Pixel pixel : pair.edge_pixels) {
    double residual_energy = 0, gradient_energy = 0;
    for (const ComparedChannel& channel : pair.channels) {
      residual_energy += square(channel.get_residual(pixel));
      gradient_energy += square(length(compute_central_difference(channel.predicted, pixel.x, pixel.y)));
    }
    if (gradient_energy > 0) displacements.push_back(std::sqrt(residual_energy / gradient_energy));
  }
  const double displacement = compute_quantile(displacements, kEdgeDisplacementQuantile) / pair.coarse_pixel_size;
  return std::clamp(kTolerancePerEdgeDisplacement * displacement, kDefaultToleranceRange.low,
                    kDefaultToleranceRange.high);
}

/// A pixel, with the range of the residual that is not a defect there.
struct DefectCandidate {
  Pixel pixel;
  kernels::ValueRange allowed;
};

/// Removes the `candidates` whose residual a displacement of at most `tolerance` coarse pixels explains in both
/// directions: each image's value occurs nearby in the other. One direction alone would accept a missing thin line.
void remove_displaced_edges(const AlignedPair& pair, double tolerance, int ring_count,
                            std::vector<DefectCandidate>& candidates) {
  if (std::min(pair.region.get_window().width, pair.region.get_window().height) < 2) return;
  std::vector<kernels::AffineTransform> offsets;
  for (int i = 0; i < ring_count * kToleranceDirectionCount; ++i) {
    const int ring = i / kToleranceDirectionCount;
    const double radius = pair.coarse_pixel_size * tolerance * (ring_count - ring) / ring_count;
    const Point offset = Similarity::from_rotation(360 * (i + ring / 2.0) / kToleranceDirectionCount)({radius, 0});
    offsets.push_back(Similarity::from_scale(1, offset).to_kernel_transform());
  }
  using Batch = std::array<float, kCandidateBatchSize>;
  std::size_t kept_count = 0;
  for (std::size_t first = 0; first < candidates.size(); first += kCandidateBatchSize) {
    const int count = static_cast<int>(std::min<std::size_t>(kCandidateBatchSize, candidates.size() - first));
    const DefectCandidate* batch = &candidates[first];
    Batch x{}, y{}, values, signs, extremes;
    for (int i = 0; i < count; ++i) {
      x[i] = static_cast<float>(batch[i].pixel.x);
      y[i] = static_cast<float>(batch[i].pixel.y);
    }
    std::array<bool, kCandidateBatchSize> is_defect{};
    for (const ComparedChannel& channel : pair.channels) {
      for (const float direction : {1.0F, -1.0F}) {
        const FloatImage& searched = direction > 0 ? channel.predicted : channel.observed;
        const FloatImage& other = direction > 0 ? channel.observed : channel.predicted;
        for (int i = 0; i < count; ++i) {
          signs[i] = channel.get_residual(batch[i].pixel) > 0 ? direction : -direction;
          extremes[i] = signs[i] * searched.at(batch[i].pixel.x, batch[i].pixel.y);
        }
        for (const kernels::AffineTransform& offset : offsets) {
          kernels::sample_points(searched, offset, x.data(), y.data(), count, values.data());
          for (int i = 0; i < count; ++i) extremes[i] = std::max(extremes[i], signs[i] * values[i]);
        }
        for (int i = 0; i < count; ++i) {
          const float limit = signs[i] == direction ? batch[i].allowed.high : -batch[i].allowed.low;
          const auto [column, row] = batch[i].pixel;
          const float center = signs[i] * searched.at(column, row);
          is_defect[i] |=
              signs[i] * other.at(column, row) - center - kToleratedStepGain * (extremes[i] - center) > limit;
        }
      }
    }
    for (int i = 0; i < count; ++i) {
      if (is_defect[i]) candidates[kept_count++] = batch[i];
    }
  }
  candidates.resize(kept_count);
}

/// Adds `pixel` to `pixels.missing` if its color lies between the prediction and the background, or beyond the
/// background but near it, and otherwise to `pixels.extra`.
void classify_defect_pixel(const AlignedPair& pair, Pixel pixel, float threshold, DefectPixels& pixels) {
  float observed_distance = 0, predicted_distance = 0, excess = 0;
  for (const ComparedChannel& channel : pair.channels) {
    const float background = channel.predict_background(pixel);
    const float observed = channel.observed.at(pixel.x, pixel.y) - background;
    const float predicted = channel.predicted.at(pixel.x, pixel.y) - background;
    observed_distance = std::max(observed_distance, std::abs(observed));
    predicted_distance = std::max(predicted_distance, std::abs(predicted));
    excess = std::max(excess, std::abs(observed) - std::abs(predicted));
  }
  // A drawing specifies only the silhouette, so in its interior only a background pixel is a defect.
  if (pair.model->source.drawing && predicted_distance > kMinInteriorContrastFraction * pair.contrast &&
      observed_distance > kMaxBackgroundDistanceFraction * predicted_distance)
    return;
  (observed_distance < predicted_distance && excess < threshold ? pixels.missing : pixels.extra).push_back(pixel);
}

template <class Predicate>
void append_inspected_pixels(const ComparisonRegion& region, const Predicate& predicate, std::vector<Pixel>& pixels) {
  for (int y = 0; y < region.get_window().height; ++y) {
    for (int x = 0; x < region.get_window().width; ++x) {
      if (region.is_inspected({x, y}) && predicate(Pixel{x, y})) pixels.push_back({x, y});
    }
  }
}

}  // namespace

DefectPixels find_defect_pixels(const AlignedPair& pair, const VariationModel* variation,
                                const CompareOptions& options) {
  DefectPixels pixels;
  const ResidualMedians medians = compute_residual_medians(pair);
  if (pair.contrast < std::max(kMinContrastToMedianResidualRatio * medians.foreground, kMinVisibleContrast)) {
    const auto is_lesson_foreground = [&pair](Pixel pixel) {
      return std::any_of(pair.channels.begin(), pair.channels.end(), [pixel](const ComparedChannel& channel) {
        return std::abs(channel.basis.get_first(pixel) - channel.first_background) > kMinLessonForeground;
      });
    };
    append_inspected_pixels(pair.region, is_lesson_foreground, pixels.missing);
    return pixels;
  }
  const auto compute_threshold = [&](float median) {
    return std::max(static_cast<float>(options.threshold) * pair.contrast,
                    std::min(kMinDefectToMedianResidualRatio * median, kMaxDefectNoiseThreshold * pair.contrast));
  };
  const float background_threshold = compute_threshold(medians.background);
  const float foreground_threshold = compute_threshold(medians.foreground);

  std::vector<ConstImageSpan> observed, predicted;
  for (const ComparedChannel& channel : pair.channels) {
    observed.push_back(channel.observed);
    predicted.push_back(channel.predicted);
  }
  std::vector<Pixel> differing;
  kernels::find_large_differences(observed, predicted, std::min(background_threshold, foreground_threshold), differing);
  std::vector<DefectCandidate> candidates;
  candidates.reserve(differing.size());
  const Box& window = pair.region.get_window();
  for (const Pixel pixel : differing) {
    if (!pair.region.is_inspected(pixel)) continue;
    const float threshold = background_threshold != foreground_threshold && pair.is_foreground(pixel)
                                ? foreground_threshold
                                : background_threshold;
    const kernels::ValueRange learned = variation != nullptr
                                            ? variation->get_residual_range({window.x + pixel.x, window.y + pixel.y})
                                            : kernels::ValueRange{0, 0};
    candidates.push_back({pixel, {learned.low * pair.contrast - threshold, learned.high * pair.contrast + threshold}});
  }
  pixels.tolerance = options.tolerance ? *options.tolerance : estimate_edge_tolerance(pair);
  const int ring_count =
      std::min(static_cast<int>(std::ceil(pixels.tolerance / kToleranceRingInterval)), kMaxToleranceRingCount);
  // The outermost ring alone removes most candidates.
  if (ring_count > 1) remove_displaced_edges(pair, pixels.tolerance, 1, candidates);
  remove_displaced_edges(pair, pixels.tolerance, ring_count, candidates);
  // An edge just outside either image may have been displaced into it.
  const auto border_width = static_cast<int>(pixels.tolerance * pair.coarse_pixel_size);
  for (const DefectCandidate& candidate : candidates) {
    if (border_width == 0 || pair.region.has_valid_neighbors(candidate.pixel, border_width))
      classify_defect_pixel(pair, candidate.pixel, foreground_threshold, pixels);
  }

  const double max_color_error = options.threshold + (variation != nullptr ? variation->color_error : 0);
  if (compute_object_color_error(pair) > max_color_error) {
    const auto has_other_color = [&](Pixel pixel) {
      return compute_color_error(pair, pixel) > max_color_error && pair.compute_residual(pixel) <= foreground_threshold;
    };
    append_inspected_pixels(pair.region, has_other_color, pixels.extra);
  }
  return pixels;
}

}  // namespace foveate
