#include "search/plane_rectification.hpp"

#include <algorithm>
#include <utility>

#include "geometry/homography_fit.hpp"
#include "image/sanitized_image.hpp"
#include "image/valid_mask.hpp"
#include "search/match_transform.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

// With fewer pixels, starting a thread takes longer than its part of the warp.
constexpr std::int64_t kMinRectifiedPixelsPerThread = 500'000;

int choose_rectification_thread_count(const Box& roi, int requested_thread_count) {
  const std::int64_t max_useful_count = std::int64_t{roi.width} * roi.height / kMinRectifiedPixelsPerThread;
  if (max_useful_count < 2 || requested_thread_count < 0) return 1;
  return static_cast<int>(std::min<std::int64_t>(resolve_thread_count(requested_thread_count), max_useful_count));
}

/// Returns the size of the object in the rectified view relative to its lesson, at Match::scale 1. A drawing has the
/// object's true size, whereas a lesson image already shows it magnified.
double compute_lesson_magnification(const LessonSource& lesson, const Plane& plane) {
  try {
    const double magnification = compute_magnification(plane, lesson.object_height);
    return lesson.drawing ? magnification : 1;
  } catch (const std::invalid_argument& error) {
    throw_invalid_argument("for the label '", lesson.label, "', ", error.what());
  }
}

/// Returns the homography nearest to `transform` over the bounding box of `shape`.
ProjectiveTransform approximate_by_homography(const CameraTransform& transform, const ShapeModel& shape) {
  const Bounds box{shape.center + shape.bounds_min - Point{1, 1}, shape.center + shape.bounds_max + Point{1, 1}};
  std::vector<Point> lesson_points = transform.sample_perimeter(box);
  std::vector<Point> pixels(lesson_points.size());
  std::transform(lesson_points.begin(), lesson_points.end(), pixels.begin(), transform);
  return fit_homography(lesson_points, pixels)
      .value_or(ProjectiveTransform::from_affine(transform.linearize_at(shape.center)));
}

/// Applies `lens` to the fields of `match`, which are in undistorted pixels.
void distort_match(Match& match, const LessonModel& model, const Lens& lens) {
  match.lens_projection = {*match.homography, lens};
  const CameraTransform transform = get_camera_transform(match);
  const Point origin = model.shape.center + model.get_origin();
  match.x = transform(origin).x;
  match.y = transform(origin).y;
  match.matrix = transform.linearize_at(origin);
  for (Point& corner : match.corners) corner = lens.distort(corner);
  match.homography = approximate_by_homography(transform, model.shape).matrix;
}

}  // namespace

PlaneRectifier::PlaneRectifier(const LessonSnapshot& snapshot, const ImageView& image, const FindOptions& options,
                               int default_thread_count)
    : snapshot_(snapshot), source_image_(image), options_(options), requested_limits_(options.limits) {
  if (!options.plane) return;
  check_image(image, "image");
  if (options.mask) check_mask(*options.mask, image);
  magnify_scale_limits();
  ThreadPool thread_pool(choose_rectification_thread_count(resolve_roi(options.roi, image),
                                                           options.threads.value_or(default_thread_count)));
  const SanitizedImage sanitized(image, options.mask, resolve_roi(options.roi, image));
  rectified_view_.emplace(sanitized.get_view(), *options.plane, options.roi, thread_pool);
  options_.roi.reset();
  options_.mask.reset();
  if (const std::optional<OwnedImage> mask = sanitized.make_byte_mask()) {
    rectified_mask_ = rectified_view_->warp_mask(mask->get_view(), thread_pool);
    options_.mask = rectified_mask_.get_view();
  }
}

void PlaneRectifier::magnify_scale_limits() {
  const auto is_magnified = [this](const LessonEntry& entry) {
    return compute_lesson_magnification(entry.model->source, *options_.plane) != 1;
  };
  if (std::none_of(snapshot_.get_entries().begin(), snapshot_.get_entries().end(), is_magnified)) return;
  check_limits(requested_limits_);
  std::vector<LessonEntry> entries = snapshot_.get_entries();
  for (LessonEntry& entry : entries) {
    const double magnification = compute_lesson_magnification(entry.model->source, *options_.plane);
    Limits& limits = entry.label_settings.limits;
    const Range scale = ResolvedLimits(merge_limits(requested_limits_, limits)).scale;
    limits.scale = {magnification * scale.low, magnification * scale.high};
  }
  magnified_snapshot_.emplace(snapshot_, std::move(entries));
  options_.limits.scale.reset();
}

CameraTransform PlaneRectifier::get_transform_to_source() const {
  return rectified_view_ ? rectified_view_->get_transform_to_source() : CameraTransform{};
}

Match PlaneRectifier::map_to_source_image(Match match) const {
  if (!options_.plane) return match;
  const Plane& plane = *options_.plane;
  const CameraTransform& to_source = rectified_view_->get_transform_to_source();
  const int lesson_index = find_lesson_index(match, snapshot_);
  const LessonModel& model = snapshot_.get_model(lesson_index);
  match.homography = get_match_transform(match).matrix;
  set_match_transform(match, model, to_source.projective * get_match_transform(match));
  const ProjectiveTransform to_world =
      compute_parallax_correction(plane, model.source.object_height) * ProjectiveTransform{plane.matrix()};
  const Point world_position = to_world({match.x, match.y});
  match.world = {world_position.x, world_position.y, plane.to_world_angle(match.angle)};
  if (to_source.lens) distort_match(match, model, *to_source.lens);

  // A fixed scale is reported as it was given, without the rounding error of the division.
  const double magnification = compute_lesson_magnification(model.source, plane);
  const double min_scale = snapshot_.resolve_limits(lesson_index, requested_limits_).scale.low;
  match.scale = match.scale == magnification * min_scale ? min_scale : match.scale / magnification;
  return match;
}

std::vector<Match> PlaneRectifier::map_to_source_image(std::vector<Match> matches) const {
  const CameraTransform to_source = get_transform_to_source();
  const auto is_out_of_range = [&to_source](const Match& match) {
    return to_source.lens && !to_source.is_visible(0.5 * (match.corners[0] + match.corners[2]));
  };
  matches.erase(std::remove_if(matches.begin(), matches.end(), is_out_of_range), matches.end());
  for (Match& match : matches) match = map_to_source_image(std::move(match));
  return matches;
}

}  // namespace foveate
