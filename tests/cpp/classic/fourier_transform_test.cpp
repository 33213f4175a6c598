#include "classic/fourier_transform.hpp"

#include <doctest.h>

#include <cmath>

namespace foveate {
namespace {

/// Returns 16 x 8 pixels of 10 + `amplitude` * cos(phase), with 3 periods along x and 1 along y.
FloatImage render_plane_wave(double amplitude) {
  FloatImage image(16, 8);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x)
      image.at(x, y) = static_cast<float>(10 + amplitude * std::cos(2 * kPi * (3 * x / 16.0 + y / 8.0)));
  }
  return image;
}

TEST_CASE("compute_fourier_transform puts a plane wave in one coefficient, and the inverse restores it") {
  const FloatImage image = render_plane_wave(4);
  const HalfSpectrum spectrum = compute_fourier_transform(image);
  REQUIRE(spectrum.get_column_count() == 9);
  for (int row = 0; row < 8; ++row) {
    for (int column = 0; column < 9; ++column) {
      const float expected = row == 0 && column == 0 ? 10 * 128 : row == 1 && column == 3 ? 4 * 128 / 2 : 0;
      CHECK(compute_magnitude(spectrum.at(column, row) - expected) < 1e-3);
    }
  }
  const FloatImage restored = invert_fourier_transform(spectrum);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) CHECK(restored.at(x, y) == doctest::Approx(image.at(x, y)));
  }
}

TEST_CASE("compute_image_variance and compute_snr_db exclude the mean") {
  const HalfSpectrum spectrum = compute_fourier_transform(render_plane_wave(4));
  CHECK(compute_image_variance(spectrum) == doctest::Approx(8));
  CHECK(compute_snr_db(spectrum, compute_fourier_transform(render_plane_wave(4.4))) == doctest::Approx(20));
}

}  // namespace
}  // namespace foveate
