#include "classic/grayscale_input.hpp"

#include <vector>

#include "image/alpha_compositing.hpp"
#include "util/argument_checks.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

float compute_image_border_median(const ConstImageSpan& image) {
  std::vector<float> border(image.get_row(0), image.get_row(0) + image.width);
  border.insert(border.end(), image.get_row(image.height - 1), image.get_row(image.height - 1) + image.width);
  for (int y = 1; y + 1 < image.height; ++y)
    border.insert(border.end(), {image.at(0, y), image.at(image.width - 1, y)});
  return compute_median(border);
}

}  // namespace

GrayscaleInput::GrayscaleInput(const ImageView& image, const char* parameter_name) {
  check_image(image, parameter_name);
  require(image.width >= 2 && image.height >= 2, parameter_name, " has ", image.width, " x ", image.height,
          " pixels; pass an image of at least 2 x 2");
  normalization = compute_normalization(image, parameter_name);
  intensity = has_alpha(image) ? read_intensity(flatten_alpha(image, parameter_name).view(), normalization)
                               : read_intensity(image, normalization);
  background = compute_image_border_median(intensity);
}

Point GrayscaleInput::resolve_center(const std::optional<Point>& center) const {
  if (!center) return get_image_center(intensity.width, intensity.height);
  require(center->x >= -0.5 && center->x <= intensity.width - 0.5 && center->y >= -0.5 &&
              center->y <= intensity.height - 0.5,
          "center (", center->x, ", ", center->y, ") is not in the ", intensity.width, " x ", intensity.height,
          " image; pass (x, y) in its pixel coordinates");
  return *center;
}

Image denormalize_image(const ConstImageSpan& intensity, const IntensityNormalization& normalization) {
  if (normalization.gain == 1 && normalization.offset == 0) return to_image(intensity);
  Image image = make_zero_image(intensity.width, intensity.height);
  set_channel(image, 0, intensity, normalization);
  return image;
}

}  // namespace foveate
