#include "image/edge_profile.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "geometry/polygon.hpp"

namespace foveate {
namespace {

constexpr double kMinProfileSmoothing = 1;        // in pixels
constexpr double kSmoothingPerBlur = 0.7;         // more would merge adjacent edges
constexpr double kMinCentroidWindowRadius = 1.5;  // covers a sharp edge after bilinear interpolation
constexpr double kCentroidWindowRadiusPerBlur = 2;
constexpr int kCentroidIterationCount = 3;
constexpr double kDifferenceVariance = 1.0 / 12;  // that a difference of adjacent samples adds to the blur
constexpr double kMinRelativeEdgeContrast = 0.5;

}  // namespace

EdgeProfiler::EdgeProfiler(const ImageView& image, double blur)
    : image_(image),
      smoothing_sigma_(std::max(kSmoothingPerBlur * blur, kMinProfileSmoothing)),
      contrast_per_gradient_(std::sqrt(2 * kPi * (square(blur) + square(smoothing_sigma_)))),
      window_radius_(std::max(kCentroidWindowRadiusPerBlur * blur, kMinCentroidWindowRadius)),
      derivative_(static_cast<std::size_t>(std::ceil(3 * smoothing_sigma_))),
      margin_(2 + std::max(static_cast<int>(derivative_.size()), static_cast<int>(std::ceil(2 * window_radius_)))) {
  double ramp_response = 0;
  for (std::size_t k = 0; k < derivative_.size(); ++k) {
    const double offset = static_cast<double>(k) + 1;
    derivative_[k] = offset * std::exp(-square(offset / smoothing_sigma_) / 2);
    ramp_response += 2 * offset * derivative_[k];
  }
  for (double& weight : derivative_) weight /= ramp_response;
}

void EdgeProfiler::sample_profile(int line_count) {
  const Point normal = compute_left_normal(direction_);
  points_.resize(static_cast<std::size_t>(sample_count_) * line_count);
  for (int line = 0; line < line_count; ++line) {
    const Point first = start_ + (line - (line_count - 1) / 2.0) * normal - margin_ * direction_;
    for (int i = 0; i < sample_count_; ++i)
      points_[static_cast<std::size_t>(i) * line_count + line] = first + i * direction_;
  }
  sample_image(image_, points_, image_.channels, Interpolation::Bilinear, profile_);
  for (std::size_t i = 0; line_count > 1 && i < profile_.size() / line_count; ++i) {
    const double* values = &profile_[i * line_count];
    profile_[i] = std::accumulate(values, values + line_count, 0.0) / line_count;
  }
}

double EdgeProfiler::compute_gradient(int channel, int index) const {
  const double* center = &profile_[static_cast<std::size_t>(channel) * sample_count_ + index];
  double gradient = 0;
  for (int k = 1; k <= static_cast<int>(derivative_.size()); ++k)
    gradient += derivative_[k - 1] * (center[k] - center[-k]);
  return gradient;
}

const std::vector<ProfileEdge>& EdgeProfiler::detect_edges(Point start, Point end, int line_count) {
  edges_.clear();
  const double segment_length = length(end - start);
  // The bound also rejects NaN, and the segments of an absurd transform.
  if (!(segment_length > 0 && segment_length <= 2.0 * (image_.width + image_.height))) return edges_;
  start_ = start;
  direction_ = (1 / segment_length) * (end - start);
  const int inner_count = static_cast<int>(std::lround(segment_length)) + 1;
  sample_count_ = inner_count + 2 * margin_;
  sample_profile(line_count);
  const auto profile_end = profile_.begin() + std::ptrdiff_t{sample_count_} * image_.channels;
  if (!std::isfinite(std::accumulate(profile_.begin(), profile_end, 0.0))) return edges_;
  energies_.assign(inner_count + 2, 0);
  for (int c = 0; c < image_.channels; ++c) {
    for (int i = 0; i < inner_count + 2; ++i) energies_[i] += square(compute_gradient(c, margin_ - 1 + i));
  }
  for (int i = 1; i <= inner_count; ++i) {
    if (energies_[i] > energies_[i - 1] && energies_[i] >= energies_[i + 1])
      edges_.push_back({i - 1.0, contrast_per_gradient_ * std::sqrt(energies_[i])});
  }
  return edges_;
}

double EdgeProfiler::compute_window_weight(double distance) const {
  return std::clamp(2 - std::abs(distance) / window_radius_, 0.0, 1.0);
}

double EdgeProfiler::estimate_blur_variance(double windowed_variance) const {
  constexpr int kIterationCount = 4, kQuadratureCount = 12;
  const double step = 2 * window_radius_ / kQuadratureCount;
  if (!(windowed_variance > square(step))) return std::max(windowed_variance, 0.0);  // the window truncates nothing
  double variance = windowed_variance;
  for (int iteration = 0; iteration < kIterationCount; ++iteration) {
    double total = 0, second_moment = 0;
    for (int k = 0; k < kQuadratureCount; ++k) {
      const double distance = (k + 0.5) * step;
      const double weight = compute_window_weight(distance) * std::exp(-square(distance) / (2 * variance));
      total += weight;
      second_moment += weight * square(distance);
    }
    variance *= windowed_variance * total / second_moment;
  }
  return variance;
}

LocatedEdge EdgeProfiler::locate_edge(const ProfileEdge& edge) const {
  const int peak = margin_ + static_cast<int>(edge.offset);
  std::array<double, 4> color_axis{};
  for (int c = 0; c < image_.channels; ++c) color_axis[c] = compute_gradient(c, peak) / edge.contrast;
  double center = peak, variance = 0;
  for (int iteration = 0; iteration < kCentroidIterationCount; ++iteration) {
    double total = 0, first_moment = 0, second_moment = 0;
    // Difference i lies between the samples i and i + 1.
    const int last = std::min(static_cast<int>(center + 2 * window_radius_), sample_count_ - 2);
    for (int i = std::max(static_cast<int>(center - 2 * window_radius_), 0); i <= last; ++i) {
      double difference = 0;
      for (int c = 0; c < image_.channels; ++c) {
        const double* values = &profile_[static_cast<std::size_t>(c) * sample_count_ + i];
        difference += color_axis[c] * (values[1] - values[0]);
      }
      const double distance = i + 0.5 - center;
      const double weight = difference * compute_window_weight(distance);
      total += weight;
      first_moment += weight * distance;
      second_moment += weight * square(distance);
    }
    // An opposite edge within the window cancels `total`. The gradient's maximum is then the better estimate.
    if (!(total > 0) || std::abs(center + first_moment / total - peak) > window_radius_) {
      const double* energy = &energies_[peak - margin_ + 1];
      const auto get_ratio = [energy](int k) { return static_cast<float>(std::sqrt(energy[k] / energy[0])); };
      return {start_ + (edge.offset + interpolate_parabolic_peak(get_ratio(-1), 1, get_ratio(1))) * direction_, 0};
    }
    center += first_moment / total;
    variance = second_moment / total - kDifferenceVariance;
  }
  return {start_ + (center - margin_) * direction_, variance};
}

std::optional<LocatedEdge> EdgeProfiler::locate_central_edge(Point start, Point end, double min_contrast) {
  for (const ProfileEdge& edge : detect_edges(start, end, kProfileLineCount))
    min_contrast = std::max(min_contrast, kMinRelativeEdgeContrast * edge.contrast);
  const double midpoint = length(end - start) / 2;
  const ProfileEdge* nearest = nullptr;
  for (const ProfileEdge& edge : edges_) {
    if (edge.contrast >= min_contrast &&
        (nearest == nullptr || std::abs(edge.offset - midpoint) < std::abs(nearest->offset - midpoint)))
      nearest = &edge;
  }
  return nearest == nullptr ? std::nullopt : std::optional{locate_edge(*nearest)};
}

}  // namespace foveate
