#include "recognizer.hpp"

#include <pybind11/numpy.h>

#include <exception>

#include "array_conversion.hpp"
#include "foveate/recognizer.hpp"
#include "gil.hpp"
#include "match_conversion.hpp"

namespace py = pybind11;

namespace foveate::bindings {
namespace {

py::tuple teach_image(Recognizer& self, const std::string& label, const py::array& image, const TeachOptions& options) {
  const ImageView view = to_image_view(image, "image");
  const TeachReport report = call_without_gil([&] { return self.teach(label, view, options); });
  return py::make_tuple(report.view, report.indistinguishable_from);
}

py::tuple teach_polygons(Recognizer& self, const std::string& label, std::vector<Polygon> polygons,
                         double pixels_per_unit, std::optional<Point> origin, const TeachOptions& options) {
  const Drawing drawing{std::move(polygons), pixels_per_unit, origin};
  const TeachReport report = call_without_gil([&] { return self.teach(label, drawing, options); });
  return py::make_tuple(report.view, report.indistinguishable_from);
}

py::list find_matches(const Recognizer& self, const py::array& image, FindOptions options,
                      std::optional<int> thread_count, py::handle heartbeat) {
  const ImageView view = to_image_view(image, "image");
  options.heartbeat = make_heartbeat(heartbeat);
  options.threads = thread_count;
  py::list matches;
  for (const Match& match : call_without_gil([&] { return self.find(view, options); }))
    matches.append(to_match_tuple(match));
  return matches;
}

py::object find_best_match(const Recognizer& self, const py::array& image, FindOptions options) {
  const ImageView view = to_image_view(image, "image");
  options.heartbeat = make_heartbeat();
  const std::optional<Match> match = call_without_gil([&] { return self.recognize(view, options); });
  if (!match) return py::none();
  return to_match_tuple(*match);
}

py::list list_lessons(const Recognizer& self) {
  py::list lessons;
  for (const LessonInfo& lesson : call_without_gil([&] { return self.lessons(); })) {
    lessons.append(py::make_tuple(lesson.label, lesson.view, lesson.width, lesson.height, lesson.origin,
                                  to_point_array(lesson.corners), lesson.symmetry, lesson.limits,
                                  lesson.reference_angle, lesson.orientation_roi, lesson.object_height,
                                  lesson.view_name));
  }
  return lessons;
}

py::array get_edge_points(const Recognizer& self, const std::string& label, int view) {
  return to_point_array(call_without_gil([&] { return self.edge_points(label, view); }));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 requires this signature.
void translate_timeout(std::exception_ptr exception) {
  try {
    if (exception) std::rethrow_exception(exception);
  } catch (const TimeoutError& error) {
    py::set_error(PyExc_TimeoutError, error.what());
  }
}

}  // namespace

void bind_recognizer(py::module_& module) {
  // Every method releases the GIL. Otherwise it could deadlock with a thread that holds the recognizer's mutex and
  // waits for the GIL in a heartbeat.
  const py::call_guard<py::gil_scoped_release> release_gil;

  py::register_local_exception_translator(translate_timeout);
  py::class_<Recognizer>(module, "Recognizer")
      .def(py::init<int>())
      .def(
          "copy", [](const Recognizer& self) { return std::make_unique<Recognizer>(self); }, release_gil)
      .def("teach", teach_image)
      .def("teach_outline", teach_polygons)
      .def("plane", &Recognizer::plane, release_gil)
      .def("set_plane", &Recognizer::set_plane, release_gil)
      .def("labels", &Recognizer::labels, release_gil)
      .def("lessons", list_lessons)
      .def("edge_points", get_edge_points)
      .def("threads", &Recognizer::threads, release_gil)
      .def("find", find_matches)
      .def("recognize", find_best_match);
}

}  // namespace foveate::bindings
