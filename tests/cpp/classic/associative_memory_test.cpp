#include <doctest.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "foveate/memory.hpp"

namespace foveate {
namespace {

TEST_CASE("AssociativeMemory::recall is linear, and settle converges to the nearest association") {
  const AssociativeMemory memory({2, 3, {1, 0, 0, 1, 1, 0}}, {2, 1, {10, 20}});
  CHECK(memory.recall({1, 0.9, 0.3})[0] == doctest::Approx(19));
  CHECK(memory.settle({1, 0.9, 0.3})[0] == doctest::Approx(20));
  CHECK(memory.noise_gain() == doctest::Approx(200));
  CHECK_THROWS_AS(AssociativeMemory({2, 3, {1, 2}}, {2, 1, {10, 20}}), std::invalid_argument);
}

TEST_CASE("AssociativeMemory::damaged zeroes the copies of a repeated element independently") {
  const Matrix ones{1, 50, std::vector<double>(50, 1)};
  const AssociativeMemory memory(ones, ones);
  const std::vector<double> elements = memory.damaged(0.5, 0, {std::vector(50, 2), std::vector(50, 2)}).matrix().values;
  CHECK(std::accumulate(elements.begin(), elements.end(), 0.0) == doctest::Approx(25));
  // Each element represents 2 x 2 copies, so it is 0 with probability 0.5^4.
  CHECK(static_cast<double>(std::count(elements.begin(), elements.end(), 0.0)) / 2500 ==
        doctest::Approx(1 / 16.0).epsilon(0.02));
  CHECK_THROWS_AS(memory.damaged(0.5, 0, {{2}, {}}), std::invalid_argument);
}

}  // namespace
}  // namespace foveate
