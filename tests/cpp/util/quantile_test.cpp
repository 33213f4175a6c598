#include "util/quantile.hpp"

#include <doctest.h>

#include <array>
#include <vector>

namespace foveate {
namespace {

TEST_CASE("compute_quantile returns the element of rank floor(fraction * size)") {
  std::vector<int> values{70, 10, 90, 30, 0, 50, 80, 20, 60, 40};
  CHECK(compute_quantile(values, 0) == 0);
  CHECK(compute_quantile(values, 0.19) == 10);
  CHECK(compute_quantile(values, 0.25) == 20);
  CHECK(compute_quantile(values, 0.999) == 90);
}

TEST_CASE("compute_median returns the upper median") {
  std::array<float, 1> single_value{4};
  std::array<float, 5> odd_count{9, -1, 1e9F, 2, 2};
  std::array<float, 4> even_count{4, 1, 3, 2};
  CHECK(compute_median(single_value) == 4);
  CHECK(compute_median(odd_count) == 2);
  CHECK(compute_median(even_count) == 3);
}

}  // namespace
}  // namespace foveate
