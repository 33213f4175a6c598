#include "image/sanitized_image.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "image/alpha_compositing.hpp"
#include "image/pixel_dispatch.hpp"
#include "image/scale_space_image.hpp"
#include "image/valid_mask.hpp"
#include "kernels/separable_filter.hpp"
#include "util/deadline.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

// An image has outliers if each value differs from the median either by at most the first fraction of the value range,
// or by at least the second. The edge of an object in a photograph has intermediate values.
constexpr double kMaxInlierRangeFraction = 1.0 / 32;
constexpr double kMinOutlierRangeFraction = 1.0 / 4;
// Outliers are clamped to this distance from the inliers, in multiples of their range. They remain the strongest edges.
constexpr double kClampedOutlierDistance = 4;
constexpr int kMedianGridSide = 8;
constexpr int kInterleavedRowStep = 16;
constexpr Range kEmptyValueRange{HUGE_VAL, -HUGE_VAL};

int count_intensity_channels(const ImageView& image) { return has_color(image) ? 3 : 1; }

/// Reads `values.size()` values of row `y` of `channel`, `step` pixels apart.
void read_raw_row(const ImageView& channel, int y, int step, std::vector<double>& values) {
  check_cancellation_at_row(y);
  dispatch_by_pixel_type(channel.type, [&](auto zero) {
    const char* address = static_cast<const char*>(channel.data) + y * channel.row_stride;
    const std::ptrdiff_t stride = step * channel.pixel_stride;
    for (double& value : values) {
      value = static_cast<double>(load_unaligned<decltype(zero)>(address));
      address += stride;
    }
  });
}

/// Calls `visitor(value)` for the gray or color values of the valid pixels on a grid with the given steps, until it
/// returns false; returns whether it never did. The rows are interleaved, so that the first few cover the image.
template <class Visitor>
bool visit_valid_values(const ImageView& image, const ConstImageSpan& valid_mask, Pixel step, const Visitor& visitor) {
  std::vector<double> values(ceil_div(image.width, step.x));
  for (int first_row = 0; first_row < kInterleavedRowStep; ++first_row) {
    for (int y = first_row * step.y; y < image.height; y += kInterleavedRowStep * step.y) {
      for (int c = 0; c < count_intensity_channels(image); ++c) {
        read_raw_row(get_channel(image, c), y, step.x, values);
        for (int i = 0; i < static_cast<int>(values.size()); ++i) {
          if ((valid_mask.data == nullptr || valid_mask.at(i * step.x, y) != 0) && !visitor(values[i])) return false;
        }
      }
    }
  }
  return true;
}

void extend_range(Range& range, double value) { range = {std::min(range.low, value), std::max(range.high, value)}; }

/// Returns the range of the valid values within `range` without their outliers, or nothing if there are none.
std::optional<Range> find_inlier_range(const ImageView& image, const ConstImageSpan& valid_mask, const Range& range) {
  // The extremes are left out of the median, because a nodata value may fill most of the image.
  std::vector<double> samples, extreme_samples;
  visit_valid_values(image, valid_mask,
                     {ceil_div(image.width, kMedianGridSide), ceil_div(image.height, kMedianGridSide)},
                     [&](double value) {
                       (value > range.low && value < range.high ? samples : extreme_samples).push_back(value);
                       return true;
                     });
  if (samples.empty()) samples = std::move(extreme_samples);
  if (samples.empty()) return std::nullopt;
  const double median = compute_median(samples);
  const auto get_range_fraction = [&range](double fraction) { return fraction * range.high - fraction * range.low; };
  const double max_inlier_distance = get_range_fraction(kMaxInlierRangeFraction);
  const double min_outlier_distance = get_range_fraction(kMinOutlierRangeFraction);
  Range inliers = kEmptyValueRange;
  const bool has_gap = visit_valid_values(image, valid_mask, {1, 1}, [&](double value) {
    const double distance = std::abs(value - median);
    if (distance <= max_inlier_distance) extend_range(inliers, value);
    return distance <= max_inlier_distance || distance >= min_outlier_distance;
  });
  // Inliers of a single value are the background of a binary image.
  if (!has_gap || !(inliers.low < inliers.high && inliers.high - inliers.low < max_inlier_distance))
    return std::nullopt;
  return inliers;
}

/// Sets `valid_mask` to 0 where a channel of `image` is not finite. Returns whether one was infinite.
bool invalidate_non_finite_pixels(const ImageView& image, const ImageSpan& valid_mask) {
  bool has_infinity = false;
  std::vector<double> values(image.width);
  for (int y = 0; y < image.height; ++y) {
    for (int c = 0; c < image.channels; ++c) {
      read_raw_row(get_channel(image, c), y, 1, values);
      for (int x = 0; x < image.width; ++x) {
        if (std::isfinite(values[x])) continue;
        has_infinity = has_infinity || (std::isinf(values[x]) && valid_mask.at(x, y) != 0);
        valid_mask.at(x, y) = 0;
      }
    }
  }
  return has_infinity;
}

