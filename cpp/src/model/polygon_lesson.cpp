#include <algorithm>
#include <cmath>
#include <utility>

#include "geometry/projective_transform.hpp"
#include "image/polygon_rasterizer.hpp"
#include "model/lesson_source.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

// Edge extraction needs background around the object: kDrawingBaseMargin pixels plus a fraction of its longer side.
constexpr int kDrawingBaseMargin = 8;
constexpr double kDrawingMarginFraction = 0.15;
// In pixels from (0, 0). Beyond it, rounding errors could move a vertex out of the rasterized image.
constexpr double kMaxVertexDistance = 1e12;
// In pixels. A smaller object has no usable contour, and a larger one indicates a wrong unit.
constexpr Range kDrawingSideRange{6, 4096};

}  // namespace

LessonSource make_lesson_source(const std::string& label, const Drawing& drawing, TeachOptions options) {
  require(!options.mask && !options.roi && !options.origin && !options.plane && !options.orientation_roi,
          "mask, roi, origin, plane and orientation_roi do not apply to a drawing; leave them unset");
  require(!drawing.polygons.empty(), "polygons is empty; pass the outer contour of the object and those of its holes");
  require(drawing.pixels_per_unit > 0, "pixels_per_unit is ", drawing.pixels_per_unit,
          "; pass the positive length, in image pixels, of one drawing unit");
  Bounds bounds;
  for (const Polygon& polygon : drawing.polygons) {
    require(polygon.size() >= 3, "polygons contains a polygon of ", polygon.size(),
            " points; each needs three or more");
    for (const Point vertex : polygon) {
      require(std::isfinite(vertex.x + vertex.y), "polygons contains the point (", vertex.x, ", ", vertex.y,
              "); all coordinates must be finite");
      bounds.include_point(vertex);
    }
  }
  const Point size = drawing.pixels_per_unit * (bounds.high - bounds.low);
  const double side = std::max(size.x, size.y);
  require(side >= kDrawingSideRange.low && side <= kDrawingSideRange.high, "pixels_per_unit ", drawing.pixels_per_unit,
          " makes the object ", side, " pixels long; choose a value that makes it ", kDrawingSideRange.low, " to ",
          kDrawingSideRange.high, " pixels long, about its size in the searched images");
  const double max_distance = std::max(length(bounds.low), length(bounds.high));
  require(drawing.pixels_per_unit * max_distance < kMaxVertexDistance, "polygons extend ", max_distance,
          " units from (0, 0), too far for their size; translate them closer to (0, 0)");
  const int margin = kDrawingBaseMargin + static_cast<int>(kDrawingMarginFraction * side);
  const Similarity to_pixels =
      Similarity::from_scale(drawing.pixels_per_unit, margin * Point{1, 1} - drawing.pixels_per_unit * bounds.low);
  const OwnedImage image = rasterize_polygons(drawing.polygons, to_pixels, static_cast<int>(size.x) + 2 * margin + 2,
                                              static_cast<int>(size.y) + 2 * margin + 2);
  require(std::count(image.bytes.begin(), image.bytes.end(), 0) < std::int64_t{image.width} * image.height,
          "polygons enclose no area; list the vertices of each polygon in order along its contour");
  if (drawing.origin) options.origin = to_pixels(*drawing.origin);
  LessonSource lesson = make_lesson_source(label, image.get_view(), options);
  lesson.drawing = drawing;
  return lesson;
}

}  // namespace foveate
