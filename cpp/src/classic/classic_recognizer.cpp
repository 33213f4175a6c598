#include <algorithm>
#include <utility>

#include "classic/associative_memory_checks.hpp"
#include "classic/classic_state.hpp"
#include "classic/scene_attention.hpp"
#include "foveate/classic.hpp"

namespace foveate {
namespace {

constexpr double kPublishedImageSide = 256;  // in pixels

std::optional<Point> get_explicit_center(const Center& center) {
  const Point* point = std::get_if<Point>(&center);
  return point != nullptr ? std::optional(*point) : std::nullopt;
}

}  // namespace

Image RecalledLesson::reconstruct_image() const {
  return LogPolarMap(map).inverse(samples.view(), width, height, center);
}

ClassicRecognizer::ClassicRecognizer(const ClassicOptions& options)
    : state_(std::make_shared<const State>(options, ClassicLessons{}, std::vector<DamageStep>{})) {
  check_ridge(options.ridge);
  require(options.vote == Vote::Plane || options.vote == Vote::Neighbours, "vote is ", static_cast<int>(options.vote),
          ", which is not a foveate::Vote");
  require(options.picture_phase == 1 || options.picture_phase == 2, "picture_phase is ", options.picture_phase,
          "; pass 1 for the phase of the log-polar image or 2 for that of its Laplacian");
}

void ClassicRecognizer::teach(const std::string& label, const ImageView& image, const Center& center) {
  check_image(image, "image");
  LogPolarOptions map;
  map.radius *= std::max(std::max(image.width, image.height) / kPublishedImageSide, 1.0);
  ClassicOptions options = state_->options;
  map = options.map ? options.map->options() : options.map.emplace(map).options();
  check_classic_lesson_count(state_->lessons.size() + 1, map);

  ClassicLessonSource source{label, OwnedImage::from_view(image), std::holds_alternative<AutoCenter>(center),
                             get_explicit_center(center)};
  ClassicLessons lessons = state_->lessons;
  lessons.push_back(std::make_shared<const ClassicLesson>(std::move(source), map));
  state_ = std::make_shared<const State>(options, std::move(lessons), state_->damage_steps);
}

std::vector<std::string> ClassicRecognizer::lessons() const {
  std::vector<std::string> labels;
  labels.reserve(state_->lessons.size());
  for (const auto& lesson : state_->lessons) labels.push_back(lesson->source.label);
  return labels;
}

ImageView ClassicRecognizer::get_lesson_image(int index) const {
  require(index >= 0 && static_cast<std::size_t>(index) < state_->lessons.size(), "index is ", index,
          "; pass the index of one of the ", state_->lessons.size(), " lessons");
  return state_->lessons[index]->source.image.get_view();
}

Recall ClassicRecognizer::recall(const ImageView& image, const Center& center, bool settle, bool reconstruct) const {
  const LogPolarOptions& map = state_->get_map();
  const GrayscaleInput input(image, "image");
  const std::optional<Point> point = get_explicit_center(center);
  Recall result = std::holds_alternative<AutoCenter>(center)
                      ? state_->recall_routed_image(run_attention_loop(input, {}), settle)
                      : state_->recall_features(extract_log_polar_features(input, map, input.resolve_center(point)),
                                                point ? kPointSamplingMode : kImageCenterSamplingMode, settle);
  if (reconstruct) result.reconstruction = result.lesson.reconstruct_image();
  return result;
}

std::vector<Recall> ClassicRecognizer::recall_objects(const ImageView& image, bool settle) const {
  state_->get_map();  // throws if there are no lessons, even if the image has no object
  std::vector<Recall> recalls;
  for (const AttentionResult& attention : run_scene_attention({image, "image"}))
    recalls.push_back(state_->recall_routed_image(attention, settle));
  return recalls;
}

ClassicRecognizer ClassicRecognizer::damaged(double share, std::uint64_t seed) const {
  constexpr std::size_t kMaxDamageStepCount = 1000;  // the first recall repeats each, in about half a second
  check_damage_fraction(share);
  ClassicRecognizer copy = *this;
  if (share == 0) return copy;
  require(state_->damage_steps.size() < kMaxDamageStepCount, "the memory has been damaged ", kMaxDamageStepCount,
          " times, which is the limit; damage the original once, by a larger share");
  std::vector<DamageStep> damage_steps = state_->damage_steps;
  damage_steps.push_back({share, seed});
  copy.state_ = std::make_shared<const State>(state_->options, state_->lessons, std::move(damage_steps));
  return copy;
}

}  // namespace foveate
