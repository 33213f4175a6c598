// The Recognizer methods that inspect a search or its matches.
#include "api/recognizer_state.hpp"
#include "inspection/clearance.hpp"
#include "inspection/explanation_builder.hpp"
#include "inspection/unexplained_objects.hpp"

namespace foveate {

Explanation Recognizer::explain(const ImageView& image, const FindOptions& options, Inquiry inquiry) const {
  return explain_search(*state_->get_snapshot(), state_->prepare_searched_image(image),
                        state_->apply_default_plane(options), inquiry, state_->requested_thread_count);
}

Explanation Recognizer::explain_position(const ImageView& image, Point position, const FindOptions& options) const {
  return explain_search_at(*state_->get_snapshot(), state_->prepare_searched_image(image), position,
                           state_->apply_default_plane(options), state_->requested_thread_count);
}

TaughtPicture Recognizer::reconstruct(const Match& match) const {
  const auto image = std::make_shared<const OwnedImage>(expand_lesson_image(state_->get_model(match)->source));
  return {image->get_view(), image};
}

Polygon Recognizer::contour(const std::string& label, int view) const {
  return state_->get_model(label, view)->get_contour();
}

Polygon Recognizer::contour(const Match& match) const {
  Polygon polygon = state_->get_model(match)->get_contour();
  for (Point& vertex : polygon) vertex = match.transform(vertex);
  return polygon;
}

double Recognizer::measure_clearance(const ImageView& image, const Match& match, const std::vector<Polygon>& polygons,
                                     const ClearanceOptions& options) const {
  ClearanceOptions resolved = options;
  if (options.background) resolved.background = state_->apply_channel_order(*options.background);
  return measure_free_fraction(*state_->get_model(match), state_->apply_channel_order(image), match, polygons,
                               resolved);
}

std::vector<Box> Recognizer::unexplained(const ImageView& image, const std::vector<Match>& matches,
                                         const UnexplainedOptions& options) const {
  const auto get_model = [this](const Match& match) { return state_->get_model(match); };
  return find_unexplained_objects(*state_->get_snapshot(), get_model, state_->apply_channel_order(image), matches,
                                  options);
}

}  // namespace foveate
