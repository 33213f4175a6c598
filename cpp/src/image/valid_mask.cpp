#include "image/valid_mask.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "image/alpha_compositing.hpp"
#include "kernels/separable_filter.hpp"
#include "util/argument_checks.hpp"

namespace foveate {

void check_mask(const ImageView& mask, const ImageView& image) {
  check_image(mask, "mask");
  require(mask.width == image.width && mask.height == image.height, "mask has ", mask.width, " x ", mask.height,
          " pixels but image has ", image.width, " x ", image.height, "; they must be the same size");
}

FloatImage read_valid_mask(const ImageView& mask) {
  FloatImage valid_mask = read_validated_gray(mask, "mask");
  FloatImage opaque_mask = read_alpha(mask, "mask");
  const bool has_transparency = opaque_mask.data != nullptr;
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) valid_mask.at(x, y) = valid_mask.at(x, y) != 0 ? 1 : 0;
    for (int x = 0; has_transparency && x < mask.width; ++x) {
      opaque_mask.at(x, y) = opaque_mask.at(x, y) >= 0.5F ? 1 : 0;
      valid_mask.at(x, y) *= opaque_mask.at(x, y);
    }
  }
  if (has_transparency && kernels::compute_value_range(valid_mask).high == 0) return opaque_mask;
  return valid_mask;
}

OwnedImage binarize_mask(const ImageView& mask) {
  const FloatImage valid_mask = read_valid_mask(mask);
  OwnedImage binary{PixelType::UInt8, mask.width, mask.height, 1, {}};
  binary.bytes.reserve(static_cast<std::size_t>(mask.width) * mask.height);
  for (int y = 0; y < mask.height; ++y)
    binary.bytes.insert(binary.bytes.end(), valid_mask.get_row(y), valid_mask.get_row(y) + mask.width);
  return binary;
}

void erase_masked_pixels(OwnedImage& image, const OwnedImage& binary_mask, int margin) {
  const std::vector<std::uint8_t>& mask = binary_mask.bytes;
  const std::ptrdiff_t first_valid_index = std::find(mask.begin(), mask.end(), 1) - mask.begin();
  if (first_valid_index == static_cast<std::ptrdiff_t>(mask.size())) return;
  const std::ptrdiff_t width = image.width, pixel_size = image.get_view().pixel_stride;
  std::vector<std::uint8_t> fill_row(width * pixel_size);
  for (std::ptrdiff_t x = 0; x < width; ++x)
    std::copy_n(&image.bytes[first_valid_index * pixel_size], pixel_size, &fill_row[x * pixel_size]);
  std::vector<std::uint8_t> row_union(width);  // of the rows of the mask within `margin` of y
  const auto begin = row_union.begin(), end = row_union.end();
  for (int y = 0; y < image.height; ++y) {
    std::fill(begin, end, 0);
    for (int row = std::max(y - margin, 0); row <= std::min(y + margin, image.height - 1); ++row)
      std::transform(begin, end, mask.begin() + row * width, begin, std::bit_or<std::uint8_t>());
    for (auto run_begin = std::find(begin, end, 0); run_begin != end;) {
      const auto run_end = std::find(run_begin, end, 1);
      const std::ptrdiff_t left = run_begin == begin ? 0 : run_begin - begin + margin;
      const std::ptrdiff_t right = run_end == end ? width : run_end - begin - margin;
      if (left < right)
        std::copy_n(fill_row.begin(), (right - left) * pixel_size, &image.bytes[(y * width + left) * pixel_size]);
      run_begin = std::find(run_end, end, 0);
    }
  }
}

}  // namespace foveate
