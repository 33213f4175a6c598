#include "locate/template_layers.hpp"

#include <cmath>
#include <functional>

#include "image/gaussian_filter.hpp"
#include "kernels/difference_sweep.hpp"
#include "util/deadline.hpp"

namespace foveate::locate {
namespace {

constexpr int kUnitLayerIndex = 2;  // the layer whose blur is kLevelSigma
constexpr int kCellCount = 96;      // each cell of a layer contributes two samples and two candidate pairs
constexpr int kPairCount = 24;
constexpr int kPairDistance = 2;              // in pixels of a layer
constexpr double kMinLayerSize = 8;           // the square root of the area, in pixels of the matching pyramid level
constexpr double kMinTexturedLayerSize = 24;  // a changed background dominates a coarser layer
constexpr double kMinLayerSide = 4;           // in the same pixels
constexpr double kMinContrastRatio = 0.25;    // of a layer to layer 0
constexpr float kMinBlurredOpacity = 0.8F;

/// Calls `visitor` with each box of a grid of about kCellCount cells over `image`.
template <class Visitor>
void visit_cells(const ConstImageSpan& image, const Visitor& visitor) {
  const int size = static_cast<int>(std::ceil(std::sqrt(1.0 * image.width * image.height / kCellCount)));
  for (int y = 0; y < image.height; y += size) {
    for (int x = 0; x < image.width; x += size)
      visitor(Box{x, y, std::min(size, image.width - x), std::min(size, image.height - y)});
  }
}

struct ScoredPixel {
  Pixel pixel{};
  float score = -1;
};

/// Returns the valid pixel of `cell` with the highest `compute_score(x, y)`; its score is negative if there is none.
template <class Function>
ScoredPixel find_best_pixel(const TemplateLayer& layer, const Box& cell, const Function& compute_score) {
  ScoredPixel best;
  for (int y = cell.y; y < cell.y + cell.height; ++y) {
    for (int x = cell.x; x < cell.x + cell.width; ++x) {
      if (layer.valid_mask.at(x, y) == 0) continue;
      if (const float score = compute_score(x, y); score > best.score) best = {{x, y}, score};
    }
  }
  return best;
}

Point to_template_point(const TemplateLayer& layer, Pixel pixel, Point center) {
  return {pixel.x * layer.spacing - center.x, pixel.y * layer.spacing - center.y};
}

/// Takes the steepest pixel of each cell, which constrains the pose, and its central pixel, which constrains the gain.
void select_samples(TemplateLayer& layer, Point center, const ResolvedLimits& limits) {
  const auto add_sample = [&](Pixel pixel) {
    const auto [left, right, above, below] = get_neighbors(layer.intensity, pixel.x, pixel.y);
    const float dx = (right - left) / (2 * layer.spacing), dy = (below - above) / (2 * layer.spacing);
    const Point point = to_template_point(layer, pixel, center);
    const auto x = static_cast<float>(point.x), y = static_cast<float>(point.y);
    const float scale_derivative = limits.is_scale_fixed() ? 0 : dx * x + dy * y;
    const float angle_derivative = limits.is_angle_fixed() ? 0 : dy * x - dx * y;
    layer.samples.push_back(
        {x, y, {1, layer.intensity.at(pixel.x, pixel.y), dx, dy, scale_derivative, angle_derivative}});
    add_outer_product(layer.normal_matrix, layer.samples.back().basis);
  };
  visit_cells(layer.intensity, [&](const Box& cell) {
    const ScoredPixel steepest = find_best_pixel(layer, cell, [&](int x, int y) {
      const auto [left, right, above, below] = get_neighbors(layer.intensity, x, y);
      return square(right - left) + square(below - above);
    });
    if (steepest.score >= 0) add_sample(steepest.pixel);
    const Pixel central{cell.x + cell.width / 2, cell.y + cell.height / 2};
    const bool is_distinct = central.x != steepest.pixel.x || central.y != steepest.pixel.y;
    if (is_distinct && layer.valid_mask.at(central.x, central.y) != 0) add_sample(central);
  });
}

FloatImage compute_layer_mask(const ConstImageSpan& opacity, int spacing, float sigma, Point center) {
  FloatImage mask(opacity.width, opacity.height);
  const Point extent = center + Point{0.5 - sigma, 0.5 - sigma};
  for (int y = 0; y < mask.height; ++y) {
    const float min_opacity = std::abs(y * spacing - center.y) <= extent.y ? kMinBlurredOpacity : HUGE_VALF;
    for (int x = 0; x < mask.width; ++x)
      mask.at(x, y) = opacity.at(x, y) >= min_opacity && std::abs(x * spacing - center.x) <= extent.x;
  }
  return mask;
}

}  // namespace

std::vector<TemplateLayer> build_layers(const SearchImages& images, const ResolvedLimits& limits) {
  const int width = images.opacity.width, height = images.opacity.height;
  const double max_pixel_size =
      std::min(std::sqrt(1.0 * width * height) / (images.is_textured ? kMinTexturedLayerSize : kMinLayerSize),
               std::min(width, height) / kMinLayerSide);
  FloatImage product = combine_images(images.pattern.intensity, images.opacity, std::multiplies<>());
  FloatImage opacity = copy_image(images.opacity);
  std::vector<TemplateLayer> layers;
  float sigma = 0;
  for (int index = 0, spacing = 1;; ++index) {
    check_cancellation();
    if (index > 0) {
      const float pixel_size = std::exp2((index - kUnitLayerIndex) / 2.0F);
      if (index > kUnitLayerIndex && pixel_size > max_pixel_size) break;
      const auto kernel = make_gaussian_kernel(compute_incremental_sigma(sigma, kLevelSigma * pixel_size) / spacing);
      const bool is_subsampled = index > kUnitLayerIndex && index % 2 == 0;
      for (FloatImage* image : {&product, &opacity})
        *image = is_subsampled ? downsample_image(*image, kernel) : blur_image(*image, kernel);
      sigma = kLevelSigma * pixel_size;
      if (is_subsampled) spacing *= 2;
    }
    TemplateLayer layer;
    layer.spacing = spacing;
    layer.intensity = divide_by_opacity(product, opacity);
    layer.valid_mask = compute_layer_mask(opacity, spacing, sigma, images.get_center());
    layer.contrast = compute_masked_stddev(layer.intensity, layer.valid_mask);
    if (index > 0 && layer.contrast <= kMinContrastRatio * layers[0].contrast) break;
    select_samples(layer, images.get_center(), limits);
    layers.push_back(std::move(layer));
  }
  return layers;
}

int compute_layer_index(int level, double scale) {
  return std::max(kUnitLayerIndex + static_cast<int>(std::lround(2 * (level - std::log2(scale)))), 0);
}

std::vector<PointPair> select_point_pairs(const TemplateLayer& layer, Point center) {
  struct PairCandidate {
    PointPair pair;
    int direction;
    double strength;
    double squared_distance;  // to the nearest selected pair
  };
  std::vector<PairCandidate> candidates;
  const double max_squared_distance = dot(center, center) + 1;
  visit_cells(layer.intensity, [&](const Box& cell) {
    for (const int direction : {0, 1}) {
      const int dx = kPairDistance * (1 - direction), dy = kPairDistance * direction;
      const auto [pixel, strength] = find_best_pixel(layer, cell, [&](int x, int y) {
        const bool is_valid = x + dx < layer.intensity.width && y + dy < layer.intensity.height &&
                              layer.valid_mask.at(x + dx, y + dy) != 0;
        return is_valid ? std::abs(layer.intensity.at(x, y) - layer.intensity.at(x + dx, y + dy)) : -1;
      });
      if (strength < 0) continue;
      const PointPair pair{to_template_point(layer, pixel, center),
                           to_template_point(layer, {pixel.x + dx, pixel.y + dy}, center)};
      candidates.push_back({pair, direction, strength, max_squared_distance});
    }
  });
  std::vector<PointPair> pairs;
  std::array<int, 2> counts_by_direction{1, 1};
  const auto compute_priority = [&](const PairCandidate& candidate) {
    return square(square(candidate.strength)) * candidate.squared_distance /
           square(counts_by_direction[candidate.direction]);
  };
  while (pairs.size() < kPairCount && !candidates.empty()) {
    auto best = candidates.begin();
    double best_priority = -1;
    for (auto candidate = candidates.begin(); candidate != candidates.end(); ++candidate) {
      if (const double priority = compute_priority(*candidate); priority > best_priority) {
        best_priority = priority;
        best = candidate;
      }
    }
    pairs.push_back(best->pair);
    ++counts_by_direction[best->direction];
    candidates.erase(best);
    for (PairCandidate& candidate : candidates) {
      const Point offset = candidate.pair.first - pairs.back().first;
      candidate.squared_distance = std::min(candidate.squared_distance, dot(offset, offset) + 1);
    }
  }
  pairs.resize(pairs.size() - pairs.size() % kernels::kDifferenceGroupSize);
  return pairs;
}

}  // namespace foveate::locate
