#pragma once

#include <optional>
#include <vector>

#include "foveate/inspection.hpp"
#include "model/lesson_model.hpp"
#include "search/match_transform.hpp"
#include "shape/bounding_polygon.hpp"

namespace foveate {

/// The pixels of a lesson image that one comparison reads. Pixels are relative to get_window().
///
/// The lesson's default region is its whole roi if it was taught with a roi or a mask, or if the object reaches its
/// border. Otherwise it is the object's convex hull with a margin. The illumination is fitted on the default region
/// and the caller's together, and defects are reported in the caller's if there is one.
class ComparisonRegion {
 public:
  /// `model` must outlive the region. Throws std::invalid_argument if `region` is empty or exceeds the lesson's roi.
  /// `coarse_pixel_size` is the pixel size of the lower-resolution of the two images, in lesson pixels.
  ComparisonRegion(const LessonModel& model, std::optional<Region> region, const CameraTransform& to_image,
                   const Box& image_box, float coarse_pixel_size);

  const Box& get_window() const { return window_; }
  Point to_lesson(Pixel pixel) const { return {1.0 * window_.x + pixel.x, 1.0 * window_.y + pixel.y}; }
  Point to_image(Point lesson_point) const { return to_image_(lesson_point); }

  /// These two are false outside the window, and where the lesson or the searched image has no valid pixel.
  bool is_fitted(Pixel pixel) const { return (is_in_default_region(pixel) || is_in_region(pixel)) && is_valid(pixel); }
  bool is_inspected(Pixel pixel) const { return is_requested(pixel) && is_valid(pixel); }
  /// Returns whether both images have valid pixels at `distance` from `pixel` in each of the four directions.
  bool has_valid_neighbors(Pixel pixel, int distance) const;

  /// Returns whether every difference counts, or only those that belong to the object.
  bool is_explicit() const { return region_ || is_whole_roi_; }
  bool is_in_hull(Pixel pixel) const { return hull_.contains(to_lesson(pixel), 0); }
  /// Returns evenly spaced pixels on the border of the default region that are valid in the lesson.
  std::vector<Pixel> sample_border() const;
  /// Returns the fraction of the requested pixels, without the margin around the hull, that the image shows.
  double compute_coverage() const;

 private:
  bool is_in_default_region(Pixel pixel) const {
    return pixel.y >= 0 && pixel.y < window_.height && pixel.x >= spans_[pixel.y].begin &&
           pixel.x < spans_[pixel.y].end;
  }
  bool is_in_region(Pixel pixel) const;
  bool is_requested(Pixel pixel) const { return region_ ? is_in_region(pixel) : is_in_default_region(pixel); }
  bool is_valid_in_lesson(Pixel pixel) const { return mask_.data == nullptr || mask_.at(pixel.x, pixel.y) != 0; }
  bool is_valid(Pixel pixel) const { return is_valid_in_lesson(pixel) && is_in_image(pixel); }
  bool is_in_image(Pixel pixel) const;

  struct Span {
    int begin, end;
  };
  std::optional<Region> region_;
  Box region_bounds_;  // of the nonzero pixels of `region_`, in lesson coordinates
  CameraTransform to_image_;
  Box image_box_;
  Box roi_;
  BoundingPolygon hull_;
  bool is_whole_roi_;
  Box window_;
  std::vector<Span> spans_;  // of the default region, for each row
  FloatImage mask_;          // the lesson's; empty if it has none
};

}  // namespace foveate
