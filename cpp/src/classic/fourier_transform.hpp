// The Fourier transform of a real image (Wechsler and Zimmerman, section 1.2), and operations on its result.
#pragma once

#include <cmath>
#include <complex>
#include <vector>

#include "image/float_image.hpp"

namespace foveate {

using Complex = std::complex<float>;

/// Like std::abs, without its slow protection against overflow.
inline float compute_magnitude(Complex value) { return std::sqrt(square(value.real()) + square(value.imag())); }

/// The non-redundant half of the Fourier transform of a real image, in row-major order.
struct HalfSpectrum {
  HalfSpectrum(int image_width, int image_height)
      : width(image_width), height(image_height), values(static_cast<std::size_t>(get_column_count()) * height) {}

  int get_column_count() const { return width / 2 + 1; }
  /// Returns how many coefficients of the full transform each coefficient in `column` represents: 1 or 2.
  float get_multiplicity(int column) const { return column == 0 || 2 * column == width ? 1 : 2; }
  Complex at(int column, int row) const { return values[static_cast<std::size_t>(row) * get_column_count() + column]; }

  int width, height;  ///< of the image
  std::vector<Complex> values;
};

HalfSpectrum compute_fourier_transform(const ConstImageSpan& image);
FloatImage invert_fourier_transform(const HalfSpectrum& spectrum);

/// Returns the phases of `spectrum` as unit phasors, which unlike angles can be averaged.
HalfSpectrum extract_phases(HalfSpectrum spectrum);

/// Returns the spectrum with the magnitudes of `magnitudes` and the phases of `phases`. A phasor shorter than 1, which
/// is how the memory recalls an uncertain phase, attenuates its coefficient.
HalfSpectrum combine_magnitudes_and_phases(const HalfSpectrum& magnitudes, HalfSpectrum phases);

/// Returns the variance of the image whose transform is `spectrum`, by Parseval's theorem.
double compute_image_variance(const HalfSpectrum& spectrum);

/// Returns the variance of the `expected` image over the variance of the error of the `actual` image, in decibels.
double compute_snr_db(const HalfSpectrum& expected, const HalfSpectrum& actual);

}  // namespace foveate
