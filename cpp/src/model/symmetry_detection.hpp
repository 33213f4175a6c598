#pragma once

#include "shape/shape_model.hpp"
#include "shape/symmetry.hpp"

namespace foveate {

/// Finds the exact and approximate symmetries of `shape` by fitting it to `patch` at each rotation and reflection.
Symmetry detect_symmetry(const ObjectPatch& patch, const ShapeModel& shape);

}  // namespace foveate
