#include "inspection.hpp"

#include "array_conversion.hpp"
#include "foveate/recognizer.hpp"
#include "gil.hpp"
#include "match_conversion.hpp"

namespace py = pybind11;

namespace foveate::bindings {
namespace {

py::dict to_evidence_dict(const Evidence& evidence) {
  py::dict fields;
  evidence.for_each_field([&fields](const char* name, float value) { fields[name] = value; });
  return fields;
}

/// Returns (input_count, output_count, seconds) of each step, in the order of the Python class SearchStatistics.
py::list to_step_list(const SearchStatistics& statistics) {
  py::list steps;
  for (const StepStatistics& step :
       {statistics.propose, statistics.refine, statistics.score, statistics.reidentify, statistics.select}) {
    steps.append(py::make_tuple(step.input_count, step.output_count, step.seconds));
  }
  return steps;
}

py::tuple explain_search(const Recognizer& self, const py::array& image, FindOptions options, bool thorough,
                         std::optional<Point> position) {
  const ImageView view = to_image_view(image, "image");
  options.heartbeat = make_heartbeat();
  Explanation explanation = call_without_gil([&] {
    return position ? self.explain_position(view, *position, options)
                    : self.explain(view, options, thorough ? Inquiry::Thorough : Inquiry::OwnSearch);
  });
  py::list matches, fixations, candidates;
  for (const Match& match : explanation.matches) matches.append(to_match_tuple(match));
  for (ExplainedFixation& fixation : explanation.fixations) {
    py::list recalled;
    for (const auto& [label, view_index, weight] : fixation.recalled)
      recalled.append(py::make_tuple(label, view_index, weight));
    fixations.append(py::make_tuple(fixation.place.x, fixation.place.y, fixation.radius, fixation.contrast,
                                    fixation.kind, fixation.promise, recalled, to_array(std::move(fixation.glance)),
                                    to_array(std::move(fixation.spectrum))));
  }
  for (const ExplainedCandidate& candidate : explanation.candidates) {
    candidates.append(py::make_tuple(to_match_tuple(candidate.match), candidate.explained,
                                     to_evidence_dict(candidate.evidence), candidate.accepted, candidate.near_miss,
                                     candidate.wider, candidate.reason, candidate.admitting, candidate.lifting,
                                     candidate.needs_exhaustive_search));
  }
  return py::make_tuple(matches, fixations, candidates, to_step_list(explanation.statistics),
                        explanation.position_summary);
}

py::array get_lesson_image(const Recognizer& self, const MatchPose& pose) {
  const TaughtPicture lesson_image = call_without_gil([&, match = to_match(pose)] { return self.reconstruct(match); });
  return copy_to_array(lesson_image.view);
}

std::vector<Box> find_unexplained_boxes(const Recognizer& self, const py::array& image,
                                        const std::vector<MatchPose>& poses, std::optional<Box> roi,
                                        std::optional<double> min_size) {
  const ImageView view = to_image_view(image, "image");
  std::vector<Match> matches(poses.size());
  std::transform(poses.begin(), poses.end(), matches.begin(), to_match);
  return call_without_gil([&] { return self.unexplained(view, matches, {roi, min_size}); });
}

}  // namespace

void bind_inspection(py::module_& module) {
  module.def("compute_box", [](const MatchPose& pose) { return to_match(pose).box(); });
  module.def("explain", explain_search);
  module.def("reconstruct", get_lesson_image);
  module.def("unexplained", find_unexplained_boxes);
}

}  // namespace foveate::bindings
