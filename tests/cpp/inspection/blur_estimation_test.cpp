#include "inspection/blur_estimation.hpp"

#include <doctest.h>

#include "image/gaussian_filter.hpp"

namespace foveate {
namespace {

TEST_CASE("estimate_relative_blur returns the applied sigma, and 0 if the first image is not sharper") {
  const FloatImage sharp(64, 64, 0);
  for (int y = 20; y < 44; ++y) std::fill_n(&sharp.at(16, y), 32, 200.0F);
  const FloatImage valid_mask(64, 64, 1);
  const FloatImage blurred = blur_image(sharp, 2.0F);
  CHECK(estimate_relative_blur(sharp, blurred, valid_mask, 0.5F) == doctest::Approx(2));
  CHECK(estimate_relative_blur(blurred, sharp, valid_mask, 0.5F) == 0);
  CHECK(estimate_relative_blur(sharp, sharp, valid_mask, 0.5F) == 0);
}

}  // namespace
}  // namespace foveate
