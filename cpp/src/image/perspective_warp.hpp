#pragma once

#include "geometry/camera_transform.hpp"
#include "image/pixel_conversion.hpp"
#include "image/scale_space_image.hpp"

namespace foveate {

/// A multichannel image in planar layout, normalized to [0, 255].
struct PlanarImage {
  FloatImage stacked_channels;  ///< concatenated vertically
  int channel_count = 1;
  std::array<IntensityNormalization, 4> normalizations{};  ///< that were applied to each channel

  ImageSpan get_channel(int index) const {
    return stacked_channels.get_subview(0, index * get_height(), stacked_channels.width, get_height());
  }
  int get_height() const { return stacked_channels.height / channel_count; }
  ImageView get_view() const;
  /// Returns the pixels in the value range of the image that they were warped from.
  Image denormalize_image() const;
};

/// The color channels have one common normalization, and alpha has a separate one.
std::array<IntensityNormalization, 4> compute_channel_normalizations(const ImageView& image);

/// Returns the source pixels per output pixel of `to_source` at the center of `source_box`, and at least 1.
float compute_minification(const CameraTransform& to_source, const Box& source_box);
/// Returns whether bilinear sampling alone would alias at `minification`.
bool needs_antialiasing(float minification);
/// Returns `image`, low-pass filtered and subsampled as far as `minification` requires and allows.
ScaleSpaceImage filter_for_minification(FloatImage image, float minification);

/// An antialiased warp of one object to a fixed output size. Output pixels that map outside `source_box` are inpainted,
/// so that the border of the source does not create an edge.
class PerspectiveWarp {
 public:
  /// `to_source` maps output pixels to source pixels. Only the pixels within `source_box` are read.
  PerspectiveWarp(const CameraTransform& to_source, int width, int height, const Box& source_box);

  /// Returns 1 for the output pixels that map into `source_box`, and 0 elsewhere.
  FloatImage compute_valid_mask() const;

  /// A region of the source image, converted to floats and low-pass filtered for `minification`.
  struct SourceRegionCache {
    ScaleSpaceImage filtered;
    Box box;
    float minification = 0;
  };
  /// `cache` is empty or was filled from the same `image`. It is reused if it covers this warp, and otherwise replaced.
  FloatImage warp_intensity(const ImageView& image, const IntensityNormalization& normalization,
                            SourceRegionCache& cache) const;

  /// Replicates the border of `source_box` instead of inpainting, and normalizes only the pixels that it reads.
  PlanarImage warp_channels(const ImageView& image) const;

 private:
  SourceRegionCache read_source_region(const ImageView& image, const IntensityNormalization& normalization,
                                       int margin) const;
  /// An empty `valid_mask` means that all pixels are valid.
  void resample_region(const SourceRegionCache& region, const ConstImageSpan& valid_mask,
                       const ImageSpan& output) const;

  ProjectiveTransform to_source_;
  FloatImage source_x_, source_y_;  // of each output pixel; they replace to_source_ if there is lens distortion
  int width_, height_;
  Box source_box_;
  Box required_box_;        // the source pixels that the warp reads; of width 0 if the output lies outside source_box_
  float minification_ = 1;  // source pixels per output pixel, at least 1
  bool is_fully_valid_ = false;
};

}  // namespace foveate
