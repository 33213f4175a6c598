#include "foveate/locate.hpp"

#include <algorithm>
#include <cmath>

#include "foveate/match_order.hpp"
#include "image/valid_mask.hpp"
#include "locate/appearance_score.hpp"
#include "locate/pose_search.hpp"

namespace foveate {
namespace locate {
namespace {

constexpr const char* kTemplateLabel = "template";
constexpr std::int64_t kPixelsPerThread = 250'000;  // fewer do not repay the start of a thread

struct Instance {
  Similarity pose;
  AppearanceScore appearance;
};

/// Collects the instances that pass the limits and whose centers no earlier one covers.
class InstanceSelector {
 public:
  InstanceSelector(const SearchImages& images, const ResolvedLimits& limits, FloatImage valid_mask)
      : images_(images),
        limits_(limits),
        valid_mask_(std::move(valid_mask)),
        is_covered_(static_cast<std::size_t>(images.image.view.width) * images.image.view.height) {}

  /// A position outside the image counts as covered.
  bool is_covered(Point position) const {
    const auto x = static_cast<std::int64_t>(position.x), y = static_cast<std::int64_t>(position.y);
    const ImageView& image = images_.image.view;
    return x < 0 || y < 0 || x >= image.width || y >= image.height || is_covered_[y * image.width + x];
  }

  /// Returns whether the template at `pose` is uncovered, and lies within the image and on its valid pixels.
  bool is_available(const Similarity& pose) const {
    constexpr double kMaxOverhang = 2;  // in pixels; covers the error of the scale
    const Point extent = images_.compute_half_extent(pose) - Point{kMaxOverhang, kMaxOverhang};
    const Point low = pose.translation - extent, high = pose.translation + extent;
    if (low.x < -0.5 || low.y < -0.5 || high.x > images_.image.view.width - 0.5 ||
        high.y > images_.image.view.height - 0.5 || is_covered(pose.translation))
      return false;
    if (valid_mask_.data == nullptr) return true;
    const Box box = images_.compute_covered_box(pose);
    for (int y = box.y; y < box.y + box.height; ++y) {
      const float* row = &valid_mask_.at(box.x, y);
      if (std::find(row, row + box.width, 0.0F) != row + box.width) return false;
    }
    return true;
  }

  void add_instance(const Instance& instance) {
    const AppearanceScore& appearance = instance.appearance;
    if (!(appearance.score > 0) || appearance.score < limits_.min_score || appearance.coverage < limits_.min_coverage ||
        appearance.clutter > limits_.max_clutter || appearance.correlation < limits_.min_correlation ||
        is_covered(instance.pose.translation))
      return;
    instances_.push_back(instance);
    const Box box = images_.compute_covered_box(instance.pose);
    for (std::ptrdiff_t y = box.y; y < box.y + box.height; ++y)
      std::fill_n(is_covered_.begin() + y * images_.image.view.width + box.x, box.width, true);
  }

  const std::vector<Instance>& get_instances() const { return instances_; }

