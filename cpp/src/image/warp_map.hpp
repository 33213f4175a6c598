#pragma once

#include "geometry/camera_transform.hpp"
#include "image/padded_channels.hpp"

namespace foveate {

/// The position in a padded source of each pixel of a whole-image warp, stored on the grid of the warp kernels.
class WarpMap {
 public:
  struct SourceLayout {
    Box box;              ///< its first pixel in the camera's image, and its size in its own pixels
    float pixel_spacing;  ///< in pixels of the camera's image
    Padding padding;
  };
  /// `to_source` maps output pixels to pixels of the camera's image.
  WarpMap(const CameraTransform& to_source, ImageSize output_size, const SourceLayout& source, ThreadPool& thread_pool);

  /// Returns the type of the source for an image of `image_type`: UInt8 where the 8-bit kernel applies, or Float32.
  PixelType choose_pixel_type(PixelType image_type) const;
  /// Returns the warped channels, with the pixel type of `source` and no margin.
  PaddedChannels warp_channels(const PaddedChannels& source, ThreadPool& thread_pool) const;

 private:
  ImageSize output_size_;
  FloatImage x_nodes_, y_nodes_;
};

}  // namespace foveate
