#include "classic/log_polar_sampling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "kernels/bilinear_sampling.hpp"
#include "kernels/log_polar_sampling.hpp"

namespace foveate {
namespace {

/// The first zero of the Bessel filter whose cutoff is the Nyquist frequency, in sample spacings: 3.8317 / pi.
constexpr double kBesselLobeRadiusPerSpacing = 1.21967;

bool is_within_pixel_area(const ConstImageSpan& image, double x, double y) {
  return x >= -0.5 && y >= -0.5 && x <= image.width - 0.5 && y <= image.height - 0.5;
}

/// Samples the rings of a log-polar map. It keeps a reference to `image`.
class RingSampler {
 public:
  RingSampler(const FloatImage& image, int angle_count, Point center)
      : image_(image),
        angle_count_(angle_count),
        center_x_(static_cast<float>(center.x)),
        center_y_(static_cast<float>(center.y)),
        is_symmetric_(2 * center.x == image.width - 1 && 2 * center.y == image.height - 1 && angle_count % 2 == 0 &&
                      image.width >= kLaneCount),
        scratch_(angle_count + 4, 5, 0),
        columns_(angle_count) {
    for (int k = 0; k < angle_count; ++k) {
      cosines_[k] = static_cast<float>(std::cos(2 * kPi * k / angle_count));
      sines_[k] = static_cast<float>(std::sin(2 * kPi * k / angle_count));
    }
  }

  /// Writes the samples that lie within the image to their columns of `output`. `spacing` is their distance in pixels.
  void sample_ring(float radius, double spacing, float* output) {
    // Near the center, where `spacing` is at most 1 pixel, bilinear interpolation cannot alias.
    const bool is_filtered = spacing > 1;
    const auto lobe_radius = static_cast<float>(kBesselLobeRadiusPerSpacing * spacing);
    if (is_filtered && is_symmetric_) return sample_mirrored_quadrants(radius, lobe_radius, output);
    const int count = collect_valid_positions(radius, angle_count_);
    float* destination = count == angle_count_ ? output : values_;
    if (is_filtered) {
      kernels::sample_bessel(image_, x_, y_, count, lobe_radius, destination);
    } else {
      kernels::sample_points(image_, {}, x_, y_, count, destination);
    }
    if (destination == output) return;
    for (int i = 0; i < count; ++i) output[columns_[i]] = values_[i];
  }

 private:
  /// Sets x_, y_ and columns_ for those of the first `column_count` samples that lie within the image, and returns
  /// their number.
  int collect_valid_positions(float radius, int column_count) {
    for (int k = 0; k < column_count; ++k) {
      x_[k] = center_x_ + radius * cosines_[k];
      y_[k] = center_y_ - radius * sines_[k];
      columns_[k] = k;
    }
    if (is_within_pixel_area(image_, center_x_ - radius, center_y_ - radius) &&
        is_within_pixel_area(image_, center_x_ + radius, center_y_ + radius)) {
      return column_count;
    }
    int count = 0;
    for (int k = 0; k < column_count; ++k) {
      if (!is_within_pixel_area(image_, x_[k], y_[k])) continue;
      x_[count] = x_[k];
      y_[count] = y_[k];
      columns_[count++] = k;
    }
    return count;
  }

  /// Computes the filter weights for the first quadrant only, and applies them to all four.
  void sample_mirrored_quadrants(float radius, float lobe_radius, float* output) {
    const int count = collect_valid_positions(radius, angle_count_ / 4 + 1);
    kernels::sample_bessel_mirrored(image_, x_, y_, count, lobe_radius, values_);
    const float* value = values_;
    for (int i = 0; i < count; ++i) {
      const int k = columns_[i];
      for (const int column : {k, angle_count_ / 2 - k, k > 0 ? angle_count_ - k : 0, angle_count_ / 2 + k})
        output[column] = *value++;
    }
  }

  const FloatImage& image_;
  int angle_count_;
  float center_x_, center_y_;
  bool is_symmetric_;  // whether reflecting the image about either axis maps each ring's samples onto each other
  FloatImage scratch_;
  float* cosines_ = scratch_.get_row(0);
  float* sines_ = scratch_.get_row(1);
  float* x_ = scratch_.get_row(2);
  float* y_ = scratch_.get_row(3);
  float* values_ = scratch_.get_row(4);
  std::vector<int> columns_;
};

}  // namespace

double compute_ring_radius(const LogPolarOptions& map, int ring_index) {
  return map.radius * std::pow(map.growth, ring_index + 1 - map.rings);
}

FloatImage warp_to_log_polar(const FloatImage& image, const LogPolarOptions& map, Point center, float fill_value) {
  const double spacing_per_radius = std::max(2 * kPi / map.angles, std::log(map.growth));
  RingSampler sampler(image, map.angles, center);
  FloatImage samples(map.angles, map.rings, fill_value);
  double radius = map.radius;
  for (int ring = map.rings - 1; ring >= 0; --ring, radius /= map.growth)
    sampler.sample_ring(static_cast<float>(radius), radius * spacing_per_radius, samples.get_row(ring));
  return samples;
}

FloatImage warp_from_log_polar(const ConstImageSpan& samples, const LogPolarOptions& map, Point center, int width,
                               int height) {
  // An extra column repeats angle 0 at 360 degrees. An extra row on each side fills the image's center and corners.
  FloatImage padded(map.angles + 1, map.rings + 2);
  for (int ring = 0; ring < map.rings; ++ring) {
    *std::copy_n(samples.get_row(ring), map.angles, padded.get_row(ring + 1)) = samples.at(0, ring);
  }
  const auto fill_with_ring_mean = [&](int row, int ring) {
    const double sum = std::accumulate(samples.get_row(ring), samples.get_row(ring) + map.angles, 0.0);
    std::fill_n(padded.get_row(row), padded.width, static_cast<float>(sum / map.angles));
  };
  fill_with_ring_mean(0, 0);
  fill_with_ring_mean(map.rings + 1, map.rings - 1);

  const double rows_per_octave = 1 / std::log2(map.growth);
  const kernels::LogPolarLayout layout{static_cast<float>(center.x), static_cast<float>(center.y),
                                       static_cast<float>(map.angles), static_cast<float>(rows_per_octave),
                                       static_cast<float>(map.rings - std::log2(map.radius) * rows_per_octave)};
  FloatImage image(width, height);
  kernels::unwrap_log_polar(padded, layout, image);
  return image;
}

}  // namespace foveate
