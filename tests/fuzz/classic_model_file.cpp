// A libFuzzer target for the classic model file's reader: loads each input and recalls an image with it.
#include <algorithm>

#include "support/classic_file_fixtures.hpp"

namespace fixtures = foveate::classic_file_fixtures;

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

/// Restarts from a valid file in 1 of 4 calls, and corrects the mutant's size and checksum.
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size, unsigned seed) {
  static const std::string valid_file = fixtures::make_classic_model_bytes();
  if (seed % 4 == 0) {
    size = std::min(valid_file.size(), max_size);
    std::copy_n(valid_file.begin(), size, data);
  }
  size = LLVMFuzzerMutate(data, size, max_size);
  if (size >= foveate::model_file_fixtures::kHeaderSize + sizeof(std::uint32_t))
    foveate::model_file_fixtures::update_size_and_checksum(data, size);
  return size;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string file(reinterpret_cast<const char*>(data), size);
  if (!fixtures::has_large_map(file)) fixtures::load_and_recall(file);
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
