#include "image/connected_components.hpp"

#include <doctest.h>

namespace foveate {
namespace {

TEST_CASE("find_connected_components links pixels up to max_distance apart, in raster order") {
  const FloatImage mask(12, 8, 0);
  for (const Pixel pixel : {Pixel{11, 0}, {0, 2}, {1, 3}, {2, 3}, {5, 6}, {5, 7}}) mask.at(pixel.x, pixel.y) = 0.5F;
  const auto list_component_sizes = [&mask](int max_distance) {
    std::vector<std::size_t> sizes;
    for (const ConnectedComponent& component : find_connected_components(mask, max_distance))
      sizes.push_back(component.size());
    return sizes;
  };
  CHECK(list_component_sizes(1) == std::vector<std::size_t>{1, 3, 2});
  CHECK(list_component_sizes(2) == std::vector<std::size_t>{1, 3, 2});
  CHECK(list_component_sizes(3) == std::vector<std::size_t>{1, 5});
  CHECK(list_component_sizes(6) == std::vector<std::size_t>{6});
}

}  // namespace
}  // namespace foveate
