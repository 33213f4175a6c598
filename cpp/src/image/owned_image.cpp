#include "image/owned_image.hpp"

#include <cstddef>
#include <cstring>

#include "image/pixel_conversion.hpp"

namespace foveate {

OwnedImage OwnedImage::from_view(const ImageView& image) {
  const std::size_t element_size = get_element_size(image.type);
  const std::size_t row_size = element_size * image.channels * image.width;
  OwnedImage copy{image.type, image.width, image.height, image.channels,
                  std::vector<std::uint8_t>(row_size * image.height)};
  const ImageView packed = copy.get_view();
  const bool has_contiguous_rows = image.pixel_stride == packed.pixel_stride &&
                                   (image.channels == 1 || (image.channel_stride == packed.channel_stride &&
                                                            image.channel_order != ChannelOrder::Bgr));
  for (int y = 0; y < image.height; ++y) {
    const ImageView row = crop_image(image, {0, y, image.width, 1});
    std::uint8_t* destination = &copy.bytes[y * row_size];
    if (has_contiguous_rows) {
      std::memcpy(destination, row.data, row_size);
      continue;
    }
    for (int c = 0; c < image.channels; ++c, destination += element_size) {
      const char* source = static_cast<const char*>(get_channel(row, c).data);
      for (int x = 0; x < image.width; ++x)
        std::memcpy(destination + x * packed.pixel_stride, source + x * image.pixel_stride, element_size);
    }
  }
  return copy;
}

ImageView OwnedImage::get_view() const {
  const auto element_size = static_cast<std::ptrdiff_t>(get_element_size(type));
  const std::ptrdiff_t pixel_stride = element_size * channel_count;
  return {bytes.data(), type, width, height, channel_count, pixel_stride * width, pixel_stride, element_size};
}

}  // namespace foveate
