#include "search/match_transform.hpp"

#include <algorithm>
#include <cmath>

#include "util/argument_checks.hpp"

namespace foveate {

ProjectiveTransform get_match_transform(const Match& match) {
  return match.homography ? ProjectiveTransform{*match.homography} : ProjectiveTransform::from_affine(match.matrix);
}

CameraTransform get_camera_transform(const Match& match) {
  if (const auto& projection = match.lens_projection) return {{projection->homography}, projection->lens};
  return get_match_transform(match);
}

Point Match::transform(Point lesson_point) const { return get_camera_transform(*this)(lesson_point); }

CameraTransform get_validated_match_transform(const Match& match, const LessonModel& model) {
  const Point center = model.shape.center;
  const ProjectiveTransform transform = get_match_transform(match);
  require(transform.get_homogeneous_w(center) > 0 && std::isnormal(determinant(transform.linearize_at(center))) &&
              std::isfinite(length(transform(center))),
          "match of '", match.label, "' has a ", match.homography ? "homography" : "matrix",
          " that is singular or not finite, so it places nothing; pass a match as find returned it");
  return get_camera_transform(match);
}

void set_match_transform(Match& match, const LessonModel& model, const ProjectiveTransform& transform) {
  const Point origin = model.shape.center + model.get_origin();
  const ProjectiveTransform normalized = transform.normalize_at(model.shape.center);
  match.x = normalized(origin).x;
  match.y = normalized(origin).y;
  match.matrix = normalized.linearize_at(origin);
  match.corners = compute_corners(model.shape, Similarity::from_scale(1, model.shape.center));
  std::transform(match.corners.begin(), match.corners.end(), match.corners.begin(), normalized);
  if (match.homography || normalized.matrix[6] != 0 || normalized.matrix[7] != 0) match.homography = normalized.matrix;
}

std::array<Point, 4> compute_corners(const ShapeModel& shape, const Similarity& pose) {
  return {pose(shape.bounds_min), pose({shape.bounds_max.x, shape.bounds_min.y}), pose(shape.bounds_max),
          pose({shape.bounds_min.x, shape.bounds_max.y})};
}

int find_lesson_index(const Match& match, const LessonSnapshot& snapshot) {
  const std::vector<LessonEntry>& entries = snapshot.get_entries();
  const auto found = std::find_if(entries.begin() + snapshot.get_first_lesson_index(match.label), entries.end(),
                                  [&](const LessonEntry& entry) {
                                    return entry.view_index == match.view && entry.model->source.label == match.label;
                                  });
  return static_cast<int>(found - entries.begin());
}

}  // namespace foveate
