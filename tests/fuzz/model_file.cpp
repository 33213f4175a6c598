// A libFuzzer target for the model file reader: loads each input and searches with its cache. docs/model-file.md gives
// the command.
#include <algorithm>
#include <random>

#include "support/model_file_fixtures.hpp"

namespace fixtures = foveate::model_file_fixtures;

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

/// Mutates a file written by this build, so that its cache is parsed, and corrects the mutant's size and checksum.
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size, unsigned seed) {
  static const std::string valid_file = fixtures::make_model_bytes();
  static const std::vector<fixtures::Field> fields = fixtures::list_fields(valid_file);
  constexpr std::size_t kMinFileSize = fixtures::kHeaderSize + sizeof(std::uint32_t);
  std::mt19937 generator(seed);
  // Restart from valid_file in 1 of 4 calls. Otherwise the corpus would soon have no cache that reaches the search.
  if (size < kMinFileSize || generator() % 4 == 0) {
    size = std::min(valid_file.size(), max_size);
    std::copy_n(valid_file.begin(), size, data);
  }
  // An insertion or deletion misaligns all later fields, so 7 of 8 mutations overwrite bytes within one field.
  const fixtures::Field field = fields[generator() % fields.size()];
  if (generator() % 8 == 0 || field.offset + field.size > size) {
    size = LLVMFuzzerMutate(data, size, max_size);
  } else {
    const std::size_t window_size = std::min<std::size_t>(8, field.size);
    LLVMFuzzerMutate(data + field.offset + generator() % (field.size / window_size) * window_size, window_size,
                     window_size);
  }
  if (size >= kMinFileSize) fixtures::update_size_and_checksum(data, size);
  return size;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fixtures::load_and_search({reinterpret_cast<const char*>(data), size});
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
