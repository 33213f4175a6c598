// For the functions that read the pixels of an ImageView.
#pragma once

#include <cstdint>
#include <cstring>

#include "foveate/image.hpp"
#include "util/argument_checks.hpp"

namespace foveate {

/// Calls `visitor` with a zero of the C++ type that corresponds to `type`.
template <class Visitor>
auto dispatch_by_pixel_type(PixelType type, const Visitor& visitor) {
  switch (type) {
    case PixelType::UInt8:
      return visitor(std::uint8_t{});
    case PixelType::Int8:
      return visitor(std::int8_t{});
    case PixelType::UInt16:
      return visitor(std::uint16_t{});
    case PixelType::Int16:
      return visitor(std::int16_t{});
    case PixelType::UInt32:
      return visitor(std::uint32_t{});
    case PixelType::Int32:
      return visitor(std::int32_t{});
    case PixelType::UInt64:
      return visitor(std::uint64_t{});
    case PixelType::Int64:
      return visitor(std::int64_t{});
    case PixelType::Float32:
      return visitor(float{});
    case PixelType::Float64:
      return visitor(double{});
  }
  throw_invalid_argument("the image's pixel type is ", static_cast<int>(type), ", which is not a foveate::PixelType");
}

template <class T>
T load_unaligned(const char* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

}  // namespace foveate
