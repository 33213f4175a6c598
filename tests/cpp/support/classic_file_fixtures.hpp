// A sample classic model file and a function that loads and uses one, for the unit tests and the fuzzer.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include "foveate/classic.hpp"
#include "support/model_file_fixtures.hpp"

namespace foveate::classic_file_fixtures {

inline constexpr int kImageSide = 8;

/// Returns an image of kImageSide x kImageSide pixels with a bright rectangle of `width` x 2 pixels.
inline std::vector<std::uint8_t> render_rectangle(int width) {
  std::vector<std::uint8_t> pixels(std::size_t{kImageSide} * kImageSide, 10);
  for (const int y : {3, 4}) std::memset(&pixels[y * kImageSide + 2], 200, width);
  return pixels;
}

/// Returns a small file with a map, a damage step and a lesson of each kind of Center.
inline std::string make_classic_model_bytes() {
  ClassicRecognizer recognizer({LogPolarMap({8, 8, 1.7, 5}), 1e-3, Vote::Neighbours, 2});
  int width = 2;
  for (const Center& center : {Center(AutoCenter{}), Center(FrameMiddle{}), Center(Point{3, 4})}) {
    const std::vector<std::uint8_t> pixels = render_rectangle(width);
    recognizer.teach(std::to_string(width++), ImageView::of(pixels.data(), kImageSide, kImageSide), center);
  }
  return recognizer.damaged(0.1, 7).to_bytes();
}

/// Returns whether `file` declares a map that is valid, but would take seconds to train and gigabytes to damage.
inline bool has_large_map(const std::string& file) {
  constexpr std::size_t kFlagOffset = model_file_fixtures::kHeaderSize;
  std::array<std::int32_t, 2> shape{};
  if (file.size() <= kFlagOffset + sizeof shape) return false;
  std::memcpy(shape.data(), &file[kFlagOffset + 1], sizeof shape);
  return file[kFlagOffset] == 0 || (std::max(shape[0], shape[1]) <= 4096 && std::int64_t{shape[0]} * shape[1] > 1024);
}

/// Loads `file` and recalls an image with each kind of Center. Returns false if either is rejected.
inline bool load_and_recall(const std::string& file) {
  const std::vector<std::uint8_t> pixels = render_rectangle(3);
  try {
    const ClassicRecognizer recognizer = ClassicRecognizer::from_bytes(file);
    for (const Center& center : {Center(AutoCenter{}), Center(FrameMiddle{}), Center(Point{3, 4})})
      recognizer.recall(ImageView::of(pixels.data(), kImageSide, kImageSide), center);
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

}  // namespace foveate::classic_file_fixtures
