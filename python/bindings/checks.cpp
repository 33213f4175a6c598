#include "checks.hpp"

#include "check_casters.hpp"
#include "foveate/recognizer.hpp"
#include "gil.hpp"
#include "match_conversion.hpp"

namespace py = pybind11;

namespace foveate::bindings {
namespace {

/// A Check in Python: the index of its alternative, which the members alone do not determine, and the members.
using IndexedCheck = std::pair<std::size_t, py::object>;

template <std::size_t kIndex = 0>
Check to_check(const IndexedCheck& check) {
  if constexpr (kIndex + 1 < std::variant_size_v<Check>) {
    if (check.first != kIndex) return to_check<kIndex + 1>(check);
  }
  return check.second.cast<std::variant_alternative_t<kIndex, Check>>();
}

py::tuple to_check_result_tuple(const CheckResult& result) {
  py::list polylines;
  for (const Polygon& polyline : result.polylines) polylines.append(to_point_array(polyline));
  return py::make_tuple(result.name, result.value, result.limits, result.passed, polylines);
}

/// Returns the defects, the coverage, and a function that returns the images of the Comparison.
py::tuple find_match_defects(const Recognizer& self, const py::array& image, const MatchPose& pose,
                             std::optional<double> threshold, std::optional<double> tolerance,
                             std::optional<Region> region, double min_area) {
  const ImageView view = to_image_view(image, "image");
  const CompareOptions options{threshold.value_or(CompareOptions::kDefaultThreshold), tolerance, std::move(region),
                               min_area};
  DefectReport report = call_without_gil([&] { return self.find_defects(view, to_match(pose), options); });
  py::list defects;
  for (const Defect& defect : report.defects)
    defects.append(py::make_tuple(defect.missing ? "missing" : "extra", defect.box, defect.centre, defect.area,
                                  defect.in_picture));
  const py::cpp_function render_images([render_comparison = std::move(report.render_comparison)] {
    Comparison comparison = call_without_gil(render_comparison);
    return py::make_tuple(to_array(std::move(comparison.aligned)), to_array(std::move(comparison.difference)),
                          to_array(std::move(comparison.missing)), to_array(std::move(comparison.extra)),
                          to_array(std::move(comparison.compared)));
  });
  return py::make_tuple(defects, report.coverage, render_images);
}

/// `get_next_image` returns an array, or None after the last.
int teach_label_variation(Recognizer& self, const std::string& label, const py::function& get_next_image,
                          FindOptions search, std::optional<Region> region) {
  search.heartbeat = make_heartbeat();
  const VariationOptions options{std::move(search), std::move(region)};
  py::object current_image;  // owns the pixels of the last view
  const ImageSource images = [&]() -> std::optional<ImageView> {
    const py::gil_scoped_acquire acquire_gil;
    current_image = get_next_image();
    if (current_image.is_none()) return std::nullopt;
    return to_image_view(current_image, "image");
  };
  return call_without_gil([&] { return self.teach_variation(label, images, options); });
}

void add_label_check(Recognizer& self, const std::string& label, const std::string& name, const IndexedCheck& check,
                     int view) {
  call_without_gil([&, converted = to_check(check)] { self.add_check(label, name, converted, view); });
}

py::list list_label_checks(const Recognizer& self, const std::string& label) {
  py::list checks;
  for (const CheckInfo& info : call_without_gil([&] { return self.list_checks(label); }))
    checks.append(py::make_tuple(info.name, info.view, info.check.index(), info.check));
  return checks;
}

py::tuple inspect_with_checks(const Recognizer& self, const py::array& image, const MatchPose& pose,
                              const std::optional<Plane>& plane) {
  const ImageView view = to_image_view(image, "image");
  const InspectionResult result = call_without_gil([&] { return self.inspect_match(view, to_match(pose), plane); });
  py::list checks;
  for (const CheckResult& check : result.checks) checks.append(to_check_result_tuple(check));
  return py::make_tuple(result.passed, checks);
}

py::tuple evaluate_single_check(const Recognizer& self, const py::array& image, const MatchPose& pose,
                                const IndexedCheck& check, const std::optional<Plane>& plane) {
  const ImageView view = to_image_view(image, "image");
  return to_check_result_tuple(call_without_gil(
      [&, converted = to_check(check)] { return self.evaluate_check(view, to_match(pose), converted, plane); }));
}

}  // namespace

void bind_checks(py::module_& module) {
  const py::call_guard<py::gil_scoped_release> release_gil;
  module.def("find_defects", find_match_defects);
  module.def("teach_variation", teach_label_variation);
  module.def("forget_variation", &Recognizer::forget_variation, release_gil);
  module.def("add_check", add_label_check);
  module.def("remove_check", &Recognizer::remove_check, release_gil);
  module.def("list_checks", list_label_checks);
  module.def("inspect_match", inspect_with_checks);
  module.def("evaluate_check", evaluate_single_check);
}

}  // namespace foveate::bindings
