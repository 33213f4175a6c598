#include "search/label_frame.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "image/pixel_conversion.hpp"
#include "search/image_search.hpp"

namespace foveate {
namespace {

// Only the first view and the most recent ones are searched for, so that teaching n views takes O(n) time.
constexpr std::size_t kMaxSearchedViewCount = 8;
// A further view exists because it differs, so the score may be low; most edges must still be there.
constexpr double kMinFrameScore = 0.3;
constexpr double kMinFrameCoverage = 0.6;
// A match with another radius is a part of the object, or contains it.
constexpr double kMaxFrameRadiusRatio = 1.5;

}  // namespace

std::optional<LabelFrame> find_label_frame(const std::vector<LessonModelPointer>& earlier_views,
                                           const LessonModel& new_view) {
  std::vector<LessonEntry> entries;
  Range scale_range{HUGE_VAL, 0};
  for (std::size_t i = 0; i < earlier_views.size(); ++i) {
    if (i > 0 && i + kMaxSearchedViewCount <= earlier_views.size()) continue;
    const ShapeModel& shape = earlier_views[i]->shape;
    entries.push_back({earlier_views[i], 0, static_cast<int>(i), {}, compute_moment_invariants(shape)});
    const double scale = new_view.shape.radius / shape.radius;
    scale_range = {std::min(scale_range.low, scale), std::max(scale_range.high, scale)};
  }
  scale_range = {std::max(scale_range.low / kMaxFrameRadiusRatio, kSupportedScaleRange.low),
                 std::min(scale_range.high * kMaxFrameRadiusRatio, kSupportedScaleRange.high)};
  if (scale_range.low > scale_range.high) return std::nullopt;

  const LessonSource& lesson = new_view.source;
  FindOptions options;
  options.limits.scale = scale_range;
  options.limits.min_score = kMinFrameScore;
  options.limits.polarity = Polarity::Either;
  options.mask = lesson.get_mask(lesson.roi);
  const LessonSnapshot snapshot(std::move(entries), nullptr);
  for (const Match& match : run_pipeline(snapshot, lesson.get_pixels(lesson.roi), options, SearchMode::AllMatches, 1)) {
    const LessonModel& matched_view = *earlier_views[match.view];
    const double radius_ratio = match.scale * matched_view.shape.radius / new_view.shape.radius;
    if (match.coverage < kMinFrameCoverage || std::max(radius_ratio, 1 / radius_ratio) > kMaxFrameRadiusRatio) continue;
    return LabelFrame{Point{match.x, match.y} + get_top_left(lesson.roi), match.angle,
                      matched_view.source.object_height};
  }
  return std::nullopt;
}

}  // namespace foveate
