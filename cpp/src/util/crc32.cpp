#include "util/crc32.hpp"

#include <array>

namespace foveate {
namespace {

constexpr std::uint32_t kCrcPolynomial = 0xEDB88320;
constexpr int kCrcSliceCount = 16;

/// Slicing-by-16: table n holds the CRC of a byte followed by n zero bytes, so 16 lookups are independent.
constexpr auto kCrcTables = [] {
  std::array<std::array<std::uint32_t, 256>, kCrcSliceCount> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * kCrcPolynomial);
    tables[0][byte] = crc;
  }
  for (int slice = 1; slice < kCrcSliceCount; ++slice) {
    for (int byte = 0; byte < 256; ++byte)
      tables[slice][byte] = (tables[slice - 1][byte] >> 8) ^ tables[0][tables[slice - 1][byte] & 255];
  }
  return tables;
}();

}  // namespace

std::uint32_t update_crc32(std::uint32_t previous_crc, const void* bytes, std::size_t size) {
  const auto* cursor = static_cast<const std::uint8_t*>(bytes);
  std::uint32_t crc = ~previous_crc;
  for (; size >= kCrcSliceCount; size -= kCrcSliceCount, cursor += kCrcSliceCount) {
    std::uint32_t next_crc = 0;
    for (int i = 4; i < kCrcSliceCount; ++i) next_crc ^= kCrcTables[kCrcSliceCount - 1 - i][cursor[i]];
    for (int i = 0; i < 4; ++i) next_crc ^= kCrcTables[kCrcSliceCount - 1 - i][cursor[i] ^ ((crc >> (8 * i)) & 255)];
    crc = next_crc;
  }
  for (; size > 0; --size) crc = (crc >> 8) ^ kCrcTables[0][(crc ^ *cursor++) & 255];
  return ~crc;
}

}  // namespace foveate
