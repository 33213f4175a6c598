#include "picking.hpp"

#include <pybind11/native_enum.h>

#include "array_conversion.hpp"
#include "foveate/match_order.hpp"
#include "foveate/recognizer.hpp"
#include "gil.hpp"
#include "match_conversion.hpp"

namespace py = pybind11;

namespace foveate::bindings {
namespace {

/// The fields of a match by which it is sorted: score, x, y, occlusion and corners.
using MatchSortKeys = std::tuple<double, double, double, double, std::array<Point, 4>>;

std::vector<std::size_t> compute_order_from_keys(const std::vector<MatchSortKeys>& keys, MatchOrder order) {
  std::vector<Match> matches(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i)
    std::tie(matches[i].score, matches[i].x, matches[i].y, matches[i].occlusion, matches[i].corners) = keys[i];
  return compute_match_order(matches, order);
}

py::array get_lesson_contour(const Recognizer& self, const std::string& label, int view) {
  return to_point_array(call_without_gil([&] { return self.contour(label, view); }));
}

double measure_match_clearance(const Recognizer& self, const py::array& image, const MatchPose& pose,
                               const std::vector<Polygon>& polygons, std::optional<double> threshold,
                               const std::optional<py::array>& background) {
  const ImageView view = to_image_view(image, "image");
  ClearanceOptions options;
  options.threshold = threshold.value_or(options.threshold);
  if (background) options.background = to_image_view(*background, "background");
  return call_without_gil([&] { return self.measure_clearance(view, to_match(pose), polygons, options); });
}

}  // namespace

void bind_picking(py::module_& module) {
  py::native_enum<MatchOrder>(module, "MatchOrder", "enum.Enum")
      .value("score", MatchOrder::Score)
      .value("x", MatchOrder::X)
      .value("y", MatchOrder::Y)
      .value("rows", MatchOrder::Rows)
      .value("columns", MatchOrder::Columns)
      .value("occlusion", MatchOrder::Occlusion)
      .finalize();
  module.def("compute_match_order", compute_order_from_keys);
  module.def("get_contour", get_lesson_contour);
  module.def("measure_clearance", measure_match_clearance);
}

}  // namespace foveate::bindings
