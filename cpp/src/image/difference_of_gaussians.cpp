#include "image/difference_of_gaussians.hpp"

#include <cmath>
#include <utility>

#include "image/gaussian_filter.hpp"
#include "image/pyramid.hpp"

namespace foveate {
namespace {

float compute_gaussian_sigma(float scale_index) {
  return Pyramid::kLevelSigma * std::exp2(scale_index / kBandsPerOctave);
}

/// Kernel i blurs Gaussian i of an octave to Gaussian i + 1.
const auto& get_incremental_kernels() {
  static const auto incremental_kernels = [] {
    std::array<kernels::FilterKernel, std::tuple_size_v<DogStack>> result;
    float scale_index = 0;
    for (kernels::FilterKernel& kernel : result) {
      kernel = make_gaussian_kernel(
          compute_incremental_sigma(compute_gaussian_sigma(scale_index), compute_gaussian_sigma(scale_index + 1)));
      ++scale_index;
    }
    return result;
  }();
  return incremental_kernels;
}

}  // namespace

DogStack compute_dog_stack(const ConstImageSpan& level) {
  DogStack bands;
  FloatImage finer;
  for (std::size_t band = 0; band < bands.size(); ++band) {
    const ConstImageSpan source = band == 0 ? level : ConstImageSpan(finer);
    FloatImage coarser = blur_image(source, get_incremental_kernels()[band]);
    bands[band] = band == 0 ? FloatImage(level.width, level.height) : std::move(finer);
    kernels::subtract_images(source, coarser, bands[band]);
    finer = std::move(coarser);
  }
  return bands;
}

float compute_band_sigma(float band_index) { return compute_gaussian_sigma(band_index + 0.5F); }

FloatImage compute_finest_band(const ConstImageSpan& level) {
  FloatImage band = blur_image(level, get_incremental_kernels()[0]);
  kernels::subtract_images(level, band, band);
  return band;
}

FloatImage compute_rectified_band(const ConstImageSpan& level) {
  FloatImage band = blur_image(level, get_incremental_kernels()[0]);
  kernels::compute_absolute_difference(level, band, band);
  return band;
}

}  // namespace foveate
