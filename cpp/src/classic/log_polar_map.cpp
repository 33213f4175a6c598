#include <cmath>

#include "classic/fourier_transform.hpp"
#include "classic/grayscale_input.hpp"
#include "classic/log_polar_laplacian.hpp"
#include "classic/log_polar_sampling.hpp"
#include "classic/phase_correlation.hpp"
#include "foveate/log_polar.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

// The range of LogPolarOptions::rings and LogPolarOptions::angles.
constexpr int kMinLogPolarSide = 4;
constexpr int kMaxLogPolarSide = 4096;

GrayscaleInput read_log_polar_image(const ImageView& samples, const LogPolarOptions& map, const char* parameter_name) {
  require(samples.width == map.angles && samples.height == map.rings && samples.channels == 1, parameter_name, " has ",
          samples.height, " rows, ", samples.width, " columns and ", samples.channels,
          " channels; pass a single-channel log-polar image of ", map.rings, " rings by ", map.angles, " angles");
  return {samples, parameter_name};
}

/// Returns the image of `to_real(value)` for each coefficient of `spectrum`.
template <class Converter>
Image convert_spectrum_to_image(const HalfSpectrum& spectrum, const Converter& to_real) {
  Image image{spectrum.get_column_count(), spectrum.height, 1, {}};
  image.pixels.reserve(spectrum.values.size());
  for (const Complex value : spectrum.values) image.pixels.push_back(to_real(value));
  return image;
}

}  // namespace

LogPolarMap::LogPolarMap(const LogPolarOptions& options) : options_(options) {
  for (const auto& [name, count] : {std::pair{"rings", options.rings}, std::pair{"angles", options.angles}}) {
    require(count >= kMinLogPolarSide && count <= kMaxLogPolarSide, name, " is ", count, "; pass an integer from ",
            kMinLogPolarSide, " to ", kMaxLogPolarSide);
  }
  require(options.growth >= 1.0001 && options.growth <= 2, "growth is ", options.growth,
          "; pass the ratio of the radii of adjacent rings, from 1.0001 to 2");
  require(options.radius >= 1 && options.radius <= kMaxImageSide, "radius is ", options.radius,
          "; pass the radius of the outermost ring, from 1 to ", kMaxImageSide, " pixels");
}

std::vector<double> LogPolarMap::radii() const {
  std::vector<double> radii(options_.rings);
  for (int ring = 0; ring < options_.rings; ++ring) radii[ring] = compute_ring_radius(options_, ring);
  return radii;
}

Image LogPolarMap::forward(const ImageView& image, std::optional<Point> center) const {
  const GrayscaleInput input(image, "image");
  return denormalize_image(warp_to_log_polar(input.intensity, options_, input.resolve_center(center), input.background),
                           input.normalization);
}

Image LogPolarMap::inverse(const ImageView& samples, int width, int height, std::optional<Point> center) const {
  const GrayscaleInput input = read_log_polar_image(samples, options_, "samples");
  check_image(ImageView::of(input.intensity.data, width, height, 1, 1), "the output image");
  const Point resolved_center = center.value_or(get_image_center(width, height));
  require(std::abs(resolved_center.x) <= kMaxImageSide && std::abs(resolved_center.y) <= kMaxImageSide, "center is (",
          resolved_center.x, ", ", resolved_center.y, "); pass (x, y) in the pixel coordinates of the output image");
  return denormalize_image(warp_from_log_polar(input.intensity, options_, resolved_center, width, height),
                           input.normalization);
}

Image LogPolarMap::laplacian(const ImageView& samples) const {
  const GrayscaleInput input = read_log_polar_image(samples, options_, "samples");
  return denormalize_image(compute_log_polar_laplacian(input.intensity), {0, input.normalization.gain});
}

Spectra LogPolarMap::spectra(const ImageView& samples) const {
  const GrayscaleInput input = read_log_polar_image(samples, options_, "samples");
  HalfSpectrum image_spectrum = compute_fourier_transform(input.intensity);
  // Restore the offset that the normalization removed; it affects only the DC coefficient.
  image_spectrum.values[0] +=
      static_cast<float>(input.normalization.offset * input.normalization.gain * options_.rings * options_.angles);
  const HalfSpectrum laplacian_spectrum = compute_fourier_transform(compute_log_polar_laplacian(input.intensity));
  const auto to_magnitude = [&](Complex value) {
    return static_cast<float>(std::abs(value) / input.normalization.gain);
  };
  const auto to_phase = [](Complex value) { return std::arg(value); };
  return {convert_spectrum_to_image(image_spectrum, to_magnitude), convert_spectrum_to_image(image_spectrum, to_phase),
          convert_spectrum_to_image(laplacian_spectrum, to_magnitude),
          convert_spectrum_to_image(laplacian_spectrum, to_phase)};
}

TurnAndZoom LogPolarMap::pose(const ImageView& seen, const ImageView& taught, Vote vote) const {
  const auto compute_laplacian_spectrum = [&](const ImageView& samples, const char* parameter_name) {
    return compute_fourier_transform(
        compute_log_polar_laplacian(read_log_polar_image(samples, options_, parameter_name).intensity));
  };
  return estimate_rotation_and_scale(compute_laplacian_spectrum(seen, "seen"),
                                     extract_phases(compute_laplacian_spectrum(taught, "taught")), options_, vote);
}

}  // namespace foveate
