#include <doctest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <stdexcept>
#include <string>

#include "foveate/recognizer.hpp"

namespace foveate {
namespace {

TEST_CASE("Recognizer::load names an invalid file in UTF-8") {
  std::filesystem::path path = std::filesystem::temp_directory_path() / std::to_string(std::random_device()());
  path += u8"-\u00e4\u6a21.fov";
  std::ofstream(path) << "This text file has no model file signature.";
  CHECK_THROWS_WITH_AS(Recognizer::load(path), doctest::Contains("-\xC3\xA4\xE6\xA8\xA1.fov: "), std::invalid_argument);
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace foveate
