#include "classic/scale_evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "classic/filter_bank.hpp"
#include "classic/grayscale_input.hpp"
#include "classic/log_polar_sampling.hpp"
#include "classic/octave_stack.hpp"
#include "classic/peak_interpolation.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

/// In pixels. The finest filter cannot resolve a smaller ring from its inhibitory side bands.
constexpr double kMinFieldSize = 3;

// The receptive field h2, in units of log(radius): a Gaussian ring, minus half a ring at +-kSideBandOffset.
constexpr double kReceptiveRingSigma = 0.15;
constexpr double kSideBandOffset = 0.4;
constexpr double kReceptiveFieldExtent = kSideBandOffset + 3 * kReceptiveRingSigma;
constexpr int kEvidenceAngleCount = 128;  // with square samples, this gives 3 rings per kReceptiveRingSigma

/// In white noise, the evidence has a standard deviation of 0.3 to 0.7 times (mean bank response / size). This multiple
/// of that quotient is subtracted from the field's input.
constexpr double kEvidenceNoiseFloorFactor = 2;

struct RingSum {
  double log_radius = 0;
  double sum = 0;
  int sample_count = 0;  ///< samples outside the image are excluded
};

/// Returns the sums in ascending order of radius. Each octave of radii is sampled from the level of `contours` on which
/// its samples are 1 to 2 pixels apart, so the cost grows only with the logarithm of the image side.
std::vector<RingSum> compute_ring_sums(OctaveStack& contours, Point center, const std::vector<double>& sizes) {
  constexpr double kStep = 2 * kPi / kEvidenceAngleCount;
  const int ring_count =
      static_cast<int>(std::ceil((std::log(sizes.back() / sizes.front()) + 2 * kReceptiveFieldExtent) / kStep)) + 1;
  const double min_log_radius = std::log(sizes.back()) + kReceptiveFieldExtent - (ring_count - 1) * kStep;
  const auto compute_level_index = [&, max_index = contours.find_level_within(1)](int ring) {
    return std::clamp(static_cast<int>(std::log2(kStep * std::exp(min_log_radius + ring * kStep))), 0, max_index);
  };
  std::vector<RingSum> ring_sums;
  for (int begin = 0, end = 0; begin < ring_count; begin = end) {
    const int level_index = compute_level_index(begin);
    while (end < ring_count && compute_level_index(end) == level_index) ++end;
    const double scale = std::ldexp(1.0, -level_index);
    const LogPolarOptions map{end - begin, kEvidenceAngleCount, std::exp(kStep),
                              scale * std::exp(min_log_radius + (end - 1) * kStep)};
    const FloatImage samples =
        warp_to_log_polar(contours.get_level(level_index), map, {scale * center.x, scale * center.y},
                          std::numeric_limits<float>::quiet_NaN());
    for (int row = 0; row < samples.height; ++row) {
      RingSum& ring = ring_sums.emplace_back(RingSum{min_log_radius + (begin + row) * kStep});
      for (int k = 0; k < kEvidenceAngleCount; ++k) {
        if (std::isnan(samples.at(k, row))) continue;
        ring.sum += samples.at(k, row);
        ++ring.sample_count;
      }
    }
  }
  return ring_sums;
}

/// Returns the Gaussian-weighted mean response around `log_radius`. The weights are normalized over the samples inside
/// the image, so that the image border contributes no evidence.
double compute_ring_mean(const std::vector<RingSum>& ring_sums, double log_radius) {
  double weighted_sum = 0;
  double total_weight = std::numeric_limits<double>::min();
  for (const RingSum& ring : ring_sums) {
    const double weight = std::exp(-square((ring.log_radius - log_radius) / kReceptiveRingSigma) / 2);
    weighted_sum += weight * ring.sum;
    total_weight += weight * ring.sample_count;
  }
  return weighted_sum / total_weight;
}

