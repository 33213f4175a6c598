#include <doctest.h>

#include <cstdint>
#include <vector>

#include "image/gaussian_filter.hpp"
#include "image/pixel_conversion.hpp"
#include "image/scale_space_image.hpp"
#include "util/deadline.hpp"

namespace foveate {
namespace {

TEST_CASE("the passes over a whole image check the deadline") {
  constexpr int kWidth = 8, kHeight = 2000;
  const std::vector<std::uint16_t> pixels(std::size_t{kWidth} * kHeight);
  const ImageView image = ImageView::of(pixels.data(), kWidth, kHeight);
  const FloatImage intensity(kWidth, kHeight, 1);
  const Deadline expired(0, {});
  CHECK_THROWS_AS(compute_normalization(image, "image"), TimeoutError);
  CHECK_THROWS_AS(read_intensity(image), TimeoutError);
  CHECK_THROWS_AS(blur_image(intensity, 1.0F), TimeoutError);
  CHECK_THROWS_AS(inpaint_invalid_pixels(intensity, intensity), TimeoutError);
}

}  // namespace
}  // namespace foveate
