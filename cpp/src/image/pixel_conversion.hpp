// Validates a caller's ImageView, of any pixel type and strides, and converts it to floats.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "foveate/geometry.hpp"
#include "foveate/image.hpp"
#include "image/float_image.hpp"

namespace foveate {

inline constexpr std::int64_t kMaxPixelCount = 1'000'000'000;
inline constexpr int kMaxImageSide = 1'000'000;

/// Throws std::invalid_argument, naming `parameter_name`, unless `image` is a valid image within the limits above.
void check_image(const ImageView& image, const char* parameter_name);

/// Returns the size of one channel value in bytes.
std::size_t get_element_size(PixelType type);
inline bool has_color(const ImageView& image) { return image.channels >= 3; }
inline bool has_alpha(const ImageView& image) { return image.channels % 2 == 0; }

/// Returns the intersection of `roi` and `image`. Throws if it is empty.
Box clip_roi(const Box& roi, const ImageView& image);
inline Box get_image_box(const ImageView& image) { return {0, 0, image.width, image.height}; }
/// Returns the clipped `roi` if there is one, and otherwise the whole image.
inline Box resolve_roi(const std::optional<Box>& roi, const ImageView& image) {
  return roi ? clip_roi(*roi, image) : get_image_box(image);
}
inline Point get_top_left(const Box& box) { return {static_cast<double>(box.x), static_cast<double>(box.y)}; }
/// Returns whether `inner` is not empty and lies within `outer`.
inline bool contains_box(const Box& outer, const Box& inner) {
  return inner.width > 0 && inner.height > 0 && inner.x >= outer.x && inner.y >= outer.y &&
         std::int64_t{inner.x} + inner.width <= std::int64_t{outer.x} + outer.width &&
         std::int64_t{inner.y} + inner.height <= std::int64_t{outer.y} + outer.height;
}
ImageView crop_image(const ImageView& image, const Box& box);
/// `index` counts in the order red, green, blue, alpha, whatever the channel order of `image`.
ImageView get_channel(const ImageView& image, int index);

/// The weights of red, green and blue in a single-channel image.
using ChannelWeights = std::array<float, 3>;
inline constexpr ChannelWeights kLumaWeights{0.299F, 0.587F, 0.114F};

/// Maps a pixel value v to (v - offset) * gain.
struct IntensityNormalization {
  double offset = 0;
  double gain = 1;
};

/// Returns the range of the gray or color channels. Its upper end is NaN if any value is not finite.
Range compute_pixel_range(const ImageView& image);
/// Returns the normalization that maps `range` to [0, 255].
IntensityNormalization compute_normalization(const Range& range);

/// Returns the normalization that maps the value range of `image` to [0, 255], which single precision represents well
/// for any input range. It is the identity for UInt8. Throws if a value is not finite.
IntensityNormalization compute_normalization(const ImageView& image, const char* parameter_name);

/// Returns the normalized gray channel, or the weighted sum of the color channels. Alpha is ignored.
FloatImage read_intensity(const ImageView& image, const IntensityNormalization& normalization = {},
                          const ChannelWeights& weights = kLumaWeights);

/// Validates `image` and returns its gray values or luma without normalization.
FloatImage read_validated_gray(const ImageView& image, const char* parameter_name);

Image make_zero_image(int width, int height, int channel_count = 1);
/// Inverts `normalization` on `values`, which has the size of `image`, and stores the result in channel `index`.
void set_channel(Image& image, int index, const ConstImageSpan& values, const IntensityNormalization& normalization);

}  // namespace foveate
