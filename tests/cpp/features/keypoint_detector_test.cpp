#include "features/keypoint_detector.hpp"

#include <doctest.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace foveate {
namespace {

TEST_CASE("detect_dog_keypoints_near searches the tiles of its seeds, unless they exceed max_tile_fraction") {
  FloatImage image(480, 240, 0);  // one Gaussian blob in each of 10 x 5 tiles
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x)
      image.at(x, y) = 100 * std::exp(-static_cast<float>(square(x % 48 - 20) + square(y % 48 - 27)) / 8);
  }
  ThreadPool thread_pool;
  const Pyramid pyramid(std::move(image), thread_pool);
  const std::vector<Keypoint> seeds{{100, 60, 4, 1, KeypointKind::BrightBlob, 1},
                                    {479, 239, 4, 1, KeypointKind::DarkBlob, 1}};
  const KeypointFilter is_dark = [](const Keypoint& keypoint) { return keypoint.kind == KeypointKind::DarkBlob; };
  CHECK(detect_dog_keypoints(pyramid, 0, thread_pool, is_dark).size() == 50);
  std::vector<Keypoint> keypoints = detect_dog_keypoints_near(seeds, 0.1, pyramid, 0, thread_pool, is_dark);
  REQUIRE(keypoints.size() == 2);
  std::sort(keypoints.begin(), keypoints.end(), [](const Keypoint& a, const Keypoint& b) { return a.x < b.x; });
  CHECK(std::hypot(keypoints[0].x - 116, keypoints[0].y - 75) < 0.1);
  CHECK(std::hypot(keypoints[1].x - 452, keypoints[1].y - 219) < 0.1);
  CHECK(detect_dog_keypoints_near(seeds, 0.03, pyramid, 0, thread_pool, is_dark).empty());
}

}  // namespace
}  // namespace foveate
