#include "image/perspective_warp.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "image/alpha_compositing.hpp"
#include "image/pyramid.hpp"

namespace foveate {
namespace {

constexpr float kBilinearBlurVariance = 1.0F / 6;  // the mean variance that bilinear interpolation adds
constexpr float kMinificationTolerance = 0.05F;    // a relative error in the blur up to this has no visible effect
// The margin of a cached region, as a fraction of its longer side: about as far as a refinement moves the pose.
constexpr double kCachedRegionMargin = 0.1;

/// Returns the pixels of `frame` within `margin` of `bounds`.
Box to_padded_box(const Bounds& bounds, double margin, const Box& frame) {
  return to_clipped_box({bounds.low - Point{margin, margin}, bounds.high + Point{margin, margin}}, frame);
}

bool contains_bounds(const Bounds& outer, const Bounds& inner) {
  return inner.low.x >= outer.low.x && inner.low.y >= outer.low.y && inner.high.x <= outer.high.x &&
         inner.high.y <= outer.high.y;
}

/// Returns the variance of the blur that the source needs, in squared source pixels.
float compute_antialiasing_variance(float minification) {
  return square(Pyramid::kCameraSigma * minification) - kBilinearBlurVariance;
}

}  // namespace

std::array<IntensityNormalization, 4> compute_channel_normalizations(const ImageView& image) {
  std::array<IntensityNormalization, 4> normalizations;
  normalizations.fill(compute_normalization(image, "image"));
  if (has_alpha(image))
    normalizations[image.channels - 1] = compute_normalization(get_channel(image, image.channels - 1), "image");
  return normalizations;
}

float compute_minification(const CameraTransform& to_source, const Box& source_box) {
  const Bounds bounds = to_bounds(source_box);
  const Point center = to_source.apply_inverse(0.5 * (bounds.low + bounds.high));
  if (!to_source.is_visible(center)) return 1;
  return static_cast<float>(std::max(1.0, compute_nearest_similarity(to_source.linearize_at(center)).get_scale()));
}

bool needs_antialiasing(float minification) {
  return compute_antialiasing_variance(minification) > square(Pyramid::kCameraSigma);
}

ScaleSpaceImage filter_for_minification(FloatImage image, float minification) {
  minification = std::min(minification, static_cast<float>(std::max(image.width, image.height) - 1));
  ScaleSpaceImage source{std::move(image), 1, Pyramid::kCameraSigma};
  if (!needs_antialiasing(minification)) return source;
  return blur_and_resample(source, std::sqrt(compute_antialiasing_variance(minification)),
                           std::max(minification / 2, 1.0F));
}

PerspectiveWarp::PerspectiveWarp(const CameraTransform& to_source, int width, int height, const Box& source_box)
    : to_source_(to_source.projective), width_(width), height_(height), source_box_(source_box) {
  Bounds footprint;  // of the output in the source image
  bool is_visible = true;
  for (const Point point : to_source.sample_perimeter(to_bounds({0, 0, width, height}))) {
    is_visible = is_visible && to_source.is_visible(point);
    footprint.include_point(to_source(point));
  }
  is_fully_valid_ = is_visible && contains_bounds(to_bounds(source_box), footprint);
  if (!is_visible) footprint = to_bounds(source_box);
  const Box clipped = to_padded_box(footprint, 1, source_box);
  if (clipped.width == 0 || std::min(source_box.width, source_box.height) < 2) return;
  minification_ = std::min(compute_minification(to_source, clipped),
                           static_cast<float>(std::max(source_box.width, source_box.height) - 1));
  required_box_ = to_padded_box(to_bounds(clipped), 1 + 2 * minification_, source_box);
  if (!to_source.lens) return;
  source_x_ = {width, height, 0};
  source_y_ = {width, height, 0};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Point point{1.0 * x, 1.0 * y};
      const Point position = is_visible || to_source.is_visible(point) ? to_source(point) : Point{-1, -1};
      source_x_.at(x, y) = static_cast<float>(position.x);
      source_y_.at(x, y) = static_cast<float>(position.y);
    }
  }
}

