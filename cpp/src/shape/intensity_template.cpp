#include "shape/intensity_template.hpp"

#include <algorithm>
#include <cmath>

#include "image/pyramid.hpp"
#include "kernels/separable_filter.hpp"

namespace foveate {
namespace {

constexpr float kMaxIntensityTemplateRadius = 80;  // the object's radius, in template pixels

}  // namespace

IntensityTemplate extract_intensity_template(const ObjectPatch& patch) {
  const float pixel_spacing = std::max(2 * patch.radius / kMaxIntensityTemplateRadius, patch.intensity.pixel_spacing);
  const ScaleSpaceImage resampled =
      blur_and_resample(patch.intensity, Pyramid::kCameraSigma * pixel_spacing, pixel_spacing);
  const ConstImageSpan image = resampled.image;
  IntensityTemplate result{image.width,
                           image.height,
                           {},
                           patch.get_transform_to(resampled).inverse(),
                           resampled.blur_sigma / resampled.pixel_spacing};
  const auto [low, high] = kernels::compute_value_range(image);
  const float gain = 255 / (high - low + Pyramid::kIntensityEpsilon);
  result.pixels.resize(static_cast<std::size_t>(image.width) * image.height);
  for (int y = 0; y < image.height; ++y) {
    std::transform(
        image.get_row(y), image.get_row(y) + image.width, &result.pixels[static_cast<std::size_t>(y) * image.width],
        [gain, low = low](float intensity) { return static_cast<std::uint8_t>(std::lrint((intensity - low) * gain)); });
  }
  return result;
}

}  // namespace foveate
