// Applies a declared rotational symmetry to a lesson image.
#pragma once

#include "shape/object_patch.hpp"

namespace foveate {

/// Returns the mean of `channels` over the rotations of `order` (0 for all rotations) about `center`. Pixels at which
/// the rotated images have different edges are invalid in the result. `radius` is the object's, in pixels.
LessonChannels average_over_rotations(const LessonChannels& channels, Point center, float radius, int order);

}  // namespace foveate