FloatImage PerspectiveWarp::compute_valid_mask() const {
  if (is_fully_valid_ || required_box_.width == 0) return {width_, height_, required_box_.width == 0 ? 0.0F : 1.0F};
  FloatImage valid_mask(width_, height_);
  if (source_x_.data == nullptr) {
    kernels::compute_valid_mask(
        source_box_.width, source_box_.height,
        (ProjectiveTransform::from_translation(-1 * get_top_left(source_box_)) * to_source_).matrix, valid_mask);
    return valid_mask;
  }
  const Bounds centers = to_bounds(source_box_);
  const Bounds pixels{centers.low - Point{0.5, 0.5}, centers.high + Point{0.5, 0.5}};
  for (int y = 0; y < height_; ++y) {
    for (int x = 0; x < width_; ++x) {
      const Point position{source_x_.at(x, y), source_y_.at(x, y)};
      valid_mask.at(x, y) = contains_bounds(pixels, {position, position}) ? 1 : 0;
    }
  }
  return valid_mask;
}

PerspectiveWarp::SourceRegionCache PerspectiveWarp::read_source_region(const ImageView& image,
                                                                       const IntensityNormalization& normalization,
                                                                       int margin) const {
  const Box box = to_padded_box(to_bounds(required_box_), margin, source_box_);
  return {filter_for_minification(read_intensity(crop_image(image, box), normalization), minification_), box,
          minification_};
}

void PerspectiveWarp::resample_region(const SourceRegionCache& region, const ConstImageSpan& valid_mask,
                                      const ImageSpan& output) const {
  const Similarity to_region =
      Similarity::from_scale(region.filtered.pixel_spacing, get_top_left(region.box)).inverse();
  if (source_x_.data == nullptr) {
    kernels::warp_perspective(region.filtered.image,
                              (ProjectiveTransform::from_similarity(to_region) * to_source_).matrix, output);
  }
  for (int y = 0; y < source_x_.height; ++y) {
    kernels::sample_points(region.filtered.image, to_region.to_kernel_transform(), source_x_.get_row(y),
                           source_y_.get_row(y), width_, output.get_row(y));
  }
  if (valid_mask.data != nullptr) inpaint_invalid_pixels(output, valid_mask);
}

FloatImage PerspectiveWarp::warp_intensity(const ImageView& image, const IntensityNormalization& normalization,
                                           SourceRegionCache& cache) const {
  if (required_box_.width == 0) return {width_, height_, 0};
  if (std::abs(cache.minification - minification_) > kMinificationTolerance * minification_ ||
      !contains_bounds(to_bounds(cache.box), to_bounds(required_box_)))
    cache =
        read_source_region(image, normalization,
                           static_cast<int>(kCachedRegionMargin * std::max(required_box_.width, required_box_.height)));
  FloatImage output(width_, height_);
  resample_region(cache, is_fully_valid_ ? FloatImage() : compute_valid_mask(), output);
  return output;
}

PlanarImage PerspectiveWarp::warp_channels(const ImageView& image) const {
  if (required_box_.width == 0) return {{width_, height_ * image.channels, 0}, image.channels};
  const ImageView required = crop_image(image, required_box_);
  PlanarImage output{{width_, height_ * image.channels}, image.channels, compute_channel_normalizations(required)};
  for (int c = 0; c < image.channels; ++c) {
    // Keep an opaque alpha channel exactly constant: read_alpha would rescale the filters' rounding error to a mask.
    if (has_alpha(image) && c + 1 == image.channels && read_alpha(required, "image").data == nullptr) {
      std::fill_n(
          output.get_channel(c).data, output.stacked_channels.stride * height_,
          kernels::compute_value_range(read_intensity(get_channel(required, c), output.normalizations[c])).high);
    } else {
      resample_region(read_source_region(get_channel(image, c), output.normalizations[c], 0), {},
                      output.get_channel(c));
    }
  }
  return output;
}

ImageView PlanarImage::get_view() const {
  constexpr auto kElementSize = static_cast<std::ptrdiff_t>(sizeof(float));
  return {stacked_channels.data,  PixelType::Float32,
          stacked_channels.width, get_height(),
          channel_count,          kElementSize * stacked_channels.stride,
          kElementSize,           kElementSize * stacked_channels.stride * get_height()};
}

Image PlanarImage::denormalize_image() const {
  Image output = make_zero_image(stacked_channels.width, get_height(), channel_count);
  for (int c = 0; c < channel_count; ++c) set_channel(output, c, get_channel(c), normalizations[c]);
  return output;
}

}  // namespace foveate
