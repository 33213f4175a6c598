// Gaussian filtering and resampling by a factor of 2. Borders are replicated.
#pragma once

#include "image/float_image.hpp"
#include "kernels/separable_filter.hpp"

namespace foveate {

/// The largest sigma that one FilterKernel can represent.
inline constexpr float kMaxKernelSigma = 3.0F;
/// The variance that upsample_image adds, in squared input pixels.
inline constexpr float kUpsamplingVariance = 0.125F;

/// Returns a truncated Gaussian whose standard deviation after truncation is `sigma`.
kernels::FilterKernel make_gaussian_kernel(float sigma);

FloatImage blur_image(const ConstImageSpan& input, const kernels::FilterKernel& kernel);
/// A `sigma` above kMaxKernelSigma takes several passes.
FloatImage blur_image(const ConstImageSpan& input, float sigma);
/// Filters with `kernel` and subsamples by 2: output pixel i lies at input pixel 2i.
FloatImage downsample_image(const ConstImageSpan& input, const kernels::FilterKernel& kernel);
/// Interpolates bilinearly by 2: output pixel 2i lies at input pixel i.
FloatImage upsample_image(const ConstImageSpan& input);

/// Returns the sigma that raises a blur of `current_sigma` to `target_sigma`, or 0 if `target_sigma` is not larger.
float compute_incremental_sigma(float current_sigma, float target_sigma);

}  // namespace foveate
