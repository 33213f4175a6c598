#include "shape/object_patch.hpp"

#include <algorithm>
#include <cmath>

#include "image/alpha_compositing.hpp"
#include "image/border_extrapolation.hpp"
#include "image/pyramid.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

constexpr float kMaxTemplateSamplesPerRadius = 160;  // finer sampling costs time and memory, and adds no precision
// A narrow object gets up to this many times as many, so that details such as the ticks of a ruler are resolved.
constexpr float kMaxNarrowObjectSampleFactor = 2;
constexpr float kMinNarrowObjectElongation = 3;
constexpr float kMinObjectRadius = 3;          // in pixels
constexpr float kPatchMarginFraction = 0.55F;  // of the radius; the coarsest edge template needs this margin

}  // namespace

float ObjectPatch::sample_nearest(const ConstImageSpan& channel, Point position) const {
  const Point pixel = get_transform_to(intensity)(position);
  return channel.at(static_cast<int>(std::clamp(pixel.x + 0.5, 0.0, channel.width - 1.0)),
                    static_cast<int>(std::clamp(pixel.y + 0.5, 0.0, channel.height - 1.0)));
}

FloatImage compute_edge_intensity(const LessonChannels& channels) {
  if (channels.alpha.data == nullptr) return copy_image(channels.intensity);
  return composite_on_background(channels.intensity, channels.alpha,
                                 choose_background_sign(channels.intensity, channels.alpha));
}

ObjectPatch extract_object_patch(const LessonChannels& channels) {
  const bool is_alpha_masked = channels.alpha.data != nullptr;
  const ScaleSpaceImage intensity{compute_edge_intensity(channels), 1, Pyramid::kCameraSigma};
  const ObjectExtent extent = locate_object(intensity, channels.valid_mask);
  ObjectPatch patch;
  patch.is_silhouette_only = channels.is_silhouette_only;
  patch.noise_sigma = extent.noise_sigma;
  patch.background_sign = is_alpha_masked ? choose_background_sign(channels.intensity, channels.alpha) : 0;
  patch.has_mask = channels.valid_mask.data != nullptr;
  require(extent.radius >= kMinObjectRadius, "image contains an object of only a few pixels (radius below ",
          kMinObjectRadius, "), too small to identify; pass an image in which it is at least ", 4 * kMinObjectRadius,
          " pixels wide");
  patch.center = extent.center;
  patch.bounds_min = extent.bounds.low - extent.center;
  patch.bounds_max = extent.bounds.high - extent.center;
  patch.radius = extent.radius;
  const float max_samples_per_radius =
      kMaxTemplateSamplesPerRadius *
      std::clamp(extent.elongation / kMinNarrowObjectElongation, 1.0F, kMaxNarrowObjectSampleFactor);
  while (extent.radius > max_samples_per_radius * patch.min_sample_spacing) patch.min_sample_spacing *= 2;

  // Crop the object with its margin. The part of the margin outside the image is 0 in valid_mask.
  const int pixel_spacing = static_cast<int>(std::max(patch.min_sample_spacing / 2, 1.0F));
  const float blur_sigma = Pyramid::kCameraSigma * static_cast<float>(pixel_spacing);
  const Box padded_box = expand_object_extent(extent, kPatchMarginFraction * extent.radius + 4);
  const Box clipped_box = intersect_patch_boxes(padded_box, intensity.image.get_box());
  const int left = ceil_div(clipped_box.x - padded_box.x, pixel_spacing);
  const int top = ceil_div(clipped_box.y - padded_box.y, pixel_spacing);
  const auto crop_channel = [&](const ConstImageSpan& channel) {
    const ScaleSpaceImage resampled = blur_and_resample(
        {copy_image(channel.get_subview(clipped_box.x, clipped_box.y, clipped_box.width, clipped_box.height)), 1,
         intensity.blur_sigma},
        blur_sigma, static_cast<float>(pixel_spacing));
    FloatImage padded(padded_box.width / pixel_spacing + 3, padded_box.height / pixel_spacing + 3, 0);
    const int row_count = std::min(resampled.image.height, padded.height - top);
    for (int y = 0; y < row_count; ++y) {
      std::copy_n(resampled.image.get_row(y), std::min(resampled.image.width, padded.width - left),
                  padded.get_row(top + y) + left);
    }
    return padded;
  };
  patch.top_left = Point{static_cast<double>(clipped_box.x - left * pixel_spacing),
                         static_cast<double>(clipped_box.y - top * pixel_spacing)} -
                   extent.center;
  const FloatImage frame_mask = crop_channel(FloatImage(intensity.image.width, intensity.image.height, 1));
  const Box frame = intersect_patch_boxes(
      {left, top, ceil_div(clipped_box.width, pixel_spacing), ceil_div(clipped_box.height, pixel_spacing)},
      frame_mask.get_box());
  const auto crop_and_extrapolate = [&](const ConstImageSpan& channel) {
    ScaleSpaceImage cropped{crop_channel(channel), static_cast<float>(pixel_spacing), blur_sigma};
    const Box filled_box = extrapolate_cropped_edges(cropped.image, frame);
    const FloatImage filled_mask(frame_mask.width, frame_mask.height, 0);
    for (int y = filled_box.y; y < filled_box.y + filled_box.height; ++y)
      std::fill_n(filled_mask.get_row(y) + filled_box.x, filled_box.width, 1.0F);
    inpaint_invalid_pixels(cropped.image, filled_mask);
    return cropped;
  };
  patch.intensity = crop_and_extrapolate(intensity.image);
  patch.valid_mask = channels.valid_mask.data != nullptr ? crop_channel(channels.valid_mask) : copy_image(frame_mask);
  if (is_alpha_masked) {
    patch.on_opposite_background =
        crop_and_extrapolate(composite_on_background(channels.intensity, channels.alpha, -patch.background_sign));
    patch.alpha = crop_channel(channels.alpha);
  }
  return patch;
}

}  // namespace foveate
