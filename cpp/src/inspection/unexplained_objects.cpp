#include "inspection/unexplained_objects.hpp"

#include <algorithm>
#include <utility>

#include "image/connected_components.hpp"
#include "image/pixel_conversion.hpp"
#include "inspection/edge_map.hpp"
#include "search/match_transform.hpp"
#include "shape/bounding_polygon.hpp"
#include "util/argument_checks.hpp"
#include "util/quantile.hpp"

namespace foveate {
namespace {

// `min_size` defaults to this fraction of the diameter of the smallest lesson or match, and at least this many pixels.
constexpr double kDefaultMinSizeFraction = 0.2;
constexpr double kDefaultMinSizeFloor = 6;

/// A strong edge pixel has at least this multiple of the median gradient magnitude outside the matches.
constexpr float kMinGradientToBackgroundRatio = 5;
constexpr float kEdgeHysteresisRatio = 0.6F;  // an edge continues down to this fraction of the strong threshold
constexpr int kMaxEdgeLinkDistance = 3;       // in edge map pixels, between consecutive pixels of one edge
// An edge is an object's if at least the first of these fractions of its pixels is strong, and less than the second
// lies in the fringe of a match.
constexpr double kMinStrongPixelFraction = 0.25;
constexpr double kMaxFringePixelFraction = 0.7;

constexpr float kLessonEdgeRadiusInCells = 3;   // the extent of a lesson edge's gradient in its SurfaceMap
constexpr float kMinLessonEdgeGradient = 0.1F;  // in the SurfaceMap, as a fraction of a typical edge's gradient
/// The width of the fringe around a match, as a fraction of its radius. Edges there are its shadow or its side faces.
constexpr float kMatchFringeRadiusFraction = 0.12F;

constexpr double kMinTraySizeFraction = 0.7;  // of both the width and the height of the roi
constexpr double kMaxTrayWallFraction =
    0.03;  // the distance between a wall's two edges, relative to the tray's diagonal

// The values of the match mask; it is 0 elsewhere.
constexpr float kMatchedPixel = 2, kFringePixel = 1;

/// Writes kMatchedPixel to `match_mask` on the edges and the foreground of `model`, and where its lesson's mask
/// excluded pixels within the hull, but not in its holes. Writes kFringePixel around those.
void mark_matched_pixels(const LessonModel& model, const CameraTransform& lesson_to_image,
                         const Similarity& mask_to_image, const ImageSpan& match_mask) {
  const SurfaceMap& surface_map = model.shape.surface_map;
  const BoundingPolygon hull(model.shape);
  const double fringe_width = kMatchFringeRadiusFraction * model.shape.radius;
  const Bounds lesson_bounds = hull.get_bounds(fringe_width + kLessonEdgeRadiusInCells * surface_map.cell_size);
  Bounds mask_bounds;
  for (const Point point : lesson_to_image.sample_perimeter(lesson_bounds))
    mask_bounds.include_point(mask_to_image.inverse()(lesson_to_image(point)));
  const Box box = to_clipped_box(mask_bounds, {0, 0, match_mask.width, match_mask.height});
  const ProjectiveTransform undistorted_to_lesson = lesson_to_image.projective.inverse();
  const Similarity lesson_to_cells =
      (Similarity::from_scale(1, model.shape.center) * surface_map.get_cell_to_object()).inverse();
  const auto is_matched = [&](Point position) {
    if (!hull.contains(position, kLessonEdgeRadiusInCells * surface_map.cell_size)) return false;
    const SurfaceMap::Cell cell = surface_map.get_nearest_cell(lesson_to_cells(position));
    return length(cell.gradient) > kMinLessonEdgeGradient || cell.foreground_mask > 0.5F ||
           (cell.support_mask < 0.5F && hull.contains(position, 0));
  };
  for (int y = box.y; y < box.y + box.height; ++y) {
    for (int x = box.x; x < box.x + box.width; ++x) {
      const Point position = undistorted_to_lesson(lesson_to_image.undistort(mask_to_image(to_point({x, y}))));
      const bool is_in_fringe =
          is_matched(position + Point{fringe_width, 0}) || is_matched(position - Point{fringe_width, 0}) ||
          is_matched(position + Point{0, fringe_width}) || is_matched(position - Point{0, fringe_width});
      match_mask.at(x, y) = std::max(match_mask.at(x, y), is_matched(position) ? kMatchedPixel
                                                          : is_in_fringe       ? kFringePixel
                                                                               : 0);
    }
  }
}

/// Returns the hull of each strong connected edge outside the matches whose longer side is at least `min_size` edge map
/// pixels. Clears the matched and the weak pixels of `edges.thin_edges`.
std::vector<BoundingPolygon> find_unmatched_edge_hulls(const EdgeMap& edges, const ConstImageSpan& match_mask,
                                                       double min_size) {
  std::vector<float> background_magnitudes{0};
  for (int y = 0; y < match_mask.height; y += 2) {
    for (int x = 0; x < match_mask.width; x += 2) {
      if (match_mask.at(x, y) == 0) background_magnitudes.push_back(edges.magnitude.at(x, y));
    }
  }
  const float strong_threshold =
      std::max(kMinGradientToBackgroundRatio * compute_median(background_magnitudes), edges.min_magnitude);
  for (int y = 0; y < match_mask.height; ++y) {
    for (int x = 0; x < match_mask.width; ++x) {
      if (match_mask.at(x, y) == kMatchedPixel || edges.thin_edges.at(x, y) < kEdgeHysteresisRatio * strong_threshold)
        edges.thin_edges.at(x, y) = 0;
    }
  }
  std::vector<BoundingPolygon> hulls;
  for (const ConnectedComponent& component : find_connected_components(edges.thin_edges, kMaxEdgeLinkDistance)) {
    BoundingPolygon hull;
    double strong_count = 0, fringe_count = 0;
    for (const Pixel pixel : component) {
      hull.include_point(to_point(pixel));
      strong_count += edges.thin_edges.at(pixel.x, pixel.y) >= strong_threshold ? 1 : 0;
      fringe_count += match_mask.at(pixel.x, pixel.y);
    }
    const auto pixel_count = static_cast<double>(component.size());
    const Point size = hull.get_bounds(0.5).high - hull.get_bounds(0.5).low;
    if (std::max(size.x, size.y) >= min_size && strong_count >= kMinStrongPixelFraction * pixel_count &&
        fringe_count < kMaxFringePixelFraction * pixel_count)
      hulls.push_back(hull);
  }
  return hulls;
}

/// Returns the bounds of the outermost `hulls`, largest first; a hull inside an object is one of its holes or markings.
/// A tray, which is a hull that contains one of `match_centers` or fills most of `frame`, is reported too, but
/// suppresses only the inner edge of its own wall.
std::vector<Bounds> suppress_nested_hulls(std::vector<BoundingPolygon> hulls, const std::vector<Point>& match_centers,
                                          const Box& frame) {
  const auto compute_size = [](const BoundingPolygon& hull) {
    return hull.get_bounds(0).high - hull.get_bounds(0).low;
  };
  std::stable_sort(hulls.begin(), hulls.end(), [&](const BoundingPolygon& a, const BoundingPolygon& b) {
    return length(compute_size(a)) > length(compute_size(b));
  });
  std::vector<Bounds> bounds;
  std::vector<BoundingPolygon> objects, trays;
  for (const BoundingPolygon& hull : hulls) {
    const Point size = compute_size(hull);
    const auto contains_hull = [&](const BoundingPolygon& object) {
      return object.contains(hull, kMaxEdgeLinkDistance);
    };
    const auto is_same_wall = [&](const BoundingPolygon& tray) {
      return hull.contains(tray, kMaxEdgeLinkDistance + kMaxTrayWallFraction * length(size));
    };
    if (std::any_of(objects.begin(), objects.end(), contains_hull) ||
        std::any_of(trays.begin(), trays.end(), is_same_wall))
      continue;
    const bool is_tray =
        (size.x > kMinTraySizeFraction * frame.width && size.y > kMinTraySizeFraction * frame.height) ||
        std::any_of(match_centers.begin(), match_centers.end(), [&](Point center) { return hull.contains(center, 0); });
    (is_tray ? trays : objects).push_back(hull);
    bounds.push_back(hull.get_bounds(0));
  }
  return bounds;
}

double compute_default_min_size(const LessonSnapshot& snapshot, const std::vector<Match>& matches) {
  double min_radius = snapshot.get_entries().empty() ? 0 : HUGE_VAL;
  for (const LessonEntry& entry : snapshot.get_entries())
    min_radius = std::min<double>(min_radius, entry.model->shape.radius);
  double min_size = std::max(kDefaultMinSizeFraction * 2 * min_radius, kDefaultMinSizeFloor);
  for (const Match& match : matches) {
    min_size = std::min(min_size, std::max(kDefaultMinSizeFloor,
                                           kDefaultMinSizeFraction * length(match.corners[0] - match.corners[2])));
  }
  return min_size;
}

}  // namespace

std::vector<Box> find_unexplained_objects(const LessonSnapshot& snapshot, const MatchModelGetter& get_model,
                                          const ImageView& image, const std::vector<Match>& matches,
                                          const UnexplainedOptions& options) {
  check_image(image, "image");
  const Box roi = resolve_roi(options.roi, image);
  const double min_size = options.min_size.value_or(compute_default_min_size(snapshot, matches));
  require(min_size > 0, "min_size is ", min_size, "; pass a length above 0 pixels");
  if (min_size > std::max(roi.width, roi.height) || std::min(roi.width, roi.height) < 3) return {};

  const EdgeMap edges = compute_edge_map(crop_image(image, roi), min_size);
  const Similarity mask_to_image = Similarity::from_scale(edges.pixel_spacing, get_top_left(roi));
  const FloatImage match_mask(edges.magnitude.width, edges.magnitude.height, 0);
  std::vector<Point> match_centers;
  for (const Match& match : matches) {
    const LessonModelPointer model = get_model(match);
    const CameraTransform lesson_to_image = get_validated_match_transform(match, *model);
    mark_matched_pixels(*model, lesson_to_image, mask_to_image, match_mask);
    match_centers.push_back(mask_to_image.inverse()(lesson_to_image(model->shape.center)));
  }

  std::vector<Box> boxes;
  for (const Bounds& bounds :
       suppress_nested_hulls(find_unmatched_edge_hulls(edges, match_mask, min_size / edges.pixel_spacing),
                             match_centers, match_mask.get_box()))
    boxes.push_back(to_clipped_box({mask_to_image(bounds.low), mask_to_image(bounds.high)}, roi));
  return boxes;
}

}  // namespace foveate
