#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

#include "foveate/image.hpp"
#include "image/float_image.hpp"
#include "image/pixel_conversion.hpp"
#include "kernels/separable_filter.hpp"
#include "util/thread_pool.hpp"

namespace foveate {

/// Returns a box that contains every pixel that bilinear sampling reads within `radius` of (x, y).
inline Box compute_sampling_box(double x, double y, double radius) {
  const auto to_int = [](double value) { return static_cast<int>(std::clamp(value, -1e8, 1e8)); };
  const int side = to_int(2 * radius) + 5;
  return {to_int(x - radius) - 2, to_int(y - radius) - 2, side, side};
}

/// Estimates the standard deviation of the pixel noise in `image`, where `valid_mask` is empty or nonzero.
float estimate_noise(const ConstImageSpan& image, const ConstImageSpan& valid_mask = {});

/// The Gaussian pyramid that all later stages read. Pixel i of level n lies at pixel i * 2^n of the source image, and
/// each level has a blur of kLevelSigma in its own pixels.
///
/// Most searches read level 0 only around their matches, so its tiles are filtered lazily.
class Pyramid {
 public:
  static constexpr float kCameraSigma = 0.5F;  ///< the blur assumed in a sharp source image, in pixels
  static constexpr float kLevelSigma = 0.9F;
  /// Smaller intensity differences, on a scale of 0 to 255, are rounding error.
  static constexpr float kIntensityEpsilon = 0.01F;

  /// Both constructors need at least 2x2 pixels. The pixels of an ImageView must outlive the pyramid, because a
  /// contiguous UInt8 grayscale image is not copied. `valid_mask` is empty, or 0 at the inpainted pixels of `image`.
  Pyramid(const ImageView& image, const IntensityNormalization& normalization, ThreadPool& thread_pool,
          const ConstImageSpan& valid_mask = {});
  Pyramid(FloatImage image, ThreadPool& thread_pool, const ConstImageSpan& valid_mask = {});
  /// Builds a pyramid from `level`, a filtered version of level `finest_level` of `source`. It has no finer levels.
  Pyramid(FloatImage level, int finest_level, const Pyramid& source, ThreadPool& thread_pool);

  int get_width() const { return image_box_.width; }
  int get_height() const { return image_box_.height; }
  int get_finest_level() const { return finest_level_; }
  int get_level_count() const { return static_cast<int>(levels_.size()); }
  Box get_level_box(int index) const { return levels_[index].get_box(); }

  std::int64_t get_pixel_count(int index) const { return std::int64_t{levels_[index].width} * levels_[index].height; }

  /// Returns level `index`, with valid pixels at least within `required_box` (in level pixels). Thread-safe.
  ConstImageSpan get_level(int index, const Box& required_box) const;
  ConstImageSpan get_level(int index) const { return get_level(index, get_level_box(index)); }

  /// Returns the standard deviation of the noise that remains in level `index`.
  float get_noise(int index) const;
  /// Returns the standard deviation of the noise in the difference of two neighboring pixels of a level.
  float get_gradient_noise(int index) const { return 0.72F * get_noise(index); }
  /// Returns the maximum minus the minimum intensity, measured on the second level to suppress single-pixel outliers.
  /// For an ImageView, it is limited to a multiple of the noise, so that a lamp does not raise the relative thresholds.
  float get_contrast() const { return contrast_; }

  /// Returns an image of the size of level 0 that is 1 at valid pixels and 0 at invalid ones; empty if all are valid.
  ConstImageSpan get_valid_mask() const { return valid_mask_; }

 private:
  void build_levels(int width, int height, const ConstImageSpan& valid_mask, ThreadPool& thread_pool);
  void add_coarser_levels(ThreadPool& thread_pool);
  void filter_source(const kernels::FilterKernel& kernel, int decimation, const Box& window,
                     const ImageSpan& output) const;
  void ensure_tile(int column, int row) const;

  ArrayView2D<const std::uint8_t> byte_source_;  // the source image is either this or float_source_
  FloatImage float_source_;
  FloatImage valid_mask_;
  Box image_box_;
  int finest_level_ = 0;
  std::vector<FloatImage> levels_;
  int tile_column_count_ = 0;
  mutable std::vector<std::atomic<std::uint8_t>> tile_states_;  // of level 0; empty if no level is computed lazily
  float noise_ = 0;
  float contrast_ = 0;
};

}  // namespace foveate
