#pragma once

#include "kernels/array_view.hpp"

namespace foveate::kernels {

/// output[i] is the mean of `input` around (x[i], y[i]), weighted by the main lobe of 2 J1(r) / r, whose first zero is
/// at `lobe_radius` pixels. The positions lie within `input`, and `lobe_radius` is at least 1.
void sample_bessel(const ConstImageSpan& input, const float* x, const float* y, int count, float lobe_radius,
                   float* output);

/// Like sample_bessel, for each position and its reflections about the center of `input`, which share their weights.
/// output[4 * i + k] has x reflected if bit 0 of k is set, and y if bit 1 is. `input` has at least kLaneCount columns.
void sample_bessel_mirrored(const ConstImageSpan& input, const float* x, const float* y, int count, float lobe_radius,
                            float* output);

/// Maps Cartesian pixels to the columns (angle) and rows (log radius) of a log-polar image.
struct LogPolarLayout {
  float center_x = 0, center_y = 0;
  float columns_per_revolution = 0;
  float rows_per_octave = 0;
  float row_at_unit_radius = 0;
};

/// Fills the Cartesian `output` by bilinear interpolation of `log_polar`, whose last column repeats its first.
void unwrap_log_polar(const ConstImageSpan& log_polar, const LogPolarLayout& layout, const ImageSpan& output);

}  // namespace foveate::kernels
