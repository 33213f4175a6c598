#include "classic/filter_bank.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "classic/grayscale_input.hpp"
#include "image/difference_of_gaussians.hpp"
#include "image/pyramid.hpp"
#include "kernels/bilinear_sampling.hpp"
#include "util/argument_checks.hpp"

namespace foveate {

FloatImage sum_rectified_bands(FloatImage intensity, const FilterBank& bank) {
  ThreadPool thread_pool;
  const Pyramid pyramid(std::move(intensity), thread_pool);
  FloatImage sum = compute_rectified_band(pyramid.get_level(0));
  for (int octave = 1; octave < std::min(bank.octaves(), pyramid.get_level_count()); ++octave) {
    // Upsample before rectifying: a band rectified at its own resolution aliases, which biases small sizes by several
    // percent. The bilinear interpolation is separable, and its horizontal pass has only the band's rows.
    const float scale = std::ldexp(1.0F, -octave);
    const FloatImage band = compute_finest_band(pyramid.get_level(octave));
    const FloatImage rows(sum.width, band.height);
    kernels::warp_affine(band, {scale, 0, 0, 0, 1, 0}, rows);
    for (int y = 0; y < sum.height; ++y) {
      const float* above = rows.get_row(y >> octave);
      const float* below = rows.get_row(std::min((y >> octave) + 1, rows.height - 1));
      const float fraction = scale * static_cast<float>(y % (1 << octave));
      float* totals = sum.get_row(y);
      for (int x = 0; x < rows.width; ++x) totals[x] += std::abs(above[x] + fraction * (below[x] - above[x]));
    }
  }
  return sum;
}

FilterBank::FilterBank(int octaves) : octaves_(octaves) {
  constexpr int kMaxOctaveCount = 16;
  require(octaves >= 1 && octaves <= kMaxOctaveCount, "octaves is ", octaves, "; pass an integer from 1 to ",
          kMaxOctaveCount);
}

std::vector<double> FilterBank::sigmas() const {
  std::vector<double> sigmas(octaves_);
  for (int i = 0; i < octaves_; ++i) sigmas[i] = std::ldexp(compute_band_sigma(0), i);
  return sigmas;
}

std::vector<Image> FilterBank::bands(const ImageView& image) const {
  GrayscaleInput input(image, "image");
  ThreadPool thread_pool;
  const Pyramid pyramid(std::move(input.intensity), thread_pool);
  std::vector<Image> bands(std::min(octaves_, pyramid.get_level_count()));
  for (std::size_t i = 0; i < bands.size(); ++i) {
    bands[i] = denormalize_image(compute_rectified_band(pyramid.get_level(static_cast<int>(i))),
                                 {0, input.normalization.gain});
  }
  return bands;
}

Image FilterBank::summed(const ImageView& image) const {
  GrayscaleInput input(image, "image");
  return denormalize_image(sum_rectified_bands(std::move(input.intensity), *this), {0, input.normalization.gain});
}

}  // namespace foveate
