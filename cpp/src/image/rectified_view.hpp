#pragma once

#include <optional>

#include "geometry/camera_transform.hpp"
#include "image/padded_channels.hpp"

namespace foveate {

/// The region `roi` of a camera's image, warped to a fronto-parallel view of `plane` without lens distortion.
class RectifiedView {
 public:
  /// Throws std::invalid_argument if the size of `image` contradicts `plane`.
  RectifiedView(const ImageView& image, const Plane& plane, const std::optional<Box>& roi, ThreadPool& thread_pool);

  /// Returns the channels in RGB order, without an alpha channel that is opaque. They are UInt8 or Float32, in the
  /// range [0, 255]. Pixels that map outside the roi continue its border smoothly.
  const ImageView& get_view() const { return channels_.get_view(); }
  /// Returns the transform from rectified pixels to source pixels.
  const CameraTransform& get_transform_to_source() const { return to_source_; }

  /// Returns a UInt8 mask that is nonzero for the rectified pixels that map into the roi and onto a valid pixel of
  /// `source_mask`, if there is one. `source_mask` has the size of the source image.
  PaddedChannels warp_mask(const std::optional<ImageView>& source_mask, ThreadPool& thread_pool) const;

 private:
  Box source_box_;
  CameraTransform to_source_;
  double max_cell_extent_ = 0;  // of a cell of the warp grid on the border of source_box_, in source pixels
  PaddedChannels channels_;
};

}  // namespace foveate
