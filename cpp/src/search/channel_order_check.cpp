#include "search/channel_order_check.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "geometry/projective_transform.hpp"
#include "image/pixel_conversion.hpp"
#include "search/image_search.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

constexpr int kColorGridSide = 16;  // a lesson's mean color is that of a grid with at most this many samples a side
// Swapping red and blue must move the mean chromaticity, whose components sum to 1, by at least this distance.
constexpr double kMinChromaticityShift = 0.02;
// Photographs of two parts of one shape differ more than two images of one part.
constexpr float kMaxSwappedShapeDistance = 2 * MomentInvariants::kSameShapeTolerance;

/// Returns the fractions of red (x) and blue (y) in the mean color of the object's bounding box.
Point measure_chromaticity(const LessonModel& model) {
  const ShapeModel& shape = model.shape;
  const Box box = to_clipped_box({shape.center + shape.bounds_min, shape.center + shape.bounds_max}, model.source.roi);
  if (box.width <= 0 || box.height <= 0 || !has_color(model.source.stored_image.get_view())) return {1 / 3.0, 1 / 3.0};
  ImageView grid = model.source.get_pixels(box);
  const int x_step = ceil_div(box.width, kColorGridSide), y_step = ceil_div(box.height, kColorGridSide);
  grid.width = ceil_div(box.width, x_step);
  grid.height = ceil_div(box.height, y_step);
  grid.pixel_stride *= x_step;
  grid.row_stride *= y_step;
  const auto compute_sum = [&grid](const ChannelWeights& weights) {
    const std::vector<float> values = to_image(read_intensity(grid, {}, weights)).pixels;
    return std::accumulate(values.begin(), values.end(), 0.0);
  };
  return (1 / compute_sum({1, 1, 1})) * Point{compute_sum({1, 0, 0}), compute_sum({0, 0, 1})};
}

/// Returns the lesson of another label with the shape of lesson `index` whose color is nearest to that lesson's swapped
/// color, unless the lesson's own color is nearer.
std::optional<int> find_nearest_after_swap(const LessonSnapshot& snapshot, const std::vector<Point>& chromaticities,
                                           int index) {
  const Point swapped{chromaticities[index].y, chromaticities[index].x};
  double min_distance = length(swapped - chromaticities[index]);
  if (!(min_distance >= kMinChromaticityShift)) return std::nullopt;
  std::optional<int> nearest_index;
  for (const int other_index : snapshot.find_similar_lessons(index, kMaxSwappedShapeDistance)) {
    if (const double distance = length(swapped - chromaticities[other_index]); distance < min_distance) {
      min_distance = distance;
      nearest_index = other_index;
    }
  }
  return nearest_index;
}

/// Returns whether the image of `lesson`, with red and blue swapped, is recognized as `other` instead of as itself.
bool is_confused_after_swap(const LessonEntry& lesson, const LessonEntry& other) {
  const LessonSnapshot pair(
      {{lesson.model, 0, 0, {}, lesson.moment_invariants}, {other.model, 1, 0, {}, other.moment_invariants}}, nullptr);
  const LessonSource& source = lesson.model->source;
  ImageView swapped = source.get_pixels(source.roi);
  swapped.channel_order = source.channel_order == ChannelOrder::Rgb ? ChannelOrder::Bgr : ChannelOrder::Rgb;
  FindOptions options;
  options.mask = source.get_mask(source.roi);
  const auto is_other_recognized = [&](const ImageView& image) {
    const std::vector<Match> matches = run_pipeline(pair, image, options, SearchMode::BestMatch, 1);
    return !matches.empty() && matches[0].label != source.label;
  };
  // Duplicate lessons are confused in either order, so declaring it would not help.
  return is_other_recognized(swapped) && !is_other_recognized(source.get_pixels(source.roi));
}

}  // namespace

void ChannelOrderCheck::check_lessons(const std::shared_ptr<const LessonSnapshot>& snapshot) {
  const std::scoped_lock lock(mutex_);
  if (checked_snapshot_.lock() != snapshot) {
    error_message_ = describe_confusion(*snapshot);
    checked_snapshot_ = snapshot;
  }
  require(error_message_.empty(), error_message_);
}

std::string ChannelOrderCheck::describe_confusion(const LessonSnapshot& snapshot) {
  const std::vector<LessonEntry>& entries = snapshot.get_entries();
  const auto has_known_order = [](const LessonEntry& entry) {
    return entry.model->source.channel_order && !entry.model->source.is_channel_order_assumed;
  };
  if (std::none_of(entries.begin(), entries.end(), has_known_order)) return {};
  std::vector<Point> chromaticities;
  chromaticities.reserve(entries.size());
  for (const LessonEntry& entry : entries) chromaticities.push_back(measure_chromaticity(*entry.model));
  for (int index = 0; index < static_cast<int>(entries.size()); ++index) {
    const LessonSource& lesson = entries[index].model->source;
    if (!has_known_order(entries[index])) continue;
    const std::optional<int> other_index = find_nearest_after_swap(snapshot, chromaticities, index);
    if (!other_index) continue;
    const LessonSource& other = entries[*other_index].model->source;
    const std::pair checksums{lesson.checksum, other.checksum};
    if (is_confused_by_checksums_.count(checksums) == 0)
      is_confused_by_checksums_[checksums] = is_confused_after_swap(entries[index], entries[*other_index]);
    if (!is_confused_by_checksums_[checksums]) continue;
    return concatenate_message(
        "image has no declared channel order, and with red and blue swapped '", lesson.label,
        "' would be reported as '", other.label,
        "'; set the recognizer's channel_order to \"bgr\" for images from OpenCV, or to \"rgb\"");
  }
  return {};
}

}  // namespace foveate
