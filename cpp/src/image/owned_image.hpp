#pragma once

#include <cstdint>
#include <vector>

#include "foveate/image.hpp"

namespace foveate {

/// An owning image of any pixel type, with interleaved channels in RGB order and no padding.
struct OwnedImage {
  PixelType type = PixelType::UInt8;
  int width = 0;
  int height = 0;
  int channel_count = 1;
  std::vector<std::uint8_t> bytes;

  /// Copies the pixels of `image`, which may have any strides, without converting their type.
  static OwnedImage from_view(const ImageView& image);
  ImageView get_view() const;
};

}  // namespace foveate
