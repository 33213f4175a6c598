// Locates the edges, lines and circles that gauges describe.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "foveate/checks.hpp"
#include "image/edge_profile.hpp"
#include "search/match_transform.hpp"

namespace foveate {

/// The points of one edge, in the searched image and in order along the edge.
struct EdgePoints {
  std::vector<Point> inliers;  ///< empty if the edge was not found
  std::vector<Point> all;      ///< with the outliers; empty unless every profile has an edge
};

/// Measures edges of one match. It is not thread-safe.
class EdgeGauging {
 public:
  /// Measures the contrast and the blur of the object's edges in `image`. `model` and `image` must outlive it.
  EdgeGauging(const LessonModel& model, const ImageView& image, const CameraTransform& to_image);

  /// Returns the outermost two edges, unless there are fewer or the segment leaves the image.
  std::optional<std::array<Point, 2>> find_edges(const CaliperGauge& gauge);
  /// Both find the edge only if the inliers are at least half of the profiles.
  EdgePoints find_edges(const CircleGauge& gauge);
  EdgePoints find_edges(const LineGauge& gauge);

 private:
  /// Of the object's typical edge, in the values and the pixels of the image.
  struct EdgeAppearance {
    double contrast, blur;
  };
  static EdgeAppearance measure_edge_appearance(const ShapeModel& shape, const ImageView& image,
                                                const CameraTransform& to_image);
  double resolve_search_range(std::optional<double> search_range) const;
  /// Returns the edge between two points of the lesson, with its position in the lesson's coordinates.
  std::optional<LocatedEdge> locate_edge_between(Point start, Point end, double min_contrast);
  template <class Shape>
  EdgePoints select_edge_points(const std::vector<Point>& lesson_points, int profile_count) const;

  const ShapeModel& shape_;
  const ImageView& image_;
  CameraTransform to_image_;
  double scale_;
  EdgeAppearance appearance_;
  EdgeProfiler profiler_;
};

/// Returns the point of the circle of `gauge` at `fraction` of its arc.
Point compute_arc_point(const CircleGauge& gauge, double fraction);

}  // namespace foveate
