#include "locate/appearance_score.hpp"

#include <cmath>
#include <functional>

#include "foveate/options.hpp"
#include "image/gaussian_filter.hpp"
#include "locate/least_squares.hpp"
#include "locate/window_comparison.hpp"

namespace foveate::locate {
namespace {

constexpr double kComparisonSigma = 0.8;  // in pixels of the coarser of the template and the instance
constexpr double kContrastFloor = 0.4;    // relative to the template's contrast; added to that of each window
constexpr double kNoiseFloor = 2;         // in intensity levels; added likewise

// The limits, at each of which the score is kDefaultMinScore. Errors are relative to the contrast.
constexpr double kMaxMeanError = 0.3;
constexpr double kMaxWindowError = 0.2;
constexpr double kMaxResampledWindowError = 0.28;
constexpr double kWindowErrorPerMedianError = 1;  // noise and another rendering raise the errors of all windows
constexpr double kMinPartialCoverage = 0.5;
constexpr double kMaxGainRatio = 1.35;
constexpr double kMaxBrightnessDifference = 30;  // in intensity levels
constexpr double kMaxChromaDifference = 40;      // in the same levels, in the worst window

constexpr double kMaxMatchingError = 0.5;        // of a window that counts toward the coverage
constexpr double kMinComparedCorrelation = 0.8;  // below it, the score is 0 without a comparison of the windows
constexpr double kMaxPartialScore = 0.7;

constexpr std::array<ChannelWeights, 2> kChromaWeights{{{1, -1, 0}, {-0.5F, -0.5F, 1}}};

/// Resamples `source`, whose top left pixel is at `origin` of the image, to the template's pixels.
FloatImage warp_to_template(const SearchImages& images, const ConstImageSpan& source, Point origin,
                            const Similarity& pose) {
  const int sample_count = std::max(static_cast<int>(std::lround(pose.get_scale())), 1);  // per pixel and axis
  const float sample_weight = 1.0F / square(sample_count);
  FloatImage warped(images.opacity.width, images.opacity.height, 0);
  for (int i = 0; i < square(sample_count); ++i) {
    const int sample_row = i / sample_count;
    const Point offset{(i % sample_count + 0.5) / sample_count - 0.5, (sample_row + 0.5) / sample_count - 0.5};
    const auto warp =
        (Similarity::from_scale(1, -1 * origin) * pose * Similarity::from_scale(1, offset - images.get_center()))
            .to_kernel_transform();
    for (int y = 0; y < warped.height; ++y) {
      for (int x = 0; x < warped.width; ++x)
        warped.at(x, y) += sample_weight * interpolate_pixel(source, warp.xx * x + warp.xy * y + warp.x0,
                                                             warp.yx * x + warp.yy * y + warp.y0);
    }
  }
  return warped;
}

struct PhotometricFit {
  double gain = 1;
  double brightness_difference = 0;
  double correlation = 1;
  FloatImage prediction;  // the template with the fitted offset, gain and blur
};

/// Regresses `instance` on a constant, on `pattern` and on a Laplacian, which models a difference in sharpness. It is
/// that of the mean of both images, which is uncorrelated with the error from a displaced edge.
PhotometricFit fit_photometry(const ConstImageSpan& pattern, const ConstImageSpan& instance,
                              const ConstImageSpan& opacity) {
  PhotometricFit fit;
  fit.prediction = FloatImage(pattern.width, pattern.height);
  const FloatImage means = average_images(pattern, instance);
  Matrix<3> normal_matrix{};
  Vector<3> rhs{};
  double squared_sum = 0;
  for (int y = 0; y < pattern.height; ++y) {
    for (int x = 0; x < pattern.width; ++x) {
      const auto [left, right, above, below] = get_neighbors(means, x, y);
      const float laplacian = fit.prediction.at(x, y) = left + right + above + below - 4 * means.at(x, y);
      if (opacity.at(x, y) == 0) continue;
      const Vector<3> basis{1, pattern.at(x, y), laplacian};
      add_outer_product(normal_matrix, basis);
      add_scaled(rhs, basis, instance.at(x, y) - pattern.at(x, y));  // so that an unconstrained gain is 1
      squared_sum += square<double>(instance.at(x, y) - pattern.at(x, y));
    }
  }
  const Vector<3> coefficients = solve_normal_equations(normal_matrix, rhs);
  const double count = normal_matrix[0][0];
  const double variance = normal_matrix[1][1] - square(normal_matrix[0][1]) / count + 1;
  const double covariance = variance + rhs[1] - rhs[0] * normal_matrix[0][1] / count;
  const double instance_variance = 2 * covariance - variance + squared_sum - square(rhs[0]) / count;
  fit.correlation = std::clamp(covariance / std::sqrt(variance * instance_variance), -1.0, 1.0);
  fit.gain = 1 + coefficients[1];
  fit.brightness_difference = rhs[0] / count;
  fit.prediction = combine_images(pattern, fit.prediction, [&](float value, float laplacian) {
    return static_cast<float>(coefficients[0] + fit.gain * value + coefficients[2] * laplacian);
  });
  return fit;
}

/// Returns the instance's chroma minus the template's, for each of kChromaWeights; nothing if either image is gray.
std::vector<FloatImage> compute_chroma_errors(const SearchImages& images, const Similarity& pose) {
  std::vector<FloatImage> errors;
  if (!images.compares_color()) return errors;
  const Box box = images.compute_covered_box(pose, 1);
  for (const ChannelWeights& weights : kChromaWeights) {
    const FloatImage chroma = read_intensity(crop_image(images.image.view, box), images.image.normalization, weights);
    errors.push_back(combine_images(warp_to_template(images, chroma, get_top_left(box), pose),
                                    read_intensity(images.pattern.view, images.pattern.normalization, weights),
                                    std::minus<>()));
  }
  return errors;
}

bool is_zero_where_opaque(const ConstImageSpan& errors, const ConstImageSpan& opacity) {
  const auto [low, high] = kernels::compute_value_range(combine_images(errors, opacity, std::multiplies<>()));
  return std::max(-low, high) <= kExactTolerance;
}

/// Errors are relative to the contrast.
struct WindowSummary {
  double mean_error = 0, median_error = 0, max_error = 0;
  double mean_chroma_error = 0, max_chroma_error = 0;
  double coverage = 0, clutter = 0, displacement = 0;
};

WindowSummary summarize_windows(const std::vector<WindowComparison>& windows, double template_contrast) {
  const double floor_variance = square(kContrastFloor * template_contrast) + square(kNoiseFloor);
  WindowSummary summary;
  std::vector<std::pair<double, double>> errors_and_variances;
  double weight_sum = 0, variance_sum = 0, template_sum = 0, image_sum = 0;
  for (const WindowComparison& window : windows) {
    const double noise_variance = square(kNoiseFloor) * window.weight;
    const double variance = (window.template_variance + window.image_variance) / 2 + noise_variance;
    errors_and_variances.emplace_back(std::sqrt(window.squared_error / (variance + floor_variance)), variance);
    const bool is_matching = window.squared_error <= square(kMaxMatchingError) * variance;
    const double template_stddev = window.centrality * std::sqrt(window.template_variance + noise_variance);
    const double image_stddev = window.centrality * std::sqrt(window.image_variance + noise_variance);
    (is_matching ? summary.coverage : summary.clutter) += is_matching ? template_stddev : image_stddev;
    summary.mean_error += window.squared_error;
    summary.displacement += variance * square(window.displacement);
    summary.mean_chroma_error += window.chroma_error;
    summary.max_chroma_error = std::max(summary.max_chroma_error, window.chroma_error);
    weight_sum += window.weight;
    variance_sum += variance;
    template_sum += template_stddev;
    image_sum += image_stddev;
  }
  summary.coverage /= template_sum;
  summary.clutter /= image_sum;
  summary.mean_error = std::sqrt(summary.mean_error / variance_sum);
  summary.displacement = std::sqrt(summary.displacement / variance_sum);
  summary.mean_chroma_error /= weight_sum;
  std::sort(errors_and_variances.begin(), errors_and_variances.end());
  double cumulative_variance = 0;
  for (const auto& [error, variance] : errors_and_variances) {
    if (cumulative_variance <= variance_sum / 2) summary.median_error = error;
    cumulative_variance += variance;
    summary.max_error = error;
  }
  return summary;
}

/// Maps the largest ratio of a difference to its limit to a score.
double compute_score(std::initializer_list<double> ratios) {
  return std::max(1 - (1 - kDefaultMinScore) * std::max(ratios), 0.0);
}

}  // namespace

AppearanceScore score_appearance(const SearchImages& images, const Similarity& pose) {
  const FloatImage warped = warp_to_template(images, images.image.intensity, {}, pose);
  const auto is_zero = [&](const ConstImageSpan& errors) { return is_zero_where_opaque(errors, images.opacity); };
  if (is_zero(combine_images(warped, images.pattern.intensity, std::minus<>()))) {
    const std::vector<FloatImage> errors = compute_chroma_errors(images, pose);
    if (std::all_of(errors.begin(), errors.end(), is_zero)) return {1, 0, 1, 1, 0, 0};
  }

  const double scale = pose.get_scale(), pixel_size = std::max(1 / scale, 1.0);
  const auto sigma = static_cast<float>(kComparisonSigma * pixel_size);
  const FloatImage blurred_opacity = blur_image(images.opacity, sigma);
  const auto blur_opaque_pixels = [&](const ConstImageSpan& values) {
    return divide_by_opacity(blur_image(combine_images(values, images.opacity, std::multiplies<>()), sigma),
                             blurred_opacity);
  };
  const FloatImage pattern = blur_opaque_pixels(images.pattern.intensity), instance = blur_opaque_pixels(warped);
  const PhotometricFit photometry = fit_photometry(pattern, instance, images.opacity);
  const double brightness_ratio = std::abs(photometry.brightness_difference) / kMaxBrightnessDifference;
  if (!(photometry.gain > 0) || compute_score({brightness_ratio}) == 0) return {};
  if (!images.is_textured && photometry.correlation < kMinComparedCorrelation) return {};
  const std::vector<FloatImage> chroma_errors = compute_chroma_errors(images, pose);
  const double contrast = compute_masked_stddev(pattern, images.opacity);
  const auto compare_with = [&](const ConstImageSpan& prediction) {
    return summarize_windows(compare_windows(prediction, instance, chroma_errors, images.opacity, pixel_size),
                             contrast);
  };
  const WindowSummary summary = compare_with(photometry.prediction);
  const double resampling = linear_step(static_cast<float>(std::abs(scale - 1)), 0.01F, 0.03F);
  const double max_window_error = kMaxWindowError + resampling * (kMaxResampledWindowError - kMaxWindowError) +
                                  kWindowErrorPerMedianError * summary.median_error;
  const double score = compute_score({summary.mean_error / kMaxMeanError, summary.max_error / max_window_error,
                                      std::abs(std::log(photometry.gain)) / std::log(kMaxGainRatio), brightness_ratio,
                                      summary.max_chroma_error / kMaxChromaDifference});
  double partial_score = 0;
  if (images.is_textured && score < kMaxPartialScore) {
    const double coverage = compare_with(pattern).coverage;  // changed regions bias the photometric fit
    partial_score =
        std::min(kMaxPartialScore, compute_score({(1 - coverage) / (1 - kMinPartialCoverage), brightness_ratio,
                                                  2 * summary.mean_chroma_error / kMaxChromaDifference}));
  }
  return {
      score, partial_score, photometry.correlation, summary.coverage, summary.clutter, scale * summary.displacement};
}

}  // namespace foveate::locate
