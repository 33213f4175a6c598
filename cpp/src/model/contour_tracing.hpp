#pragma once

#include "model/lesson_source.hpp"
#include "shape/shape_model.hpp"

namespace foveate {

/// Returns the object's outer boundary with sub-pixel precision, clockwise on screen and in lesson coordinates. For an
/// object of several separate parts, it is their convex hull.
Polygon trace_contour(const LessonSource& lesson, const ShapeModel& shape);

}  // namespace foveate
