#include "classic/classic_lesson.hpp"

#include <cmath>
#include <utility>

#include "util/argument_checks.hpp"

namespace foveate {

ClassicLesson::ClassicLesson(ClassicLessonSource lesson_source, const LogPolarOptions& map)
    : source(std::move(lesson_source)) {
  require(!source.label.empty(), "label is empty; pass a nonempty string");
  const GrayscaleInput input(source.image.get_view(), "image");
  const AttentionResult attention = run_attention_loop(input, source.center);
  const Gaze& gaze = attention.path.back();
  size = gaze.size;
  min_blur_level = compute_min_blur_level(attention);
  for (int blur_level = 0; blur_level < kRoutedBlurLevelCount; ++blur_level)
    features_by_mode.push_back(extract_routed_features(map, attention, blur_level));

  const Point declared_center = input.resolve_center(source.center);
  features_by_mode.push_back(
      extract_log_polar_features(input, map, source.is_auto_center ? gaze.center : declared_center));
  // A query that was centered by hand needs a lesson that is centered in the same way, which is rarely on its centroid.
  const bool was_centered_by_hand =
      source.is_auto_center && std::hypot(gaze.center.x - declared_center.x, gaze.center.y - declared_center.y) < size;
  features_by_mode.push_back(was_centered_by_hand ? extract_log_polar_features(input, map, declared_center)
                                                  : features_by_mode[kPointSamplingMode]);
}

void check_classic_lesson_count(std::size_t lesson_count, const LogPolarOptions& map) {
  constexpr std::size_t kMaxTotalSampleCount = std::size_t{1} << 26;  // their features take 3.3 GB
  const std::size_t max_count = kMaxTotalSampleCount / map.rings / map.angles;
  require(lesson_count <= max_count, lesson_count, " lessons exceed the limit of ", max_count, " for a map of ",
          map.rings, " rings by ", map.angles, " angles; use fewer lessons or a smaller map");
}

}  // namespace foveate