 private:
  const SearchImages& images_;
  const ResolvedLimits& limits_;
  FloatImage valid_mask_;  // empty if all pixels are valid
  std::vector<bool> is_covered_;
  std::vector<Instance> instances_;
};

ResolvedLimits resolve_options(const FindOptions& options) {
  check_limits(options.limits);
  constexpr const char* kRemedy = " is not supported when locating a template; teach it to a Recognizer instead";
  require(!options.plane, "plane", kRemedy);
  require(options.fit == Fit::Similarity, "a fit other than similarity", kRemedy);
  require(options.limits.polarity.value_or(Polarity::Same) == Polarity::Same, "a polarity other than same", kRemedy);
  for (const std::string& label : options.labels.value_or(std::vector<std::string>{}))
    require(label == kTemplateLabel, "labels contains '", label, "', but the only label is '", kTemplateLabel, "'");
  Limits defaults;
  defaults.scale = kDefaultLocateScale;
  defaults.angle = Range{0, 0};
  return ResolvedLimits(merge_limits(options.limits, defaults));
}

Match make_match(const Instance& instance, const SearchImages& images, const ImageView& template_image,
                 const Box& roi) {
  const Point center = images.get_center() + get_top_left(images.opaque_box);
  const Similarity pose =
      Similarity::from_scale(1, get_top_left(roi)) * instance.pose * Similarity::from_scale(1, -1 * center);
  const double right = template_image.width - 0.5, bottom = template_image.height - 0.5;
  const Point position = pose({(right - 0.5) / 2, (bottom - 0.5) / 2});
  Match match;
  match.label = kTemplateLabel;
  match.x = position.x;
  match.y = position.y;
  match.angle = pose.get_angle();
  match.scale = pose.get_scale();
  match.mirrored = pose.mirrored;
  match.matrix = pose.to_affine();
  match.corners = {pose({-0.5, -0.5}), pose({right, -0.5}), pose({right, bottom}), pose({-0.5, bottom})};
  match.score = instance.appearance.score;
  match.correlation = instance.appearance.correlation;
  match.coverage = instance.appearance.coverage;
  match.clutter = instance.appearance.clutter;
  match.residual = instance.appearance.residual;
  return match;
}

/// Returns whether several poses of about the position and size of `pose` are already among `candidates`.
bool has_enough_attempts(const std::vector<Instance>& candidates, const Similarity& pose, const SearchImages& images) {
  constexpr int kMaxAttemptCount = 2;
  const double max_distance = pose.get_scale() * std::min(images.opacity.width, images.opacity.height) / 4;
  return std::count_if(candidates.begin(), candidates.end(), [&](const Instance& candidate) {
           return compute_pose_distance(candidate.pose, pose, images.get_radius()) < max_distance;
         }) >= kMaxAttemptCount;
}

/// Returns the matches, best first.
std::vector<Match> search_image(const ImageView& template_image, const ImageView& image, const FindOptions& options) {
  const ResolvedLimits limits = resolve_options(options);
  const Box roi = resolve_roi(options.roi, image);
  const SearchImages images(template_image, crop_image(image, roi));
  const std::vector<TemplateLayer> layers = build_layers(images, limits);
  InstanceSelector selector(images, limits,
                            options.mask ? read_valid_mask(crop_image(*options.mask, roi)) : FloatImage());
  const auto is_covered = [&](Point position) { return selector.is_covered(position); };
  if (limits.contains_scale(1, 1) && limits.contains_angle(0, 1, 0)) {
    visit_exact_copies(images, layers[0], is_covered, [&](const Similarity& pose) {
      if (selector.is_available(pose)) selector.add_instance({pose, score_appearance(images, pose)});
    });
  }
  const auto max_thread_count = static_cast<int>(std::int64_t{roi.width} * roi.height / kPixelsPerThread + 1);
  ThreadPool pool(std::min(resolve_thread_count(options.threads.value_or(0)), max_thread_count));
  const std::vector<Similarity> poses = search_poses(images, layers, limits, is_covered, pool);
  std::vector<Instance> candidates;
  for (const Similarity& pose : poses) {
    check_cancellation();
    if (!selector.is_available(pose) || has_enough_attempts(candidates, pose, images)) continue;
    candidates.push_back({pose, score_appearance(images, pose)});
    if (candidates.back().appearance.score >= kDefaultMinScore) selector.add_instance(candidates.back());
  }
  // Beside a whole instance, a partial one is more likely another element in the same frame.
  if (selector.get_instances().empty()) {
    for (Instance& candidate : candidates)
      candidate.appearance.score = std::max(candidate.appearance.score, candidate.appearance.partial_score);
  }
  const auto has_higher_score = [](const Instance& a, const Instance& b) {
    return a.appearance.score > b.appearance.score;
  };
  std::stable_sort(candidates.begin(), candidates.end(), has_higher_score);
  for (const Instance& candidate : candidates) selector.add_instance(candidate);
  std::vector<Instance> instances = selector.get_instances();
  std::stable_sort(instances.begin(), instances.end(), has_higher_score);
  std::vector<Match> matches;
  matches.reserve(instances.size());
  for (const Instance& instance : instances) matches.push_back(make_match(instance, images, template_image, roi));
  return matches;
}

/// Validates the arguments, and returns at most `options.max_matches` matches, best first.
std::vector<Match> find_best_matches(ImageView template_image, ImageView image, const FindOptions& options) {
  check_image(template_image, "template");
  check_image(image, "image");
  if (options.mask) check_mask(*options.mask, image);
  const Deadline deadline(options.timeout, options.heartbeat);
  std::vector<Match> matches = search_image(template_image, image, options);
  if (matches.empty() && has_color(template_image) && has_color(image) &&
      template_image.channel_order.has_value() != image.channel_order.has_value()) {
    (image.channel_order ? template_image : image).channel_order = ChannelOrder::Bgr;
    require(search_image(template_image, image, options).empty(),
            "template is found only with red and blue swapped; set channel_order to 'bgr' for OpenCV's arrays, or to "
            "'rgb'");
  }
  matches.resize(std::min(matches.size(), options.max_matches.value_or(matches.size())));
  return matches;
}

}  // namespace
}  // namespace locate

std::vector<Match> locate_instances(const ImageView& template_image, const ImageView& image,
                                    const FindOptions& options) {
  std::vector<Match> matches = locate::find_best_matches(template_image, image, options);
  sort_matches(matches, MatchOrder::Rows);
  return matches;
}

std::optional<Match> locate_template(const ImageView& template_image, const ImageView& image,
                                     const FindOptions& options) {
  const std::vector<Match> matches = locate::find_best_matches(template_image, image, options);
  return matches.empty() ? std::nullopt : std::optional{matches.front()};
}

}  // namespace foveate