ScaleEvidence compute_scale_evidence(OctaveStack& contours, Point center) {
  ScaleEvidence result{field_sizes(contours.get_level(0).width, contours.get_level(0).height), {}};
  const std::vector<RingSum> ring_sums = compute_ring_sums(contours, center, result.sizes);
  for (const double size : result.sizes) {
    const double log_size = std::log(size);
    const double side_band_sum = compute_ring_mean(ring_sums, log_size - kSideBandOffset) +
                                 compute_ring_mean(ring_sums, log_size + kSideBandOffset);
    result.evidence.push_back(compute_ring_mean(ring_sums, log_size) - side_band_sum / 2);
  }
  return result;
}

double compute_mean_response(const ConstImageSpan& contours) {
  double sum = 0;
  for (int y = 0; y < contours.height; ++y)
    sum = std::accumulate(contours.get_row(y), contours.get_row(y) + contours.width, sum);
  return sum / contours.width / contours.height;
}

double find_max_node_value(const std::vector<double>& values) {
  return *std::max_element(values.begin(), values.end());
}

}  // namespace

std::vector<double> field_sizes(int width, int height, int nodes) {
  require(nodes >= 2, "nodes is ", nodes, "; pass at least 2");
  const double max_size = std::max(std::max(width, height) / 2.0, 2 * kMinFieldSize);
  std::vector<double> sizes(nodes);
  for (int i = 0; i < nodes; ++i) sizes[i] = kMinFieldSize * std::pow(max_size / kMinFieldSize, i / (nodes - 1.0));
  return sizes;
}

std::vector<ProminentScale> find_prominent_scales(FloatImage contours, Point center, const ScaleOptions& options,
                                                  std::size_t max_count) {
  constexpr int kMaxMeanLevelSide = 128;
  OctaveStack octaves(std::move(contours));
  const auto [sizes, evidence] = compute_scale_evidence(octaves, center);
  const double max_evidence = find_max_node_value(evidence);
  if (max_evidence < kMinSignificantContrast) return {};

  std::vector<double> field_input(sizes.size());
  const double noise_floor = kEvidenceNoiseFloorFactor *
                             compute_mean_response(octaves.get_level(octaves.find_level_within(kMaxMeanLevelSide)));
  for (std::size_t i = 0; i < field_input.size(); ++i) {
    field_input[i] = (evidence[i] - noise_floor / sizes[i]) * std::pow(sizes[i], options.precedence);
  }
  const double max_input = find_max_node_value(field_input);
  if (max_input <= 0) return {};
  for (double& value : field_input) value /= max_input;

  std::vector<ProminentScale> scales;
  for (Visit& visit : options.field.visits(field_input, max_count)) {
    // Locate the peak in the unweighted evidence: `precedence` determines the order of the peaks, not their positions.
    const double node = find_uphill_peak(evidence, std::lround(visit.node));
    const double size = sizes[0] * std::pow(sizes[1] / sizes[0], node);
    if (std::any_of(scales.begin(), scales.end(), [=](const auto& scale) { return scale.size == size; })) continue;
    scales.push_back({size, evidence[std::lround(node)] / max_evidence, std::move(visit.activity)});
  }
  return scales;
}

ScaleEvidence scale_evidence(const ImageView& image, std::optional<Point> center, const FilterBank& bank) {
  GrayscaleInput input(image, "image");
  const Point resolved_center = input.resolve_center(center);
  OctaveStack contours(sum_rectified_bands(std::move(input.intensity), bank));
  ScaleEvidence result = compute_scale_evidence(contours, resolved_center);
  for (double& value : result.evidence) value /= input.normalization.gain;
  return result;
}

std::vector<ProminentScale> prominent_scales(const ImageView& image, std::optional<Point> center,
                                             const ScaleOptions& options) {
  constexpr double kMaxPrecedence = 4;
  require(std::abs(options.precedence) <= kMaxPrecedence, "precedence is ", options.precedence,
          "; pass an exponent from ", -kMaxPrecedence, " to ", kMaxPrecedence, ", where 0 disables the weighting");
  GrayscaleInput input(image, "image");
  const Point resolved_center = input.resolve_center(center);
  return find_prominent_scales(sum_rectified_bands(std::move(input.intensity), options.bank), resolved_center, options);
}

}  // namespace foveate
