#include <doctest.h>

#include <cmath>

#include "support/classic_file_fixtures.hpp"

namespace foveate {
namespace {

using namespace classic_file_fixtures;

TEST_CASE("a classic model file loads and serializes to the same bytes") {
  const std::string file = make_classic_model_bytes();
  const ClassicRecognizer recognizer = ClassicRecognizer::from_bytes(file);
  CHECK(recognizer.lessons() == std::vector<std::string>{"2", "3", "4"});
  CHECK((recognizer.to_bytes() == file));
  CHECK(load_and_recall(file));
}

TEST_CASE("a classic model file with a flipped bit or a truncation at any offset is rejected") {
  const std::string file = make_classic_model_bytes();
  for (std::size_t offset = 0; offset < file.size(); ++offset) {
    std::string corrupted = file;
    corrupted[offset] ^= 4;
    CHECK_THROWS_AS(ClassicRecognizer::from_bytes(corrupted), std::invalid_argument);
    CHECK_THROWS_AS(ClassicRecognizer::from_bytes(file.substr(0, offset)), std::invalid_argument);
  }
}

TEST_CASE("an extreme value at any offset of a classic file with a correct checksum is rejected or safe to use") {
  const std::string file = make_classic_model_bytes();
  int accepted_count = 0;
  int rejected_count = 0;
  const auto load_with_value = [&](std::size_t offset, auto value) {
    std::string corrupted = file;
    std::memcpy(&corrupted[offset], &value, std::min(sizeof value, file.size() - offset));
    model_file_fixtures::update_size_and_checksum(corrupted.data(), corrupted.size());
    if (!has_large_map(corrupted)) ++(load_and_recall(corrupted) ? accepted_count : rejected_count);
  };
  for (std::size_t offset = model_file_fixtures::kHeaderSize; offset < file.size(); ++offset) {
    if (file[offset - 1] == 10 && file[offset] == 10) continue;  // within the background of an image
    for (const double value : {0.0, 9e5, -1e300, std::nan("")}) load_with_value(offset, value);
    load_with_value(offset, std::uint8_t{2});
  }
  CHECK(accepted_count > 20);
  CHECK(rejected_count > 20);
}

}  // namespace
}  // namespace foveate
