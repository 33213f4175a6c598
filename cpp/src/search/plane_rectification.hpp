#pragma once

#include <optional>
#include <vector>

#include "foveate/match.hpp"
#include "image/rectified_view.hpp"
#include "model/lesson_snapshot.hpp"

namespace foveate {

/// Provides the lessons, the image and the options to search with: those of the rectified view of the roi if
/// `options.plane` is set, and otherwise the arguments unchanged.
class PlaneRectifier {
 public:
  /// `snapshot` must outlive the rectifier.
  PlaneRectifier(const LessonSnapshot& snapshot, const ImageView& image, const FindOptions& options,
                 int default_thread_count);

  const LessonSnapshot& get_snapshot() const { return magnified_snapshot_ ? *magnified_snapshot_ : snapshot_; }
  const ImageView& get_image() const { return rectified_view_ ? rectified_view_->get_view() : source_image_; }
  const FindOptions& get_options() const { return options_; }

  /// Returns the transform from the pixels of get_image() to those of the source image.
  CameraTransform get_transform_to_source() const;
  /// Converts a match in get_image() to source image pixels, and adds its world pose if there is a plane.
  Match map_to_source_image(Match match) const;
  /// Converts each of `matches`, and drops those outside the range of the lens.
  std::vector<Match> map_to_source_image(std::vector<Match> matches) const;

 private:
  /// Multiplies the scale limits of each drawing by the magnification at its height.
  void magnify_scale_limits();

  const LessonSnapshot& snapshot_;
  ImageView source_image_;
  FindOptions options_;
  Limits requested_limits_;
  std::optional<LessonSnapshot> magnified_snapshot_;
  std::optional<RectifiedView> rectified_view_;
  PaddedChannels rectified_mask_;
};

}  // namespace foveate
