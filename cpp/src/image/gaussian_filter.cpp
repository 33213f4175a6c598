#include "image/gaussian_filter.hpp"

#include <algorithm>
#include <cmath>
#include "util/deadline.hpp"

namespace foveate {
namespace {

constexpr float kTruncationSigmas = 2.6F;         // the discarded tails have less than 1% of the weight
constexpr int kVarianceCorrectionIterations = 4;  // enough for the variance to converge
constexpr int kRowsPerCancellationCheck = 512;

FloatImage filter_image(const ConstImageSpan& input, const kernels::FilterKernel& kernel, int decimation) {
  FloatImage output(ceil_div(input.width, decimation), ceil_div(input.height, decimation));
  for (int top = 0; top < output.height; top += kRowsPerCancellationCheck) {
    if (top > 0) check_cancellation();
    const Box rows{0, top, output.width, std::min(kRowsPerCancellationCheck, output.height - top)};
    kernels::filter_separable(input, kernel, decimation, rows, output);
  }
  return output;
}

}  // namespace

kernels::FilterKernel make_gaussian_kernel(float sigma) {
  kernels::FilterKernel kernel;
  kernel.radius =
      std::clamp(static_cast<int>(std::ceil(kTruncationSigmas * sigma - 0.25F)), 1, kernels::FilterKernel::kMaxRadius);
  if (kernel.radius == 1) {
    kernel.weights = {1 - square(sigma), square(sigma) / 2};
    return kernel;
  }
  // Truncation reduces the variance, so increase that of the untruncated Gaussian until the kernel's is sigma^2.
  float untruncated_variance = square(sigma);
  for (int iteration = 0; iteration < kVarianceCorrectionIterations; ++iteration) {
    float total_weight = kernel.weights[0] = 1;
    float second_moment = 0;
    for (int k = 1; k <= kernel.radius; ++k) {
      kernel.weights[k] = std::exp(-static_cast<float>(k * k) / (2 * untruncated_variance));
      total_weight += 2 * kernel.weights[k];
      second_moment += 2 * kernel.weights[k] * static_cast<float>(k * k);
    }
    for (float& weight : kernel.weights) weight /= total_weight;
    untruncated_variance *= square(sigma) * total_weight / second_moment;
  }
  return kernel;
}

FloatImage blur_image(const ConstImageSpan& input, const kernels::FilterKernel& kernel) {
  return filter_image(input, kernel, 1);
}

FloatImage blur_image(const ConstImageSpan& input, float sigma) {
  const int pass_count = std::max(1, static_cast<int>(std::ceil(square(sigma / kMaxKernelSigma))));
  const kernels::FilterKernel kernel = make_gaussian_kernel(sigma / std::sqrt(static_cast<float>(pass_count)));
  FloatImage output = blur_image(input, kernel);
  for (int pass = 1; pass < pass_count; ++pass) output = blur_image(output, kernel);
  return output;
}

FloatImage downsample_image(const ConstImageSpan& input, const kernels::FilterKernel& kernel) {
  return filter_image(input, kernel, 2);
}

FloatImage upsample_image(const ConstImageSpan& input) {
  FloatImage output(2 * input.width - 1, 2 * input.height - 1);
  for (int y = 0; y < output.height; ++y) {
    check_cancellation_at_row(y);
    const float* above = input.get_row(y / 2);
    const float* below = input.get_row((y + 1) / 2);
    float* destination = output.get_row(y);
    for (std::ptrdiff_t x = 0; x + 1 < input.width; ++x) {
      destination[2 * x] = (above[x] + below[x]) / 2;
      destination[2 * x + 1] = (above[x] + below[x] + above[x + 1] + below[x + 1]) / 4;
    }
    destination[output.width - 1] = (above[input.width - 1] + below[input.width - 1]) / 2;
  }
  return output;
}

float compute_incremental_sigma(float current_sigma, float target_sigma) {
  return std::sqrt(std::max(square(target_sigma) - square(current_sigma), 0.0F));
}

}  // namespace foveate
