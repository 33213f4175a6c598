#include "image/connected_components.hpp"

#include <algorithm>
#include <cstdint>

namespace foveate {

std::vector<ConnectedComponent> find_connected_components(const ConstImageSpan& mask, int max_distance) {
  std::vector<Pixel> pixels;
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (mask.at(x, y) > 0) pixels.push_back({x, y});
    }
  }
  return find_connected_components(pixels, mask.width, mask.height, max_distance);
}

std::vector<ConnectedComponent> find_connected_components(const std::vector<Pixel>& pixels, int width, int height,
                                                          int max_distance) {
  std::vector<ConnectedComponent> components;
  if (pixels.empty()) return components;
  std::vector<std::uint8_t> flags(static_cast<std::size_t>(width) * height);
  constexpr std::uint8_t kUnvisited = 1, kVisited = 2;
  const ArrayView2D<std::uint8_t> states{flags.data(), width, height, width};
  for (const auto [x, y] : pixels) states.at(x, y) = kUnvisited;
  // Whatever is near an interior pixel is at least as near to one on the boundary.
  const auto is_interior = [&](Pixel p) {
    return p.x > 0 && p.y > 0 && p.x + 1 < width && p.y + 1 < height &&
           states.at(p.x - 1, p.y) * states.at(p.x + 1, p.y) * states.at(p.x, p.y - 1) * states.at(p.x, p.y + 1) != 0;
  };
  const auto collect_neighbors = [&](Pixel pixel, int radius, ConnectedComponent& component) {
    for (int y = std::max(pixel.y - radius, 0); y <= std::min(pixel.y + radius, height - 1); ++y) {
      for (int x = std::max(pixel.x - radius, 0); x <= std::min(pixel.x + radius, width - 1); ++x) {
        if (states.at(x, y) != kUnvisited) continue;
        states.at(x, y) = kVisited;
        component.push_back({x, y});
      }
    }
  };
  for (const Pixel pixel : pixels) {
    if (states.at(pixel.x, pixel.y) != kUnvisited) continue;
    ConnectedComponent& component = components.emplace_back();
    collect_neighbors(pixel, 0, component);
    // Breadth-first search: `component` is also the queue, so it grows during the loop.
    for (std::size_t i = 0; i < component.size(); ++i)
      collect_neighbors(component[i], is_interior(component[i]) ? std::min(max_distance, 1) : max_distance, component);
  }
  return components;
}

}  // namespace foveate
