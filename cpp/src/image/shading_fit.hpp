// A robust model of the colors of one surface, from a few hundred samples.
#pragma once

#include <array>
#include <vector>

#include "foveate/geometry.hpp"

namespace foveate {

/// Gray images use only the first channel.
using Color = std::array<double, 3>;

/// Returns the largest absolute difference of a channel.
double compute_max_channel_difference(const Color& a, const Color& b);

/// Returns the color of point `index` in the output of sample_image for `count` points and 1 or 3 channels.
inline Color get_sampled_color(const std::vector<double>& values, std::size_t count, std::size_t index) {
  return values.size() < 3 * count ? Color{values[index], 0, 0}
                                   : Color{values[index], values[count + index], values[2 * count + index]};
}

struct ShadingSample {
  Point position;        ///< within about 1 of the origin
  Color color{};         ///< observed
  Color reference{};     ///< the surface's known pattern, with a range of about 1; zero for a uniform surface
  double allowance = 0;  ///< added to the tolerance of this sample
};

/// Each channel is an affine function of the position and of the same channel of the reference.
struct ShadingModel {
  int channel_count = 1;
  std::array<std::array<double, 4>, 3> coefficients{};  ///< of 1, the reference, x and y
  double tolerance = 0;                                 ///< the largest residual of an inlier

  Color predict_color(Point position, const Color& reference = {}) const;
  double compute_residual(const ShadingSample& sample) const {
    return compute_max_channel_difference(sample.color, predict_color(sample.position, sample.reference));
  }
  bool is_inlier(const ShadingSample& sample) const { return compute_residual(sample) <= tolerance + sample.allowance; }
};

/// Fits the largest consistent subset of `samples`, which is not empty. The tolerance follows the inliers' noise,
/// within `tolerance_range`.
ShadingModel fit_shading(const std::vector<ShadingSample>& samples, int channel_count, Range tolerance_range);

}  // namespace foveate
