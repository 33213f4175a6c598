#include "score/photometric_residual.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "image/gaussian_filter.hpp"
#include "image/tiling.hpp"
#include "kernels/photometric_moments.hpp"

namespace foveate {
namespace {

FloatImage apply_high_pass(const ConstImageSpan& image, const kernels::FilterKernel& low_pass_kernel) {
  FloatImage filtered = blur_image(image, low_pass_kernel);
  kernels::subtract_images(image, filtered, filtered);
  return filtered;
}

/// Renders `intensity_template` into an image of the size of `window`, with a blur of `render_sigma` window pixels.
/// `to_window` maps the template's pixels to the window's.
FloatImage render_intensity_template(const IntensityTemplate& intensity_template, const Similarity& to_window,
                                     const Box& window, float render_sigma) {
  constexpr float kBilinearVariance = 0.2F;  // the blur that bilinear sampling adds, in squared pixels
  const auto target_sigma = static_cast<float>(render_sigma / to_window.get_scale());
  const float added_sigma =
      compute_incremental_sigma(std::sqrt(square(intensity_template.blur) + kBilinearVariance), target_sigma);
  const FloatImage blurred_template(intensity_template.width, intensity_template.height);
  kernels::filter_separable(ArrayView2D<const std::uint8_t>{intensity_template.pixels.data(), intensity_template.width,
                                                            intensity_template.height, intensity_template.width},
                            make_gaussian_kernel(std::min(added_sigma, kMaxKernelSigma)), 1, blurred_template.get_box(),
                            blurred_template);
  FloatImage rendered(window.width, window.height);
  kernels::warp_affine(blurred_template, to_window.inverse().to_kernel_transform(), rendered);
  return rendered;
}

/// Fits `prediction` to `observation` by least squares, on the pixels that `gradient_energy` selects, and iterates on
/// the blur of `prediction`. Returns the residual as a fraction of the energy of `observation`.
float fit_photometric_residual(const ConstImageSpan& prediction, const ConstImageSpan& observation,
                               const ConstImageSpan& gradient_energy, const ScoreParameters& parameters) {
  constexpr int kTermCount = kernels::kPhotometricTermCount, kUnknownCount = kTermCount - 1;
  float blur_variance = square(Pyramid::kLevelSigma) - square(parameters.photometric_render_sigma);
  float residual_fraction = 1;
  for (int iteration = 0; iteration < parameters.photometric_max_iterations; ++iteration) {
    const FloatImage blurred_prediction = blur_image(prediction, make_gaussian_kernel(std::sqrt(blur_variance)));
    const kernels::PhotometricMoments sums = kernels::compute_photometric_moments(
        blurred_prediction, observation, gradient_energy, square(parameters.photometric_min_gradient));
    const auto moments = Eigen::Matrix<float, kTermCount, kTermCount>(sums.data()).cast<double>().eval();
    Eigen::Matrix<double, kUnknownCount, kUnknownCount> matrix = moments.topLeftCorner<kUnknownCount, kUnknownCount>();
    matrix.diagonal().array() += 1e-6 * matrix(0, 0) + 1;  // a ridge term, since a disc does not constrain rotation
    const Eigen::Matrix<double, kUnknownCount, 1> rhs = moments.topRightCorner<kUnknownCount, 1>();
    const Eigen::Matrix<double, kUnknownCount, 1> coefficients = matrix.llt().solve(rhs);
    if (coefficients[0] == 0) break;
    residual_fraction =
        static_cast<float>(std::max(1 - coefficients.dot(rhs) / moments(kUnknownCount, kUnknownCount), 0.0));
    // Coefficient 0 is the gain, and coefficient 1 is the gain times the change of blur variance.
    const float variance_step = std::clamp(static_cast<float>(coefficients[1] / coefficients[0]), -blur_variance,
                                           parameters.photometric_max_variance_step);
    if (std::abs(variance_step) < parameters.photometric_convergence_threshold) break;
    blur_variance += variance_step;
  }
  return residual_fraction;
}

}  // namespace

std::vector<float> compute_photometric_residuals(const Pyramid& pyramid, int level, Point center, double radius,
                                                 const std::vector<PosedTemplate>& posed_templates,
                                                 const ScoreParameters& parameters) {
  const double level_scale = 1.0 / (1 << level);
  const Box window =
      expand_box(compute_sampling_box(level_scale * center.x, level_scale * center.y, level_scale * radius),
                 parameters.photometric_window_margin, pyramid.get_level_box(level));
  std::vector<float> residuals(posed_templates.size(), 1);
  if (std::min(window.width, window.height) < parameters.photometric_window_margin) return residuals;

  const kernels::FilterKernel low_pass_kernel = make_gaussian_kernel(parameters.photometric_high_pass_sigma);
  const FloatImage observation = apply_high_pass(
      pyramid.get_level(level, window).get_subview(window.x, window.y, window.width, window.height), low_pass_kernel);
  const Similarity to_window = Similarity::from_scale(level_scale, {-1.0 * window.x, -1.0 * window.y});
  // All templates are compared on the same pixels: those near an edge of any template.
  const FloatImage gradient_energy(window.width + kLaneCount, window.height, 0);
  std::vector<FloatImage> predictions;
  for (const PosedTemplate& posed : posed_templates) {
    const FloatImage rendered = render_intensity_template(*posed.intensity_template,
                                                          to_window * posed.pose * posed.intensity_template->to_object,
                                                          window, parameters.photometric_render_sigma);
    kernels::add_gradient_energy(rendered, gradient_energy);
    predictions.push_back(apply_high_pass(rendered, low_pass_kernel));
  }
  const FloatImage smoothed_energy = blur_image(gradient_energy, 1.0F);
  std::transform(predictions.begin(), predictions.end(), residuals.begin(), [&](const FloatImage& prediction) {
    return fit_photometric_residual(prediction, observation, smoothed_energy, parameters);
  });
  return residuals;
}

}  // namespace foveate
