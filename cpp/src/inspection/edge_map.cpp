#include "inspection/edge_map.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "geometry/similarity.hpp"
#include "image/alpha_compositing.hpp"
#include "image/pyramid.hpp"
#include "image/scale_space_image.hpp"
#include "inspection/central_difference.hpp"

namespace foveate {
namespace {

/// The image is downsampled by the largest power of 2 that leaves `min_size` at least this many pixels.
constexpr float kEdgeMapPixelsPerMinSize = 10;
constexpr float kEdgeMapSigma = 1.3F;          // in edge map pixels; enough to keep a noisy edge connected
constexpr float kUnitStepGradient = 0.28F;     // the peak gradient of a step of height 1, blurred by kEdgeMapSigma
constexpr float kMinEdgeStepFraction = 0.08F;  // the height of an object's edge, as a fraction of the image's contrast
constexpr int kEdgeMapBorderWidth = 4;         // has no edges, because many cameras darken their outermost pixels
constexpr double kEdgeNeighborDistance = 1.3;  // vectors of this length round to each of the 8 neighbors equally often

}  // namespace

EdgeMap compute_edge_map(const ImageView& image, double min_size) {
  const float pixel_spacing =
      std::exp2(std::floor(std::log2(std::max(static_cast<float>(min_size) / kEdgeMapPixelsPerMinSize, 1.0F))));
  const IntensityNormalization normalization = compute_normalization(image, "image");
  const FloatImage alpha = read_alpha(image, "image");
  std::vector<ScaleSpaceImage> channels;
  for (int c = 0; c < (has_color(image) ? 3 : 1); ++c) {
    FloatImage intensity = read_intensity(get_channel(image, c), normalization);
    if (alpha.data != nullptr) intensity = composite_on_background(intensity, alpha, -1);
    channels.push_back(blur_and_resample({std::move(intensity), 1, Pyramid::kCameraSigma},
                                         kEdgeMapSigma * pixel_spacing, pixel_spacing));
  }
  const ConstImageSpan first = channels[0].image;
  EdgeMap edges{{first.width, first.height, 0}, {first.width, first.height, 0}, channels[0].pixel_spacing};
  for (const ScaleSpaceImage& channel : channels) {
    const kernels::ValueRange range = kernels::compute_value_range(channel.image);
    edges.min_magnitude =
        std::max({edges.min_magnitude, kMinEdgeStepFraction * kUnitStepGradient * (range.high - range.low),
                  Pyramid::kIntensityEpsilon});
  }
  const auto find_max_gradient = [&](int x, int y) {
    Point best;
    for (const ScaleSpaceImage& channel : channels) {
      if (const Point gradient = compute_central_difference(channel.image, x, y);
          dot(gradient, gradient) > dot(best, best))
        best = gradient;
    }
    return best;
  };
  for (int y = 0; y < first.height; ++y) {
    for (int x = 0; x < first.width; ++x)
      edges.magnitude.at(x, y) = static_cast<float>(length(find_max_gradient(x, y)));
  }
  for (int y = kEdgeMapBorderWidth; y + kEdgeMapBorderWidth < first.height; ++y) {
    for (int x = kEdgeMapBorderWidth; x + kEdgeMapBorderWidth < first.width; ++x) {
      const float magnitude = edges.magnitude.at(x, y);
      if (magnitude < edges.min_magnitude / 2) continue;
      const Point offset = (kEdgeNeighborDistance / magnitude) * find_max_gradient(x, y);
      const auto dx = static_cast<int>(std::lround(offset.x)), dy = static_cast<int>(std::lround(offset.y));
      if (magnitude >= edges.magnitude.at(x + dx, y + dy) && magnitude >= edges.magnitude.at(x - dx, y - dy))
        edges.thin_edges.at(x, y) = magnitude;
    }
  }
  return edges;
}

}  // namespace foveate
