#include "locate/window_comparison.hpp"

#include <cmath>

#include "locate/least_squares.hpp"

namespace foveate::locate {
namespace {

// Lengths are multiples of `pixel_size`.
constexpr double kBlockSize = 4;     // a window is 2 x 2 blocks
constexpr double kBorderWidth = 3;   // the weight rises over this width, since a crop's margin shows its surroundings
constexpr double kCornerWidth = 16;  // the same along the sum of both border distances, since corner radii vary
constexpr double kMaxFirstDisplacement = 1.2;
constexpr double kMaxSecondDisplacement = 0.6;
constexpr double kMaxLinearDisplacement = 0.4;  // a window that is displaced further is resampled and fitted again
constexpr double kOffsetDiscount = 0.8;

/// The indices of the weighted sums over a block or a window.
enum Moment {
  Weight,
  Dxx,
  Dxy,
  Dyy,
  DxError,
  DyError,
  Error,
  SquaredError,
  Predicted,
  SquaredPredicted,
  SquaredValue,
  RedError,
  BlueError,
  MomentCount
};
using Moments = Vector<MomentCount>;

struct WindowFit {
  Point shift;
  double squared_error = 0;  // the sum that remains
};

/// Fits a shift of at most `max_displacement`, to first order.
WindowFit fit_window(const Moments& window, double max_displacement) {
  constexpr double kRelativeRidge = 0.02;  // limits the shift along a straight edge
  const double ridge = kRelativeRidge * (window[Dxx] + window[Dyy]);
  const auto [x, y] = solve_normal_equations<2>(
      {{{window[Dxx] + ridge, window[Dxy]}, {window[Dxy], window[Dyy] + ridge}}}, {window[DxError], window[DyError]});
  const Point shift = max_displacement / std::max(length({x, y}), max_displacement) * Point{x, y};
  const double explained = 2 * dot(shift, {window[DxError], window[DyError]}) - square(shift.x) * window[Dxx] -
                           2 * shift.x * shift.y * window[Dxy] - square(shift.y) * window[Dyy];
  const double offset_error = kOffsetDiscount * square(window[Error]) / window[Weight];
  return {shift, std::max(window[SquaredError] - std::max(explained, offset_error), 0.0)};
}

FloatImage compute_pixel_weights(const ConstImageSpan& opacity, double pixel_size) {
  const double min_side = std::min(opacity.width, opacity.height);
  const double border_width = std::min(kBorderWidth * pixel_size, min_side / 6);
  const double corner_width = std::min(kCornerWidth * pixel_size, min_side / 2.75);
  FloatImage weights = copy_image(opacity);
  for (int y = 0; y < weights.height; ++y) {
    for (int x = 0; x < weights.width; ++x) {
      const double dx = std::min(x, weights.width - 1 - x) + 0.5, dy = std::min(y, weights.height - 1 - y) + 0.5;
      const double depth = std::min({std::min(dx, dy) / border_width, (dx + dy) / corner_width, 1.0});
      weights.at(x, y) *= static_cast<float>(square(square(depth)));
    }
  }
  return weights;
}

}  // namespace

std::vector<WindowComparison> compare_windows(const ConstImageSpan& prediction, const ConstImageSpan& instance,
                                              const std::vector<FloatImage>& chroma_errors,
                                              const ConstImageSpan& opacity, double pixel_size) {
  const int block_size = static_cast<int>(std::lround(kBlockSize * pixel_size));
  const FloatImage weights = compute_pixel_weights(opacity, pixel_size);
  const auto accumulate_moments = [&](int column, int row, int size, const ConstImageSpan& gradient_source,
                                      const auto& read_instance) {
    Moments moments{};
    for (int y = row * block_size; y < std::min(row * block_size + size, weights.height); ++y) {
      for (int x = column * block_size; x < std::min(column * block_size + size, weights.width); ++x) {
        const auto [left, right, above, below] = get_neighbors(gradient_source, x, y);
        const double dx = (right - left) / 2, dy = (below - above) / 2;
        const double predicted = prediction.at(x, y), value = read_instance(x, y), error = value - predicted;
        const double red_error = chroma_errors.empty() ? 0 : chroma_errors[0].at(x, y);
        const double blue_error = chroma_errors.empty() ? 0 : chroma_errors[1].at(x, y);
        add_scaled(moments,
                   Moments{1, dx * dx, dx * dy, dy * dy, dx * error, dy * error, error, error * error, predicted,
                           predicted * predicted, value * value, red_error, blue_error},
                   weights.at(x, y));
      }
    }
    return moments;
  };
  // With the gradient of the mean of both images, the fit of the shift is accurate to second order.
  const FloatImage means = average_images(prediction, instance);
  const int column_count = std::max(ceil_div(weights.width, block_size), 2);
  const int row_count = std::max(ceil_div(weights.height, block_size), 2);
  std::vector<Moments> blocks(static_cast<std::size_t>(column_count) * row_count);
  for (int i = 0; i < column_count * row_count; ++i)
    blocks[i] = accumulate_moments(i % column_count, i / column_count, block_size, means,
                                   [&](int x, int y) { return instance.at(x, y); });

  const double area = std::min(square(2.0 * block_size), 1.0 * weights.width * weights.height);
  std::vector<WindowComparison> comparisons;
  for (int row = 0; row + 1 < row_count; ++row) {
    for (int column = 0; column + 1 < column_count; ++column) {
      Moments window{};
      for (const int offset : {0, 1, column_count, column_count + 1})
        add_scaled(window, blocks[row * column_count + column + offset], 1);
      if (window[Weight] == 0) continue;
      const auto compute_variance = [&](double sum, double squared_sum) {
        return std::max(squared_sum - square(sum) / window[Weight], 0.0) / area;
      };
      const double template_variance = compute_variance(window[Predicted], window[SquaredPredicted]);
      const double image_variance = compute_variance(window[Predicted] + window[Error], window[SquaredValue]);
      WindowFit fit = fit_window(window, kMaxFirstDisplacement * pixel_size);
      constexpr double kMinRefitVariance = 16;  // a weaker error does not affect the score
      if (length(fit.shift) > kMaxLinearDisplacement * pixel_size && fit.squared_error > kMinRefitVariance * area) {
        const Moments shifted = accumulate_moments(column, row, 2 * block_size, prediction, [&](int x, int y) {
          return interpolate_pixel(instance, Point{1.0 * x, 1.0 * y} - fit.shift);
        });
        fit.squared_error =
            std::min(fit.squared_error, fit_window(shifted, kMaxSecondDisplacement * pixel_size).squared_error);
      }
      const double centrality =
          (1 - std::abs(2.0 * (column + 1) / column_count - 1)) * (1 - std::abs(2.0 * (row + 1) / row_count - 1));
      comparisons.push_back({window[Weight] / area, template_variance, image_variance, fit.squared_error / area,
                             length(fit.shift), length({window[RedError], window[BlueError]}) / area, centrality});
    }
  }
  return comparisons;
}

}  // namespace foveate::locate
