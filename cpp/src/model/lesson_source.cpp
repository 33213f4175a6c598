#include "model/lesson_source.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "image/rectified_view.hpp"
#include "image/sanitized_image.hpp"
#include "image/valid_mask.hpp"
#include "util/argument_checks.hpp"
#include "util/crc32.hpp"

namespace foveate {
namespace {

constexpr int kMaxSymmetryOrder = 360;
// In pixels. Interpolation and edge profiles at the boundary of a mask read this far beyond it.
constexpr int kStoredMaskMargin = 4;

ImageView crop_stored_image(const OwnedImage& image, const Box& stored_box, const Box& window) {
  return crop_image(image.get_view(), {window.x - stored_box.x, window.y - stored_box.y, window.width, window.height});
}

LessonSource make_rectified_lesson_source(const std::string& label, const ImageView& image, TeachOptions options) {
  compute_magnification(*options.plane, options.height);  // throws if the plane cannot apply the height
  ThreadPool thread_pool;
  const SanitizedImage sanitized(image, std::nullopt, resolve_roi(options.roi, image));
  const RectifiedView rectified(sanitized.get_view(), *options.plane, options.roi, thread_pool);
  ImageView rectified_image = rectified.get_view();
  if (image.channel_order) rectified_image.channel_order = ChannelOrder::Rgb;
  const auto rectify_point = [&to_source = rectified.get_transform_to_source()](Point point,
                                                                                const char* parameter_name) {
    const Point rectified_point = to_source.apply_inverse(point);
    require(to_source.is_visible(rectified_point), parameter_name, " (", point.x, ", ", point.y,
            ") lies beyond the horizon of plane; pass a point on the plane");
    return rectified_point;
  };
  if (options.origin) options.origin = rectify_point(*options.origin, "origin");
  if (const auto box = options.orientation_roi) {
    Bounds bounds;
    for (const double x : {0.0, box->width - 1.0}) {
      for (const double y : {0.0, box->height - 1.0})
        bounds.include_point(rectify_point(get_top_left(*box) + Point{x, y}, "orientation_roi"));
    }
    options.orientation_roi = to_clipped_box(bounds, get_image_box(rectified_image));
  }
  const PaddedChannels rectified_mask = rectified.warp_mask(options.mask, thread_pool);
  const bool has_explicit_region = options.roi || options.mask;
  options.mask = rectified_mask.get_view();
  options.roi.reset();
  options.plane.reset();
  LessonSource lesson = make_lesson_source(label, rectified_image, options);
  lesson.has_explicit_region = has_explicit_region;
  return lesson;
}

}  // namespace

ImageView LessonSource::get_pixels(const Box& window) const {
  ImageView pixels = crop_stored_image(stored_image, stored_box, window);
  pixels.channel_order = channel_order;
  return pixels;
}

std::optional<ImageView> LessonSource::get_mask(const Box& window) const {
  return stored_mask ? std::optional{crop_stored_image(*stored_mask, stored_box, window)} : std::nullopt;
}

LessonSource make_lesson_source(const std::string& label, const ImageView& image, const TeachOptions& options) {
  check_image(image, "image");
  if (options.mask) check_mask(*options.mask, image);
  if (const Box roi = resolve_roi(options.roi, image); has_non_finite_values(crop_image(image, roi))) {
    const SanitizedImage sanitized(image, options.mask, roi);
    const std::optional<OwnedImage> mask = sanitized.make_byte_mask();
    TeachOptions masked_options = options;
    if (mask) masked_options.mask = mask->get_view();
    return make_lesson_source(label, sanitized.get_view(), masked_options);
  }
  if (options.plane) return make_rectified_lesson_source(label, image, options);
  LessonSource lesson;
  lesson.label = label;
  lesson.width = image.width;
  lesson.height = image.height;
  lesson.stored_box = lesson.roi = resolve_roi(options.roi, image);
  lesson.stored_image = OwnedImage::from_view(crop_image(image, lesson.roi));
  if (options.mask) {
    const OwnedImage mask = binarize_mask(*options.mask);
    lesson.stored_mask = OwnedImage::from_view(crop_image(mask.get_view(), lesson.roi));
    erase_masked_pixels(lesson.stored_image, *lesson.stored_mask, kStoredMaskMargin);
  }
  lesson.has_explicit_region = options.roi || options.mask;
  lesson.origin = options.origin;
  lesson.reference_angle = options.reference_angle.value_or(0);
  lesson.symmetry = options.symmetry;
  lesson.orientation_roi = options.orientation_roi;
  lesson.object_height = options.height;
  lesson.view_name = options.view_name;
  if (has_color(image) && image.channel_order) lesson.channel_order = ChannelOrder::Rgb;
  check_lesson_source(lesson);
  lesson.checksum = compute_lesson_checksum(lesson);
  return lesson;
}

void check_lesson_source(const LessonSource& lesson) {
  require(!lesson.label.empty(), "label is empty; pass a name for the object");
  const OwnedImage& image = lesson.stored_image;
  check_image({image.bytes.data(), image.type, lesson.width, lesson.height, image.channel_count}, "image");
  require(contains_box({0, 0, lesson.width, lesson.height}, lesson.stored_box) &&
              contains_box(lesson.stored_box, lesson.roi) && image.width == lesson.stored_box.width &&
              image.height == lesson.stored_box.height,
          "the roi of label '", lesson.label, "' extends outside its image");
  if (lesson.stored_mask) check_mask(lesson.stored_mask->get_view(), image.get_view());
  if (const auto& origin = lesson.origin) {
    require(std::isfinite(origin->x + origin->y), "origin is (", origin->x, ", ", origin->y,
            "); it must be two finite numbers, (x, y)");
  }
  require(std::abs(lesson.reference_angle) <= 360, "reference_angle is ", lesson.reference_angle,
          "; pass an angle in degrees from -360 to 360");
  require(!lesson.symmetry || (*lesson.symmetry >= 0 && *lesson.symmetry <= kMaxSymmetryOrder), "symmetry is ",
          lesson.symmetry.value_or(0), "; pass an order from 1 to ", kMaxSymmetryOrder, ", or 0 for a disk");
  if (const auto& box = lesson.orientation_roi) {
    require(contains_box(lesson.roi, *box), "orientation_roi (", box->x, ", ", box->y, ", ", box->width, ", ",
            box->height, ") is empty or extends outside the taught region; pass (x, y, width, height) within it");
  }
  require(std::isfinite(lesson.object_height), "height is ", lesson.object_height, "; pass a finite number");
}

std::uint32_t compute_lesson_checksum(const LessonSource& lesson) {
  const Box& roi = lesson.roi;
  std::uint32_t checksum = update_crc32(0, &roi, sizeof roi);
  for (int y = roi.y; y < roi.y + roi.height; ++y) {
    const ImageView row = lesson.get_pixels({roi.x, y, roi.width, 1});
    checksum = update_crc32(checksum, row.data, row.pixel_stride * row.width);
  }
  return checksum;
}

bool have_equal_pixels(const LessonSource& a, const LessonSource& b) {
  const auto copy_content = [](const LessonSource& lesson) {
    const Box& roi = lesson.roi;
    const std::optional<ImageView> mask = lesson.get_mask(roi);
    return std::tuple{roi.x,
                      roi.y,
                      roi.width,
                      roi.height,
                      OwnedImage::from_view(lesson.get_pixels(roi)).bytes,
                      mask ? binarize_mask(*mask).bytes : std::vector<std::uint8_t>{}};
  };
  return a.checksum == b.checksum && copy_content(a) == copy_content(b);
}

OwnedImage expand_lesson_image(const LessonSource& lesson) {
  const OwnedImage rgb_image = OwnedImage::from_view(lesson.get_pixels(lesson.stored_box));
  const ImageView stored = rgb_image.get_view();
  const std::ptrdiff_t row_size = stored.pixel_stride * lesson.width;
  OwnedImage expanded{stored.type, lesson.width, lesson.height, stored.channels,
                      std::vector<std::uint8_t>(row_size * lesson.height)};
  for (int y = 0; y < stored.height; ++y) {
    std::copy_n(&rgb_image.bytes[y * stored.row_stride], stored.row_stride,
                &expanded.bytes[(lesson.stored_box.y + y) * row_size + lesson.stored_box.x * stored.pixel_stride]);
  }
  return expanded;
}

}  // namespace foveate
