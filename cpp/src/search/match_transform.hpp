// The transform of a Match, and the fields that follow from it.
#pragma once

#include <array>

#include "foveate/match.hpp"
#include "geometry/camera_transform.hpp"
#include "model/lesson_snapshot.hpp"

namespace foveate {

/// Returns the transform from lesson image pixels to searched image pixels. With lens distortion it is approximate.
ProjectiveTransform get_match_transform(const Match& match);
/// Returns that transform exactly, with any lens distortion.
CameraTransform get_camera_transform(const Match& match);

/// Like get_camera_transform, for a match that the caller supplied. Throws std::invalid_argument if the transform is
/// singular or not finite at the center of `model`.
CameraTransform get_validated_match_transform(const Match& match, const LessonModel& model);

/// Returns the length in the searched image of one pixel of the lesson at `lesson_point`.
inline double compute_local_scale(const CameraTransform& to_image, Point lesson_point) {
  return std::sqrt(std::abs(determinant(to_image.linearize_at(lesson_point))));
}

/// Sets `x`, `y`, `matrix` and `corners` of `match` from `transform`, and `homography` if that is already set or
/// `transform` has a perspective part.
void set_match_transform(Match& match, const LessonModel& model, const ProjectiveTransform& transform);

/// Returns the corners of the bounding box of `shape` under `pose`, clockwise from the top left.
std::array<Point, 4> compute_corners(const ShapeModel& shape, const Similarity& pose);

/// Returns the index of the lesson with the label and view of `match`, which must have been found with `snapshot`.
int find_lesson_index(const Match& match, const LessonSnapshot& snapshot);

}  // namespace foveate
