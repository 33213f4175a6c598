#include "classic/fourier_transform.hpp"

#include <pocketfft_hdronly.h>

#include <algorithm>
#include <limits>

namespace foveate {
namespace {

/// Returns the byte strides of a row-major array of T whose rows are `row_stride` elements apart.
template <class T>
pocketfft::stride_t make_fft_strides(std::ptrdiff_t row_stride) {
  constexpr auto element_size = static_cast<std::ptrdiff_t>(sizeof(T));
  return {row_stride * element_size, element_size};
}

pocketfft::shape_t make_fft_shape(const HalfSpectrum& spectrum) {
  return {static_cast<std::size_t>(spectrum.height), static_cast<std::size_t>(spectrum.width)};
}

/// Returns the variance of the image with the dimensions of `layout` and the coefficients `get_coefficient(index)`.
template <class CoefficientGetter>
double compute_parseval_variance(const HalfSpectrum& layout, const CoefficientGetter& get_coefficient) {
  double energy = 0;
  for (int row = 0, index = 0; row < layout.height; ++row) {
    for (int column = 0; column < layout.get_column_count(); ++column, ++index) {
      if (index > 0) energy += layout.get_multiplicity(column) * square(compute_magnitude(get_coefficient(index)));
    }
  }
  return energy / square(static_cast<double>(layout.width) * layout.height);
}

}  // namespace

HalfSpectrum compute_fourier_transform(const ConstImageSpan& image) {
  HalfSpectrum spectrum(image.width, image.height);
  pocketfft::r2c(make_fft_shape(spectrum), make_fft_strides<float>(image.stride),
                 make_fft_strides<Complex>(spectrum.get_column_count()), {0, 1}, pocketfft::FORWARD, image.data,
                 spectrum.values.data(), 1.0F);
  return spectrum;
}

FloatImage invert_fourier_transform(const HalfSpectrum& spectrum) {
  FloatImage image(spectrum.width, spectrum.height);
  pocketfft::c2r(make_fft_shape(spectrum), make_fft_strides<Complex>(spectrum.get_column_count()),
                 make_fft_strides<float>(image.stride), {0, 1}, pocketfft::BACKWARD, spectrum.values.data(), image.data,
                 1 / static_cast<float>(spectrum.width * spectrum.height));
  return image;
}

HalfSpectrum extract_phases(HalfSpectrum spectrum) {
  for (Complex& value : spectrum.values) value /= compute_magnitude(value) + std::numeric_limits<float>::min();
  return spectrum;
}

HalfSpectrum combine_magnitudes_and_phases(const HalfSpectrum& magnitudes, HalfSpectrum phases) {
  for (std::size_t i = 0; i < phases.values.size(); ++i) {
    phases.values[i] *= compute_magnitude(magnitudes.values[i]) / std::max(compute_magnitude(phases.values[i]), 1.0F);
  }
  return phases;
}

double compute_image_variance(const HalfSpectrum& spectrum) {
  return compute_parseval_variance(spectrum, [&](int i) { return spectrum.values[i]; });
}

double compute_snr_db(const HalfSpectrum& expected, const HalfSpectrum& actual) {
  return 10 * std::log10(compute_image_variance(expected) / compute_parseval_variance(expected, [&](int i) {
                           return expected.values[i] - actual.values[i];
                         }));
}

}  // namespace foveate
