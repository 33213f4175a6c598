#pragma once

#include <cstddef>
#include <cstdint>

namespace foveate {

/// Extends `previous_crc`, the CRC-32 (as in PNG and zlib) of the preceding bytes, by `size` bytes. Start with 0.
std::uint32_t update_crc32(std::uint32_t previous_crc, const void* bytes, std::size_t size);

}  // namespace foveate
