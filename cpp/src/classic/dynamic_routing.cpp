#include "classic/dynamic_routing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "foveate/attention.hpp"
#include "kernels/matrix_multiply.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

constexpr double kRoutingRadiusInSigmas = 4;  // the truncated tails of the Gaussian have a mass below 1e-4

/// The Gaussian routing weights W along one image axis.
struct RoutingAxis {
  RoutingAxis(int pixel_count, double center, double step, double blur_sigma, int side)
      : length(pixel_count), start(center - step * (side - 1) / 2), alpha(step), sigma(std::max(blur_sigma, 1.0)) {}

  /// Output `i` reads the input pixels in the half-open range [get_begin(i), get_end(i)).
  int get_begin(int i) const { return clamp_index(std::ceil(start + alpha * i - kRoutingRadiusInSigmas * sigma)); }
  int get_end(int i) const { return clamp_index(std::floor(start + alpha * i + kRoutingRadiusInSigmas * sigma) + 1); }
  int clamp_index(double pixel) const { return static_cast<int>(std::clamp<double>(pixel, 0, length)); }

  /// Returns the weight of input `pixel` in output `i`. The weights of one output sum to 1 over an unbounded axis.
  float compute_weight(int i, int pixel) const {
    const auto distance = static_cast<float>((start + alpha * i - pixel) / sigma);
    return std::exp(-square(distance) / 2) / static_cast<float>(sigma * std::sqrt(2 * kPi));
  }

  int length;
  double start, alpha;  ///< output i is centered on the input coordinate start + alpha * i
  double sigma;         ///< at least 1 input pixel, or a magnified image would show the pixel grid
};

/// Resamples `input` vertically to `side` rows and returns the transpose. Row 0 of `input` has the coordinate
/// `row_offset` on `axis`. Weights that fall outside the image multiply `background`.
FloatImage route_and_transpose(const ConstImageSpan& input, int row_offset, const RoutingAxis& axis, int side,
                               float background) {
  FloatImage output(side, input.width);
  const FloatImage routed_row(input.width, 1);
  std::vector<float> weights;
  for (int i = 0; i < side; ++i) {
    const int begin = axis.get_begin(i);
    const int count = axis.get_end(i) - begin;
    weights.resize(count);
    for (int k = 0; k < count; ++k) weights[k] = axis.compute_weight(i, begin + k);
    kernels::multiply_matrices({weights.data(), count, 1, 0},
                               input.get_subview(0, count > 0 ? begin - row_offset : 0, input.width, count),
                               routed_row);
    const float background_term = background * (1 - std::accumulate(weights.begin(), weights.end(), 0.0F));
    for (int x = 0; x < input.width; ++x) output.at(i, x) = routed_row.at(x, 0) + background_term;
  }
  return output;
}

void check_routed_side(int side) {
  constexpr int kMaxSide = 8192;
  require(side >= 1 && side <= kMaxSide, "side is ", side, "; pass a number of pixels from 1 to ", kMaxSide);
}

FloatImage route_pixels(const ConstImageSpan& image, float background, Point center, double alpha, double sigma,
                        int side) {
  const RoutingAxis x_axis(image.width, center.x, alpha, sigma, side);
  const RoutingAxis y_axis(image.height, center.y, alpha, sigma, side);
  const int left = x_axis.get_begin(0);
  const ConstImageSpan columns = image.get_subview(left, 0, x_axis.get_end(side - 1) - left, image.height);
  return route_and_transpose(route_and_transpose(columns, 0, y_axis, side, background), left, x_axis, side, background);
}

/// Routes a structure of radius `size` to kRoutedShare of `side`.
FloatImage route_size(const GrayscaleInput& input, Point center, double size, int side) {
  const double alpha = size / (kRoutedShare * side);
  return route_pixels(input.intensity, input.background, center, alpha, alpha, side);
}

}  // namespace

FloatImage route_flattened_image(FlattenedImage& image, Point center, double alpha, int side) {
  constexpr double kMinLevelAlpha = 1.5;  // leaves a sigma of at least 1.3 level pixels, which does not alias
  const int level_index =
      std::clamp(static_cast<int>(std::log2(alpha / kMinLevelAlpha)), 0, image.octaves.find_level_within(1));
  const double scale = std::ldexp(1.0, -level_index);
  const double sigma = std::sqrt(square(alpha) - OctaveStack::compute_level_variance(level_index));
  return route_pixels(image.octaves.get_level(level_index), image.background, {scale * center.x, scale * center.y},
                      scale * alpha, scale * sigma, side);
}

Image rescale(const ImageView& image, double size, std::optional<Point> center, int side) {
  require(size > 0 && size <= kMaxImageSide, "size is ", size, "; pass a radius in pixels, above 0 and at most ",
          kMaxImageSide);
  check_routed_side(side);
  const GrayscaleInput input(image, "image");
  return denormalize_image(route_size(input, input.resolve_center(center), size, side), input.normalization);
}

Image rescale(const ImageView& image, const std::vector<double>& activity, std::optional<Point> center, int side) {
  constexpr double kMinRelativeActivity = 1e-5;  // nodes below this fraction of the mean activity are skipped
  const double total_activity = std::accumulate(activity.begin(), activity.end(), 0.0);
  require(activity.size() >= 2 && total_activity > 0 && std::isfinite(total_activity) &&
              *std::min_element(activity.begin(), activity.end()) >= 0,
          "size is no field's activity: it has ", activity.size(), " values that sum to ", total_activity,
          "; pass at least 2 finite, nonnegative values with a positive sum, or a single radius");
  check_routed_side(side);
  const GrayscaleInput input(image, "image");
  const Point resolved_center = input.resolve_center(center);
  const std::vector<double> sizes = field_sizes(image.width, image.height, static_cast<int>(activity.size()));
  const FloatImage mean(side, side, 0);
  double accumulated_activity = 0;
  for (std::size_t node = 0; node < sizes.size(); ++node) {
    if (activity[node] / total_activity * static_cast<double>(sizes.size()) < kMinRelativeActivity) continue;
    accumulated_activity += activity[node];
    const auto weight = static_cast<float>(activity[node] / accumulated_activity);
    const FloatImage routed = route_size(input, resolved_center, sizes[node], side);
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) mean.at(x, y) += weight * (routed.at(x, y) - mean.at(x, y));
    }
  }
  return denormalize_image(mean, input.normalization);
}

}  // namespace foveate
