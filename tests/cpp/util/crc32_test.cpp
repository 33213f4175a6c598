#include "util/crc32.hpp"

#include <doctest.h>

#include <array>
#include <cstdint>
#include <numeric>
#include <string_view>

namespace foveate {
namespace {

TEST_CASE("update_crc32 returns the published check values") {
  const auto compute_crc = [](std::string_view text) { return update_crc32(0, text.data(), text.size()); };
  CHECK(compute_crc("") == 0);
  CHECK(compute_crc("123456789") == 0xCBF43926);
  CHECK(compute_crc("The quick brown fox jumps over the lazy dog") == 0x414FA339);
}

TEST_CASE("update_crc32 is independent of where the input is split") {
  constexpr std::uint32_t kExpectedCrc = 0x29058C73;  // zlib.crc32(bytes(range(256)))
  std::array<std::uint8_t, 256> bytes{};
  std::iota(bytes.begin(), bytes.end(), std::uint8_t{0});
  for (std::size_t split = 0; split <= bytes.size(); ++split) {
    const std::uint32_t prefix_crc = update_crc32(0, bytes.data(), split);
    CHECK(update_crc32(prefix_crc, bytes.data() + split, bytes.size() - split) == kExpectedCrc);
  }
}

}  // namespace
}  // namespace foveate
