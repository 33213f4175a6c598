#include "recognizer_io.hpp"

#include <pybind11/stl/filesystem.h>

#include <exception>
#include <memory>

#include "foveate/recognizer.hpp"
#include "gil.hpp"
#include "util/atomic_file_writer.hpp"

namespace py = pybind11;

namespace foveate::bindings {
namespace {

std::unique_ptr<Recognizer> load_recognizer(const std::filesystem::path& path, int thread_count) {
  return std::make_unique<Recognizer>(Recognizer::load(path, {thread_count, make_heartbeat()}));
}

std::unique_ptr<Recognizer> deserialize_recognizer(std::string_view bytes, int thread_count) {
  return std::make_unique<Recognizer>(Recognizer::from_bytes(bytes, {thread_count, make_heartbeat()}));
}

py::bytes serialize_recognizer(const Recognizer& self) {
  return call_without_gil([&] { return self.to_bytes(); });
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  AtomicFileWriter writer(path);
  writer.write(content.data(), content.size());
  writer.commit();
}

/// Raises a filesystem_error as OSError, whose constructor selects a subclass, such as FileNotFoundError, by errno.
// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 requires this signature.
void translate_file_error(std::exception_ptr exception) {
  try {
    if (exception) std::rethrow_exception(exception);
  } catch (const std::filesystem::filesystem_error& error) {
    const std::error_condition condition = error.code().default_error_condition();
    // Casting the path would import pathlib, which can fail for the same cause as the file operation.
    const auto filename = py::reinterpret_steal<py::str>(PyUnicode_DecodeFSDefault(error.path1().u8string().c_str()));
    const py::tuple arguments = py::make_tuple(condition.value(), condition.message(), filename);
    py::set_error(PyExc_OSError, arguments);
  }
}

}  // namespace

void bind_recognizer_io(py::module_& module) {
  const py::call_guard<py::gil_scoped_release> release_gil;
  py::register_local_exception_translator(translate_file_error);
  module.def("write_file", write_file, release_gil);
  py::reinterpret_borrow<py::class_<Recognizer>>(module.attr("Recognizer"))
      .def("save", &Recognizer::save, release_gil)
      .def_static("load", load_recognizer, release_gil)
      .def("to_bytes", serialize_recognizer)
      .def_static("from_bytes", deserialize_recognizer, release_gil)
      .def("requested_threads", &Recognizer::requested_threads);
}

}  // namespace foveate::bindings
