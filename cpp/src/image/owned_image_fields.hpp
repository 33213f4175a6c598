// The encoding of an OwnedImage in both kinds of model file. Changing it needs a new format version of each.
#pragma once

#include "image/owned_image.hpp"
#include "image/pixel_conversion.hpp"
#include "util/argument_checks.hpp"
#include "util/field_list.hpp"

namespace foveate {

FOVEATE_FIELDS(OwnedImage, type, width, height, channel_count, bytes);

/// Throws std::invalid_argument unless the fields of `image` describe a valid image.
inline void check_deserialized_image(const OwnedImage& image) {
  check_image({image.bytes.data(), image.type, image.width, image.height, image.channel_count}, "a lesson image");
  const std::uint64_t expected_size = static_cast<std::uint64_t>(image.get_view().row_stride) * image.height;
  require(image.bytes.size() == expected_size, "a lesson image has ", image.bytes.size(), " bytes, expected ",
          expected_size);
}

}  // namespace foveate
