#include "inspection/position_diagnostics.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "image/pixel_conversion.hpp"
#include "image/valid_mask.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

constexpr double kPositionMarginFraction = 0.1;  // of each side of a match's box
constexpr double kRoiMargin = 8;                 // in pixels of background around an object
constexpr std::size_t kMaxExplainedLabelCount = 3;

}  // namespace

bool contains_position(const Match& match, Point position) {
  const std::array<Point, 4>& corners = match.corners;
  const Point center = 0.5 * (corners[0] + corners[2]);
  const Point point = center + (1 / (1 + 2 * kPositionMarginFraction)) * (position - center);
  int left_count = 0;  // the sides that have the point on their left; all or none if it is inside
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Point side = corners[(i + 1) % corners.size()] - corners[i];
    left_count += dot({side.y, -side.x}, point - corners[i]) > 0 ? 1 : 0;
  }
  return left_count % 4 == 0;
}

Box compute_position_roi(const LessonSnapshot& snapshot, const FindOptions& options, Point position) {
  // A box's corner is at most sqrt(2) radii from the center, and the far side of the object one more.
  double extent = (1 + std::sqrt(2.0)) * snapshot.compute_search_requirements(options.limits).radius_range.high;
  if (const auto& plane = options.plane) {  // convert from rectified pixels, in the direction that is stretched most
    const Point world = plane->to_world(position);
    extent /= plane->pixels_per_unit() * std::min(length(plane->to_world(position + Point{1, 0}) - world),
                                                  length(plane->to_world(position + Point{0, 1}) - world));
  }
  const int radius = static_cast<int>(std::min<double>(kMaxImageSide, extent + kRoiMargin));
  return {static_cast<int>(position.x) - radius, static_cast<int>(position.y) - radius, 2 * radius + 1, 2 * radius + 1};
}

void mark_near_misses_by_label(std::vector<ExplainedCandidate>& candidates, const FindOptions& options,
                               double min_score) {
  std::set<std::string> explained_labels;
  for (const ExplainedCandidate& candidate : candidates) {
    if (candidate.accepted) explained_labels.insert(candidate.match.label);
  }
  for (ExplainedCandidate& candidate : candidates) {
    const std::string& label = candidate.match.label;
    const bool is_requested = options.labels && std::count(options.labels->begin(), options.labels->end(), label) > 0;
    candidate.near_miss = candidate.match.score >= min_score &&
                          (is_requested || explained_labels.size() < kMaxExplainedLabelCount) &&
                          explained_labels.insert(label).second;
  }
}

std::string summarize_position(const Explanation& explanation, const FindOptions& options, Point position) {
  const int x = static_cast<int>(std::lround(position.x)), y = static_cast<int>(std::lround(position.y));
  const auto describe = [&](const std::string& predicate) {
    return concatenate_message("(", x, ", ", y, ") ", predicate);
  };
  for (const Match& match : explanation.matches) {
    if (contains_position(match, position)) return describe("lies on a match of '" + match.label + "'");
  }
  if (const auto& roi = options.roi; roi && (x < roi->x || y < roi->y || x - std::int64_t{roi->x} >= roi->width ||
                                             y - std::int64_t{roi->y} >= roi->height))
    return describe("lies outside the roi");
  if (options.mask && read_valid_mask(*options.mask).at(x, y) == 0) return describe("is excluded by the mask");
  const std::vector<ExplainedCandidate>& candidates = explanation.candidates;
  if (std::any_of(candidates.begin(), candidates.end(), [](const auto& candidate) { return candidate.near_miss; }))
    return describe("lies on no match");
  return describe("resembles no lesson at any pose, even with wider limits");
}

}  // namespace foveate
