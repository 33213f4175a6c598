#pragma once

#include "shape/shape_model.hpp"

namespace foveate {

/// Returns the Steiner point of the convex hull of `edges`, in object coordinates. It is the center of any rotational
/// symmetry of the hull, and unlike the centroid of the edges it does not depend on holes and marks.
Point compute_hull_center(const EdgeTemplate& edges);

/// Returns the point, in object coordinates, about which the rotations of `order` (0 for all rotations) best map
/// `shape` onto `patch`. `order` is not 1.
Point estimate_rotation_center(const ObjectPatch& patch, const ShapeModel& shape, int order);

/// Returns the point that `rotation`, which is not a translation, does not move.
inline Point compute_fixed_point(const Similarity& rotation) {
  return Similarity{1 - rotation.a, -rotation.b, {}}.inverse()(rotation.translation);
}

}  // namespace foveate
