#pragma once

#include <optional>
#include <vector>

#include "foveate/geometry.hpp"

namespace foveate {

/// The vertices of a closed polygon, in either winding order. The last is connected to the first.
using Polygon = std::vector<Point>;

/// An object's outline, in arbitrary drawing units, with y pointing down.
struct Drawing {
  std::vector<Polygon> polygons;  ///< a polygon inside another is a hole; intersecting polygons are merged
  double pixels_per_unit = 1;     ///< the resolution at which Match::scale is 1
  std::optional<Point> origin;    ///< the point that Match::x and y report; defaults to the object's center
};

}  // namespace foveate
