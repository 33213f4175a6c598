#include "image/rectified_view.hpp"

#include <algorithm>
#include <cmath>

#include "image/alpha_compositing.hpp"
#include "image/perspective_warp.hpp"
#include "image/valid_mask.hpp"
#include "image/warp_map.hpp"
#include "kernels/grid_warp.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

// The rectified view is unbounded toward the horizon, so it is clipped where the plane is 3 times as far from the
// camera as at the anchor, and 3 focal lengths (72 degrees) from the optical axis of a lens.
constexpr double kMinRectifiedHomogeneousW = 1.0 / 3;
constexpr double kMaxRectifiedFocalLengths = 3;
constexpr int kMaxLinearPadding = 128;
// Without Plane::image_size, the calibration points may lie outside the image by this fraction of its size, and the
// principal point this far from its center.
constexpr double kPointOverhangFraction = 0.1;
constexpr double kPrincipalPointOffsetFraction = 0.1;
constexpr std::uint8_t kValidMaskValue = 255;

void check_image_size(const ImageView& image, const Plane& plane) {
  const auto require_size = [&image](bool condition, const auto&... message_parts) {
    require(condition, "image has ", image.width, " x ", image.height, " pixels, but plane ", message_parts...);
  };
  if (const auto size = plane.image_size()) {
    return require_size(size->width == image.width && size->height == image.height, "was calibrated for ", size->width,
                        " x ", size->height, "; pass the camera's whole image, or calibrate at this resolution");
  }
  constexpr const char* kHint =
      ", which suggests another resolution; calibrate at this one, or confirm it by passing image_size with the points";
  const auto is_near_center = [&image](Point point, double fraction) {
    return std::abs(point.x / image.width - 0.5) <= fraction && std::abs(point.y / image.height - 0.5) <= fraction;
  };
  Bounds bounds;
  for (const Point point : plane.pixel_points()) {
    require_size(is_near_center(point, 0.5 + kPointOverhangFraction), "has the calibration point (", point.x, ", ",
                 point.y, ")", kHint);
    bounds.include_point(point);
  }
  if (plane.lens()) {
    const Point center{plane.lens()->camera_matrix()[2], plane.lens()->camera_matrix()[5]};
    require_size(is_near_center(center, kPrincipalPointOffsetFraction), "has a lens with the principal point (",
                 center.x, ", ", center.y, ")", kHint);
  } else {
    require_size(plane.pixel_points().empty() || 2 * bounds.high.x > image.width || 2 * bounds.high.y > image.height,
                 "has all calibration points in its top-left quarter", kHint);
  }
}

/// Returns the perimeter of `box` in undistorted pixels, within kMaxRectifiedFocalLengths of the optical axis.
std::vector<Point> undistort_perimeter(const Box& box, const CameraTransform& camera) {
  std::vector<Point> points = camera.sample_perimeter(to_bounds(box));
  if (!camera.lens) return points;
  const Homography& matrix = camera.lens->camera_matrix();
  const Point center{matrix[2], matrix[5]};
  for (Point& point : points) {
    const Point offset = camera.undistort(point) - center;
    point = center + std::min(1.0, kMaxRectifiedFocalLengths * matrix[0] / length(offset)) * offset;
  }
  return points;
}

/// Clips `polygon` to a homogeneous w above kMinRectifiedHomogeneousW, and returns it in rectified coordinates.
std::vector<Point> clip_polygon_at_horizon(const std::vector<Point>& polygon, const ProjectiveTransform& to_rectified) {
  std::vector<Point> vertices;
  Point previous = polygon.back();
  for (const Point next : polygon) {
    const double previous_margin = to_rectified.get_homogeneous_w(previous) - kMinRectifiedHomogeneousW;
    const double next_margin = to_rectified.get_homogeneous_w(next) - kMinRectifiedHomogeneousW;
    if ((previous_margin > 0) != (next_margin > 0))
      vertices.push_back(
          to_rectified(previous + previous_margin / (previous_margin - next_margin) * (next - previous)));
    if (next_margin > 0) vertices.push_back(to_rectified(next));
    previous = next;
  }
  return vertices;
}

Padding make_padding(double max_cell_extent) {
  return {static_cast<int>(std::min<double>(kMaxLinearPadding, max_cell_extent + 2))};
}

}  // namespace

