// The Recognizer methods that construct it, describe its lessons and search.
#include "foveate/recognizer.hpp"

#include <utility>

#include "api/recognizer_state.hpp"
#include "image/pixel_conversion.hpp"
#include "search/image_search.hpp"
#include "search/match_transform.hpp"
#include "util/argument_checks.hpp"
#include "util/thread_pool.hpp"

namespace foveate {

ImageView Recognizer::State::prepare_searched_image(const ImageView& image) {
  const ImageView prepared = apply_channel_order(image);
  if (has_color(prepared) && !prepared.channel_order) channel_order_check.check_lessons(get_snapshot());
  return prepared;
}

LessonModelPointer Recognizer::State::get_model(const Match& match) {
  LessonModelPointer model = get_model(match.label, match.view);
  require(!match.lesson_checksum || *match.lesson_checksum == model->source.checksum, "match refers to view ",
          match.view, " of '", match.label,
          "', which has been replaced by another lesson since the search; search again");
  return model;
}

Recognizer::Recognizer(int threads) : state_(std::make_unique<State>()) {
  require(threads >= 0, "threads is ", threads, "; pass a positive thread count, or omit it to use all cores");
  state_->requested_thread_count = threads;
}

Recognizer::Recognizer(const Recognizer& other) : Recognizer() { *this = other; }

Recognizer& Recognizer::operator=(const Recognizer& other) {
  if (this == &other) return *this;
  LessonRegistry copy = other.state_->call_locked([](const LessonRegistry& registry) { return registry; });
  state_->call_locked([&](LessonRegistry& registry) { registry = std::move(copy); });
  state_->requested_thread_count = other.state_->requested_thread_count.load();
  return *this;
}

Recognizer::~Recognizer() = default;

std::vector<std::string> Recognizer::labels() const {
  return state_->call_locked([](const LessonRegistry& registry) {
    std::vector<std::string> names;
    for (const LessonEntry& entry : registry.get_entries()) {
      if (entry.view_index == 0) names.push_back(entry.model->source.label);
    }
    return names;
  });
}

std::vector<LessonInfo> Recognizer::lessons() const {
  return state_->call_locked([](const LessonRegistry& registry) {
    std::vector<LessonInfo> infos;
    for (const LessonEntry& entry : registry.get_entries()) {
      const LessonModel& model = *entry.model;
      infos.push_back({model.source.label, entry.view_index, model.source.width, model.source.height,
                       model.source.origin.value_or(model.shape.center),
                       compute_corners(model.shape, Similarity::from_scale(1, model.shape.center)),
                       model.symmetry.order, entry.label_settings.limits, model.source.reference_angle,
                       model.source.orientation_roi, model.source.object_height, model.source.view_name});
    }
    return infos;
  });
}

std::vector<Point> Recognizer::edge_points(const std::string& label, int view) const {
  const LessonModelPointer model = state_->get_model(label, view);
  const EdgeTemplate& edges = model->shape.templates_by_scale.front();
  std::vector<Point> points(edges.point_count);
  for (int i = 0; i < edges.point_count; ++i) points[i] = edges.get_position(i) + model->shape.center;
  return points;
}

int Recognizer::threads() const { return resolve_thread_count(state_->requested_thread_count); }

int Recognizer::requested_threads() const { return state_->requested_thread_count; }

std::optional<Plane> Recognizer::plane() const { return state_->get_settings().plane; }

void Recognizer::set_plane(const std::optional<Plane>& plane) {
  state_->call_locked([&](LessonRegistry& registry) { registry.settings.plane = plane; });
}

std::vector<Match> Recognizer::find(const ImageView& image, const FindOptions& options) const {
  return run_pipeline(*state_->get_snapshot(), state_->prepare_searched_image(image),
                      state_->apply_default_plane(options), SearchMode::AllMatches, state_->requested_thread_count);
}

std::optional<Match> Recognizer::recognize(const ImageView& image, const FindOptions& options) const {
  std::vector<Match> matches =
      run_pipeline(*state_->get_snapshot(), state_->prepare_searched_image(image), state_->apply_default_plane(options),
                   SearchMode::BestMatch, state_->requested_thread_count);
  if (matches.empty()) return std::nullopt;
  return std::move(matches.front());
}

}  // namespace foveate
