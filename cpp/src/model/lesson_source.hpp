#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "foveate/drawing.hpp"
#include "foveate/options.hpp"
#include "geometry/similarity.hpp"
#include "image/owned_image.hpp"

namespace foveate {

/// One view of an object as it was taught. All trained data can be recomputed from it. Lesson coordinates are pixels
/// of the whole taught image, of which only `stored_box` is kept.
struct LessonSource {
  std::string label;
  int width = 0;  ///< of the whole taught image
  int height = 0;
  Box stored_box;  ///< equals `roi`, except for a lesson from format version 1, which has the whole image
  OwnedImage stored_image;
  std::optional<OwnedImage> stored_mask;  ///< a single channel; nonzero marks the valid pixels
  Box roi;
  bool has_explicit_region = false;  ///< it was taught with a roi or a mask, all of which is then inspected
  std::optional<Point> origin;       ///< set for every lesson of a recognizer
  double reference_angle = 0;
  std::optional<int> symmetry;         ///< the declared order, 0 for a disk
  std::optional<Box> orientation_roi;  ///< lies within `roi`
  double object_height = 0;            ///< TeachOptions::height
  std::string view_name;
  /// Of `stored_image`. It is unset for a grayscale image, and for a color image whose order has not been declared.
  std::optional<ChannelOrder> channel_order;
  bool is_channel_order_assumed = false;  ///< format version 1 stores no order, so `channel_order` may be wrong
  std::optional<Drawing> drawing;         ///< if set, `stored_image` was rasterized from it
  std::uint32_t checksum = 0;             ///< the result of compute_lesson_checksum

  /// `window` is in lesson coordinates, and must lie within `stored_box`.
  ImageView get_pixels(const Box& window) const;
  std::optional<ImageView> get_mask(const Box& window) const;

  /// Converts the rotation of the lesson image to the angle of a Match, which is not wrapped to (-180, 180].
  double to_reported_angle(const Similarity& pose) const {
    return pose.get_angle() + (pose.mirrored ? -reference_angle : reference_angle);
  }
  /// The inverse: returns the rotation of the lesson image at which a Match has the angle `reported_angle`.
  double to_pose_angle(double reported_angle, bool is_mirrored) const {
    return reported_angle - (is_mirrored ? -reference_angle : reference_angle);
  }
};

/// Validates the arguments and copies the pixels of the roi. Throws std::invalid_argument.
LessonSource make_lesson_source(const std::string& label, const ImageView& image, const TeachOptions& options);
/// Validates `drawing` and rasterizes it as an alpha-masked lesson. Throws std::invalid_argument.
LessonSource make_lesson_source(const std::string& label, const Drawing& drawing, TeachOptions options = {});

/// Throws std::invalid_argument if a member of `lesson` is out of range or inconsistent with another.
void check_lesson_source(const LessonSource& lesson);

/// Returns the CRC-32 of the roi and its pixels.
std::uint32_t compute_lesson_checksum(const LessonSource& lesson);

/// Returns whether the rois of `a` and `b` are equal and have the same pixels and masks.
bool have_equal_pixels(const LessonSource& a, const LessonSource& b);

/// Returns an image of the size of the taught one, which is zero outside `stored_box`.
OwnedImage expand_lesson_image(const LessonSource& lesson);

}  // namespace foveate