RectifiedView::RectifiedView(const ImageView& image, const Plane& plane, const std::optional<Box>& roi,
                             ThreadPool& thread_pool) {
  check_image(image, "image");
  check_image_size(image, plane);
  source_box_ = resolve_roi(roi, image);
  const ProjectiveTransform to_rectified = ProjectiveTransform{plane.from_above()}.normalize_at(plane.anchor());
  to_source_ = {to_rectified.inverse(), plane.lens()};
  const std::vector<Point> vertices =
      clip_polygon_at_horizon(undistort_perimeter(source_box_, to_source_), to_rectified);
  require(!vertices.empty(),
          "plane lies outside the image or its roi; pass the plane calibrated for this image's camera");
  Bounds bounds;
  for (const Point vertex : vertices) {
    bounds.include_point(vertex);
    const Affine a = to_source_.linearize_at(vertex);
    const double stretch = std::max(std::abs(a[0]) + std::abs(a[1]), std::abs(a[3]) + std::abs(a[4]));
    max_cell_extent_ = std::max(max_cell_extent_, kernels::kWarpGridSpacing * stretch);
  }
  const Point top_left{std::round(bounds.low.x), std::round(bounds.low.y)};
  const Point size = bounds.high - top_left + Point{1.5, 1.5};
  require(size.x * size.y <= kMaxPixelCount && std::max(size.x, size.y) <= kMaxImageSide,
          "plane gives a rectified view of ", std::floor(size.x), " x ", std::floor(size.y),
          " pixels, which is too large; pass a roi, or a pixels_per_unit below ", plane.pixels_per_unit());
  to_source_ = to_source_ * ProjectiveTransform::from_translation(top_left);
  const ImageSize output_size{static_cast<int>(size.x), static_cast<int>(size.y)};

  ImageView region = crop_image(image, source_box_);
  // The filters' rounding error would turn a constant alpha channel into a mask.
  if (has_alpha(region) && read_alpha(region, "image").data == nullptr) --region.channels;
  const std::array<IntensityNormalization, 4> normalizations = compute_channel_normalizations(region);
  const float minification = compute_minification(to_source_, source_box_);
  if (!needs_antialiasing(minification)) {
    const Padding padding = make_padding(max_cell_extent_);
    const WarpMap map(to_source_, output_size, {source_box_, 1, padding}, thread_pool);
    PaddedChannels source(map.choose_pixel_type(region.type), region.width, region.height, region.channels,
                          padding.get_width());
    source.copy_pixels(region, normalizations, thread_pool);
    source.fill_margin(padding);
    channels_ = map.warp_channels(source, thread_pool);
    return;
  }
  std::vector<ScaleSpaceImage> filtered(region.channels);
  thread_pool.parallel_for(region.channels, [&](int c) {
    filtered[c] = filter_for_minification(read_intensity(get_channel(region, c), normalizations[c]), minification);
  });
  const float spacing = filtered[0].pixel_spacing;
  const Box filtered_box{source_box_.x, source_box_.y, filtered[0].image.width, filtered[0].image.height};
  const Padding padding = make_padding(max_cell_extent_ / spacing);
  PaddedChannels source(PixelType::Float32, filtered_box.width, filtered_box.height, region.channels,
                        padding.get_width());
  for (int c = 0; c < region.channels; ++c) source.copy_float_rows(filtered[c].image, c, 0);
  source.fill_margin(padding);
  channels_ = WarpMap(to_source_, output_size, {filtered_box, spacing, padding}, thread_pool)
                  .warp_channels(source, thread_pool);
}

PaddedChannels RectifiedView::warp_mask(const std::optional<ImageView>& source_mask, ThreadPool& thread_pool) const {
  const int width = get_view().width, height = get_view().height;
  const Padding padding = make_padding(max_cell_extent_);
  const WarpMap map(to_source_, {width, height}, {source_box_, 1, padding}, thread_pool);
  const int margin = padding.get_width();
  const FloatImage valid_mask = source_mask ? read_valid_mask(*source_mask) : FloatImage();
  const PaddedChannels source(map.choose_pixel_type(PixelType::UInt8), source_box_.width, source_box_.height, 1,
                              margin);
  PaddedChannels mask(PixelType::UInt8, width, height, 1);
  source.dispatch_by_type([&](auto zero) {
    using T = decltype(zero);
    const ArrayView2D<T> input = source.get_channel<T>(0);
    std::fill_n(input.data, input.stride * input.height, zero);
    for (int y = 0; y < source_box_.height; ++y) {
      T* row = &input.at(margin, margin + y);
      if (!source_mask) {
        std::fill_n(row, source_box_.width, kValidMaskValue);
        continue;
      }
      const float* values = &valid_mask.at(source_box_.x, source_box_.y + y);
      std::transform(values, values + source_box_.width, row,
                     [](float value) { return static_cast<T>(value * kValidMaskValue); });
    }
    const PaddedChannels warped = map.warp_channels(source, thread_pool);
    for (int y = 0; y < height; ++y) {
      const T* row = warped.get_channel<T>(0).get_row(y);
      std::transform(row, row + width, mask.get_channel<std::uint8_t>(0).get_row(y),
                     [](T value) { return 2 * value > kValidMaskValue ? 1 : 0; });
    }
  });
  return mask;
}

}  // namespace foveate
