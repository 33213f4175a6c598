#include "image/border_extrapolation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "image/tiling.hpp"
#include "kernels/separable_filter.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

constexpr int kExtrapolationMargin = 3;      // pixels
constexpr float kMaxEdgeDecayRatio = 0.85F;  // per pixel; a slower decay toward the background is not an edge profile
constexpr float kTailDecayExponent = 1.5F;   // fits the tail of an edge with typical blur
// Differences from the background intensity, as fractions of the value range: a border pixel below the first is
// background, and a decaying one above the second belongs to a truncated edge.
constexpr float kBorderBackgroundTolerance = 0.1F;
constexpr float kMinTruncatedEdgeContrast = 0.03F;
// In a tight crop, more than this fraction of the border is background or decays toward it.
constexpr float kMinBackgroundBorderFraction = 0.6F;
// The background is this extreme quantile of the border, because little more than the corners may be background.
constexpr float kBorderBackgroundQuantile = 0.05F;

/// Calls `visitor(pixel, outward_direction)` for each pixel on each side of `frame`.
template <class Visitor>
void for_each_border_pixel(const Box& frame, const Visitor& visitor) {
  for (int y = frame.y; y < frame.y + frame.height; ++y) {
    visitor(Pixel{frame.x, y}, Pixel{-1, 0});
    visitor(Pixel{frame.x + frame.width - 1, y}, Pixel{1, 0});
  }
  for (int x = frame.x; x < frame.x + frame.width; ++x) {
    visitor(Pixel{x, frame.y}, Pixel{0, -1});
    visitor(Pixel{x, frame.y + frame.height - 1}, Pixel{0, 1});
  }
}

/// Returns the difference from `background` at `border` divided by that at its inner neighbor, or 1 if the intensity
/// does not decay toward the background.
float compute_decay_ratio(const ConstImageSpan& image, Pixel border, Pixel outward, float background) {
  const float outer = image.at(border.x, border.y) - background,
              inner = image.at(border.x - outward.x, border.y - outward.y) - background;
  return std::abs(outer) < kMaxEdgeDecayRatio * std::abs(inner) ? std::max(outer / inner, 0.0F) : 1;
}

/// Returns the background intensity if `frame` is a tight crop on a uniform background that truncates an edge.
std::optional<float> estimate_crop_background(const ConstImageSpan& image, const Box& frame) {
  std::vector<float> border_values, inner_values;
  for_each_border_pixel(frame, [&](Pixel pixel, Pixel outward) {
    border_values.push_back(image.at(pixel.x, pixel.y));
    inner_values.push_back(image.at(pixel.x - outward.x, pixel.y - outward.y));
  });
  const bool is_object_bright = std::accumulate(inner_values.begin(), inner_values.end(), 0.0) >
                                std::accumulate(border_values.begin(), border_values.end(), 0.0);
  const float background =
      compute_quantile(border_values, is_object_bright ? kBorderBackgroundQuantile : 1 - kBorderBackgroundQuantile);
  const auto [low, high] = kernels::compute_value_range(image.get_subview(frame.x, frame.y, frame.width, frame.height));
  float background_count = 0;
  bool has_truncated_edge = false;
  for_each_border_pixel(frame, [&, contrast = high - low](Pixel pixel, Pixel outward) {
    const float difference = std::abs(image.at(pixel.x, pixel.y) - background);
    const bool is_decaying = compute_decay_ratio(image, pixel, outward, background) < 1;
    if (difference < kBorderBackgroundTolerance * contrast || is_decaying) ++background_count;
    has_truncated_edge = has_truncated_edge || (is_decaying && difference > kMinTruncatedEdgeContrast * contrast);
  });
  return has_truncated_edge &&
                 background_count > kMinBackgroundBorderFraction * static_cast<float>(border_values.size())
             ? std::optional(background)
             : std::nullopt;
}

}  // namespace

Box extrapolate_cropped_edges(const ImageSpan& image, const Box& frame) {
  const Box image_box{0, 0, image.width, image.height};
  const std::optional<float> background =
      std::min(frame.width, frame.height) > 1 ? estimate_crop_background(image, frame) : std::nullopt;
  if (!background) return frame;
  const Box valid_box = expand_box(frame, kExtrapolationMargin, image_box);
  for (int y = valid_box.y; y < valid_box.y + valid_box.height; ++y) {
    for (int x = valid_box.x; x < valid_box.x + valid_box.width; ++x) {
      const Pixel border{std::clamp(x, frame.x, frame.x + frame.width - 1),
                         std::clamp(y, frame.y, frame.y + frame.height - 1)};
      if (border.x == x && border.y == y) continue;
      // A Gaussian tail: the exponent is quadratic in the distance. One of dx and dy is 0.
      const auto compute_attenuation = [&](int dx, int dy) {
        const int distance = std::abs(dx + dy);
        return distance == 0 ? 1
                             : std::pow(compute_decay_ratio(image, border, {dx / distance, dy / distance}, *background),
                                        kTailDecayExponent * static_cast<float>(distance * (distance + 1)));
      };
      image.at(x, y) = *background + (image.at(border.x, border.y) - *background) *
                                         compute_attenuation(x - border.x, 0) * compute_attenuation(0, y - border.y);
    }
  }
  return valid_box;
}

}  // namespace foveate
