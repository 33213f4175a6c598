// Concurrent use of one Recognizer, which recognizer.hpp documents as thread-safe.
#include <doctest.h>

#include <cmath>
#include <cstdint>
#include <future>
#include <vector>

#include "foveate/recognizer.hpp"

namespace foveate {
namespace {

constexpr int kBracketPitch = 96;  // in pixels

/// An image of `row_count` x `row_count` L-shaped brackets, whose horizontal leg is `leg_length` pixels long.
struct BracketGrid {
  int side;
  std::vector<std::uint8_t> pixels;

  BracketGrid(int row_count, int leg_length) : side(row_count * kBracketPitch) {
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        const int u = x % kBracketPitch - 20;
        const int v = y % kBracketPitch - 16;
        const bool is_inside_outline = u >= 0 && v >= 0 && v < 64 && u < (v < 46 ? 20 : leg_length);
        pixels.push_back(is_inside_outline && std::hypot(u - 10, v - 12) > 5 ? 220 : 40);
      }
    }
  }

  ImageView get_view() const { return ImageView::of(pixels.data(), side, side); }
};

std::vector<Affine> extract_match_matrices(const std::vector<Match>& matches) {
  std::vector<Affine> matrices;
  matrices.reserve(matches.size());
  for (const Match& match : matches) matrices.push_back(match.matrix);
  return matrices;
}

TEST_CASE("find returns identical poses with 1 and 4 threads") {
  const BracketGrid scene(8, 56);
  Recognizer recognizer(1);
  recognizer.teach("bracket", BracketGrid(1, 56).get_view());
  const std::vector<Affine> expected = extract_match_matrices(recognizer.find(scene.get_view()));
  CHECK(expected.size() == 64);

  FindOptions options;
  options.threads = 4;
  CHECK(extract_match_matrices(recognizer.find(scene.get_view(), options)) == expected);
}

TEST_CASE("find is unaffected by concurrent teach, copy and forget") {
  const BracketGrid scene(3, 56);
  Recognizer recognizer(2);
  recognizer.teach("bracket", BracketGrid(1, 56).get_view());

  const auto count_brackets = [&] {
    int match_count = 0;
    for (int iteration = 0; iteration < 8; ++iteration) {
      for (const Match& match : recognizer.find(scene.get_view())) match_count += match.label == "bracket" ? 1 : 0;
    }
    return match_count;
  };
  std::future<int> first_count = std::async(std::launch::async, count_brackets);
  std::future<int> second_count = std::async(std::launch::async, count_brackets);
  for (int iteration = 0; iteration < 6; ++iteration) {
    recognizer.teach("bar", BracketGrid(1, 20).get_view());
    CHECK(Recognizer(recognizer).labels().size() == 2);
    recognizer.forget("bar");
  }
  CHECK(first_count.get() == 8 * 9);
  CHECK(second_count.get() == 8 * 9);
}

}  // namespace
}  // namespace foveate
