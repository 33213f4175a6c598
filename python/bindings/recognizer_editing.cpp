#include "recognizer_editing.hpp"

#include <pybind11/native_enum.h>

#include "foveate/recognizer.hpp"
#include "geometry_casters.hpp"

namespace py = pybind11;

namespace foveate::bindings {

void bind_recognizer_editing(py::module_& module) {
  py::native_enum<ChannelOrder>(module, "ChannelOrder", "enum.Enum")
      .value("rgb", ChannelOrder::Rgb)
      .value("bgr", ChannelOrder::Bgr)
      .finalize();

  py::class_<LessonSettings>(module, "LessonSettings")
      .def_readwrite("origin", &LessonSettings::origin)
      .def_readwrite("reference_angle", &LessonSettings::reference_angle)
      .def_readwrite("symmetry", &LessonSettings::symmetry)
      .def_readwrite("orientation_roi", &LessonSettings::orientation_roi)
      .def_readwrite("height", &LessonSettings::height);

  const py::call_guard<py::gil_scoped_release> release_gil;
  py::reinterpret_borrow<py::class_<Recognizer>>(module.attr("Recognizer"))
      .def("forget_label", py::overload_cast<const std::string&>(&Recognizer::forget), release_gil)
      .def("forget_view", py::overload_cast<const std::string&, int>(&Recognizer::forget), release_gil)
      .def("label_limits", &Recognizer::label_limits, release_gil)
      .def("update_label", &Recognizer::update_label, release_gil)
      .def("rename_label", &Recognizer::rename_label, release_gil)
      .def("lesson_settings", &Recognizer::lesson_settings, release_gil)
      .def("update_lesson", &Recognizer::update_lesson, release_gil)
      .def("channel_order", &Recognizer::channel_order, release_gil)
      .def("set_channel_order", &Recognizer::set_channel_order, release_gil);
}

}  // namespace foveate::bindings
