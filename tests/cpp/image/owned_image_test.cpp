#include "image/owned_image.hpp"

#include <doctest.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

namespace foveate {
namespace {

TEST_CASE("OwnedImage removes row padding and keeps the pixel type") {
  const std::array<std::uint16_t, 6> pixels{1000, 2000, 9, 3000, 4000, 9};
  const OwnedImage image = OwnedImage::from_view(ImageView::of(pixels.data(), 2, 2, 1, 3 * sizeof(std::uint16_t)));
  const ImageView view = image.get_view();
  CHECK(view.type == PixelType::UInt16);
  CHECK(view.row_stride == 4);
  CHECK(view.pixel_stride == 2);
  std::array<std::uint16_t, 4> copied{};
  REQUIRE(image.bytes.size() == sizeof copied);
  std::memcpy(copied.data(), view.data, sizeof copied);
  CHECK(copied == std::array<std::uint16_t, 4>{1000, 2000, 3000, 4000});
}

TEST_CASE("OwnedImage interleaves a view with negative strides") {
  const std::array<std::uint8_t, 12> pixels{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const ImageView bottom_up_bgr{&pixels[8], PixelType::UInt8, 2, 2, 3, -6, 3, -1};
  CHECK(OwnedImage::from_view(bottom_up_bgr).bytes == std::vector<std::uint8_t>{8, 7, 6, 11, 10, 9, 2, 1, 0, 5, 4, 3});
}

}  // namespace
}  // namespace foveate
