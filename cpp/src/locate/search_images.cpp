#include "locate/search_images.hpp"

#include <cmath>

#include "image/gaussian_filter.hpp"
#include "util/argument_checks.hpp"

namespace foveate::locate {
namespace {

/// Returns the value of white: 255 for UInt8, and otherwise the first usual range that contains the pixels.
double infer_white_value(const ImageView& view, const char* parameter_name) {
  if (view.type == PixelType::UInt8) return 255;
  constexpr double kOvershoot = 1.5;  // admits the ringing of an interpolated image
  const double maximum = kernels::compute_value_range(read_validated_gray(view, parameter_name)).high;
  for (const double white : {1.0, 255.0, 65535.0}) {
    if (maximum <= kOvershoot * white) return white;
  }
  return maximum;
}

FloatImage read_opacity(const ImageView& view) {
  if (!has_alpha(view)) return {view.width, view.height, 1};
  constexpr float kMinRelativeAlpha = 0.9F;  // a more translucent pixel depends on its background
  const FloatImage alpha = read_validated_gray(get_channel(view, view.channels - 1), "template");
  const float max_alpha = kernels::compute_value_range(alpha).high;
  require(max_alpha > 0, "template is wholly transparent; pass one with opaque pixels, or drop its alpha channel");
  return combine_images(alpha, alpha, [=](float value, float) { return value >= kMinRelativeAlpha * max_alpha; });
}

Box find_nonzero_box(const ConstImageSpan& mask) {
  Pixel low{mask.width, mask.height}, high{0, 0};
  for (int y = 0; y < mask.height; ++y) {
    for (int x = 0; x < mask.width; ++x) {
      if (mask.at(x, y) == 0) continue;
      low = {std::min(low.x, x), std::min(low.y, y)};
      high = {std::max(high.x, x), y};
    }
  }
  return {low.x, low.y, high.x - low.x + 1, high.y - low.y + 1};
}

ChannelWeights choose_channel_weights(const SourceImage& pattern, const ConstImageSpan& opacity) {
  constexpr double kMinContrastRatio = 3;  // of a color channel to luma, which survives compression better
  const auto compute_contrast = [&](const ChannelWeights& weights) {
    return compute_masked_stddev(read_intensity(pattern.view, pattern.normalization, weights), opacity);
  };
  ChannelWeights best_weights = kLumaWeights;
  double best_contrast = kMinContrastRatio * compute_contrast(kLumaWeights) + 1;
  for (const ChannelWeights& weights : {ChannelWeights{1, 0, 0}, ChannelWeights{0, 1, 0}, ChannelWeights{0, 0, 1}}) {
    if (const double contrast = compute_contrast(weights); contrast > best_contrast) {
      best_contrast = contrast;
      best_weights = weights;
    }
  }
  return best_weights;
}

bool has_dense_texture(const ConstImageSpan& intensity, const ConstImageSpan& opacity) {
  constexpr int kMinSide = 32;
  constexpr float kMaxUniformDifference = 1.5F;  // the sum of both central differences, in intensity levels
  constexpr double kMaxUniformFraction = 0.07;
  double uniform_count = 0;
  for (int y = 0; y < intensity.height; ++y) {
    for (int x = 0; x < intensity.width; ++x) {
      const auto [left, right, above, below] = get_neighbors(intensity, x, y);
      uniform_count += opacity.at(x, y) * (std::abs(right - left) + std::abs(below - above)) <= kMaxUniformDifference;
    }
  }
  return std::min(intensity.width, intensity.height) >= kMinSide &&
         uniform_count <= kMaxUniformFraction * intensity.width * intensity.height;
}

}  // namespace

SearchImages::SearchImages(const ImageView& template_view, const ImageView& image_view) {
  double template_white = infer_white_value(template_view, "template");
  double image_white = infer_white_value(image_view, "image");
  if (template_view.type == image_view.type) template_white = image_white = std::max(template_white, image_white);
  const FloatImage full_opacity = read_opacity(template_view);
  opaque_box = find_nonzero_box(full_opacity);
  opacity = copy_image(full_opacity.get_subview(opaque_box.x, opaque_box.y, opaque_box.width, opaque_box.height));
  pattern = {crop_image(template_view, opaque_box), {0, 255 / template_white}, {}};
  image = {image_view, {0, 255 / image_white}, {}};
  const ChannelWeights weights = compares_color() ? choose_channel_weights(pattern, opacity) : kLumaWeights;
  for (SourceImage* source : {&pattern, &image})
    source->intensity = read_intensity(source->view, source->normalization, weights);
  is_textured = has_dense_texture(pattern.intensity, opacity);
}

Point SearchImages::compute_half_extent(const Similarity& pose) const {
  const double a = std::abs(pose.a) / 2, b = std::abs(pose.b) / 2;
  return {a * opacity.width + b * opacity.height, b * opacity.width + a * opacity.height};
}

Box SearchImages::compute_covered_box(const Similarity& pose, double margin) const {
  const Point extent = compute_half_extent(pose) + Point{margin, margin};
  const Point low = pose.translation - extent, high = pose.translation + extent;
  const auto clamp_index = [](double index, int size) { return static_cast<int>(std::clamp(index, 0.0, size - 1.0)); };
  const int left = clamp_index(std::ceil(low.x), image.view.width);
  const int top = clamp_index(std::ceil(low.y), image.view.height);
  return {left, top, std::max(clamp_index(high.x, image.view.width) - left, 0) + 1,
          std::max(clamp_index(high.y, image.view.height) - top, 0) + 1};
}

std::vector<FloatImage> build_levels(const ConstImageSpan& intensity, int level_count) {
  const kernels::FilterKernel kernel = make_gaussian_kernel(compute_incremental_sigma(kLevelSigma, 2 * kLevelSigma));
  std::vector<FloatImage> levels;
  levels.reserve(level_count);
  for (int level = 0; level < level_count; ++level)
    levels.push_back(level == 0 ? blur_image(intensity, kLevelSigma) : downsample_image(levels.back(), kernel));
  return levels;
}

FloatImage divide_by_opacity(const ConstImageSpan& product, const ConstImageSpan& opacity) {
  constexpr float kMinOpacity = 1e-6F;
  return combine_images(product, opacity, [=](float value, float weight) { return value / (weight + kMinOpacity); });
}

double compute_masked_stddev(const ConstImageSpan& values, const ConstImageSpan& mask) {
  double count = 0, sum = 0, squared_sum = 0;
  for (int y = 0; y < values.height; ++y) {
    for (int x = 0; x < values.width; ++x) {
      if (mask.at(x, y) == 0) continue;
      const double value = values.at(x, y);
      count += 1;
      sum += value;
      squared_sum += value * value;
    }
  }
  return count > 0 ? std::sqrt(std::max(squared_sum / count - square(sum / count), 0.0)) : 0;
}

}  // namespace foveate::locate
