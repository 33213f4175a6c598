#include "classic/log_polar_laplacian.hpp"

#include "image/gaussian_filter.hpp"

namespace foveate {
namespace {

// The sigmas have Marr's ratio of 1.6, and their difference of Gaussians has the zero crossing of a Laplacian of
// Gaussian with a sigma of 2 samples.
constexpr float kLaplacianCenterSigma = 1.61F;
constexpr float kLaplacianSurroundSigma = 1.6F * kLaplacianCenterSigma;

}  // namespace

FloatImage compute_log_polar_laplacian(const ConstImageSpan& samples) {
  constexpr int kPadding = kernels::FilterKernel::kMaxRadius;
  static const kernels::FilterKernel center_kernel = make_gaussian_kernel(kLaplacianCenterSigma);
  static const kernels::FilterKernel surround_kernel = make_gaussian_kernel(kLaplacianSurroundSigma);
  FloatImage padded(samples.width + 2 * kPadding, samples.height);
  for (int x = 0; x < padded.width; ++x) {
    const int source_x = (x + kPadding * (samples.width - 1)) % samples.width;
    for (int y = 0; y < padded.height; ++y) padded.at(x, y) = samples.at(source_x, y);
  }
  const FloatImage difference = blur_image(padded, center_kernel);
  kernels::subtract_images(difference, blur_image(padded, surround_kernel), difference);
  return copy_image(difference.get_subview(kPadding, 0, samples.width, samples.height));
}

}  // namespace foveate
