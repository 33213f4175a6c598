#include "model/default_origin.hpp"

#include <algorithm>

#include "image/connected_components.hpp"
#include "model/silhouette.hpp"

namespace foveate {
namespace {

constexpr int kCentroidRasterSide = 192;
// In a photograph, a smaller hole is usually print, texture or a highlight that has the color of the background.
constexpr double kMinHoleAreaFraction = 0.01;

struct AreaMoments {
  double area = 0;
  Point position_sum;

  void add_pixel(Pixel pixel) {
    ++area;
    position_sum = position_sum + to_point(pixel);
  }
};

}  // namespace

Point compute_default_origin(const LessonModel& model) {
  // The center of a rotational symmetry is the centroid, and is known more precisely.
  if (model.symmetry.order != 1) return model.shape.center + model.symmetry.rotation_center;
  const Silhouette silhouette = segment_silhouette(model.source, model.shape, kCentroidRasterSide);
  const FloatImage& foreground_mask = silhouette.foreground_mask;
  const FloatImage background_mask(foreground_mask.width, foreground_mask.height);
  AreaMoments moments;
  for (int y = 0; y < foreground_mask.height; ++y) {
    for (int x = 0; x < foreground_mask.width; ++x) {
      background_mask.at(x, y) = 1 - foreground_mask.at(x, y);
      if (foreground_mask.at(x, y) > 0) moments.add_pixel({x, y});
    }
  }
  if (silhouette.alpha.data == nullptr) {
    const auto is_on_border = [&](Pixel pixel) {
      return std::min({pixel.x, pixel.y, foreground_mask.width - 1 - pixel.x, foreground_mask.height - 1 - pixel.y}) ==
             0;
    };
    const double min_hole_area = kMinHoleAreaFraction * moments.area;
    for (const ConnectedComponent& hole : find_connected_components(background_mask, 1)) {
      if (static_cast<double>(hole.size()) >= min_hole_area || std::any_of(hole.begin(), hole.end(), is_on_border))
        continue;
      for (const Pixel pixel : hole) moments.add_pixel(pixel);
    }
  }
  return silhouette.to_lesson((1 / moments.area) * moments.position_sum);
}

}  // namespace foveate