/// Returns `channel` clamped to `range` and mapped from it to [0, 255]. Invalid pixels are inpainted.
FloatImage read_sanitized_channel(const ImageView& channel, const ConstImageSpan& valid_mask, const Range& range) {
  // Halved, because the difference of two finite values can overflow.
  const double gain = 255 / (range.high / 2 - range.low / 2);
  FloatImage output(channel.width, channel.height);
  std::vector<double> values(channel.width);
  for (int y = 0; y < channel.height; ++y) {
    read_raw_row(channel, y, 1, values);
    float* row = output.get_row(y);
    std::transform(values.begin(), values.end(), row, [range, gain = std::isfinite(gain) ? gain : 0](double value) {
      return static_cast<float>((std::min(std::max(value, range.low), range.high) / 2 - range.low / 2) * gain);
    });
    for (int x = 0; valid_mask.data != nullptr && x < channel.width; ++x)
      row[x] = valid_mask.at(x, y) != 0 ? row[x] : 0;
  }
  if (valid_mask.data != nullptr) inpaint_invalid_pixels(output, valid_mask);
  return output;
}

Range compute_valid_range(const ImageView& image, const ConstImageSpan& valid_mask) {
  Range range = kEmptyValueRange;
  visit_valid_values(image, valid_mask, {1, 1}, [&range](double value) {
    extend_range(range, value);
    return true;
  });
  return range;
}

bool is_floating_point(const ImageView& image) {
  return image.type == PixelType::Float32 || image.type == PixelType::Float64;
}

bool has_non_finite_alpha(const ImageView& image) {
  return has_alpha(image) && has_non_finite_values(get_channel(image, image.channels - 1));
}

}  // namespace

bool has_non_finite_values(const ImageView& image) {
  return is_floating_point(image) && (std::isnan(compute_pixel_range(image).high) || has_non_finite_alpha(image));
}

SanitizedImage::SanitizedImage(const ImageView& image, const std::optional<ImageView>& mask, const Box& roi)
    : view_(image), roi_(roi) {
  if (mask) {
    const FloatImage whole_mask = read_valid_mask(*mask);
    valid_mask_ = copy_image(whole_mask.get_subview(roi.x, roi.y, roi.width, roi.height));
    if (kernels::compute_value_range(valid_mask_).low > 0) valid_mask_ = {};
  }
  if (image.type == PixelType::UInt8) {  // bytes are not normalized
    if (valid_mask_.data != nullptr) copy_sanitized_pixels({0, 255});
    return;
  }

  const ImageView pixels = get_roi_view();
  Range range = compute_pixel_range(pixels);
  const bool has_non_finite = std::isnan(range.high) || has_non_finite_alpha(pixels);
  if (has_non_finite && valid_mask_.data == nullptr) valid_mask_ = {roi.width, roi.height, 1};
  const bool has_infinity = has_non_finite && invalidate_non_finite_pixels(pixels, valid_mask_);
  if (valid_mask_.data != nullptr) range = compute_valid_range(pixels, valid_mask_);
  require(has_infinity ? range.low < range.high : range.low <= range.high || mask,
          "image has NaN or infinite values, and its other values show nothing; pass an image of finite values");
  if (range.low > range.high) range = {0, 0};

  Range inliers = range;
  while (const std::optional<Range> narrower = find_inlier_range(pixels, valid_mask_, inliers)) inliers = *narrower;
  const double margin = kClampedOutlierDistance * (inliers.high - inliers.low);
  const Range clamping_range{std::max(range.low, inliers.low - margin), std::min(range.high, inliers.high + margin)};
  if (valid_mask_.data == nullptr && clamping_range.high - clamping_range.low == range.high - range.low &&
      std::isfinite(margin)) {
    normalization_ = compute_normalization(range);
  } else {
    copy_sanitized_pixels(clamping_range);
  }
}

void SanitizedImage::copy_sanitized_pixels(const Range& clamping_range) {
  const ImageView pixels = get_roi_view();
  std::vector<FloatImage> channels;
  channels.reserve(pixels.channels);
  for (int c = 0; c < count_intensity_channels(pixels); ++c)
    channels.push_back(read_sanitized_channel(get_channel(pixels, c), valid_mask_, clamping_range));
  if (has_alpha(pixels)) {
    const ImageView alpha = get_channel(pixels, pixels.channels - 1);
    if (const Range range = compute_valid_range(alpha, valid_mask_); is_alpha_significant(range))
      channels.push_back(read_sanitized_channel(alpha, valid_mask_, range));
  }
  copy_ = {PixelType::Float32, view_.width, view_.height, static_cast<int>(channels.size())};
  for (int c = 0; c < static_cast<int>(channels.size()); ++c) {
    for (int y = 0; y < roi_.height; ++y)
      std::copy_n(channels[c].get_row(y), roi_.width, &copy_.get_channel<float>(c).at(roi_.x, roi_.y + y));
  }
  const bool has_declared_order = view_.channel_order.has_value();
  view_ = copy_.get_view();
  if (has_declared_order) view_.channel_order = ChannelOrder::Rgb;
}

std::optional<OwnedImage> SanitizedImage::make_byte_mask() const {
  if (valid_mask_.data == nullptr) return std::nullopt;
  const auto row_size = static_cast<std::size_t>(view_.width);
  OwnedImage mask{PixelType::UInt8, view_.width, view_.height, 1, std::vector<std::uint8_t>(row_size * view_.height)};
  for (int y = 0; y < roi_.height; ++y)
    std::copy_n(valid_mask_.get_row(y), roi_.width, &mask.bytes[(roi_.y + y) * row_size + roi_.x]);
  return mask;
}

}  // namespace foveate
