#include "classic.hpp"

#include <pybind11/stl/filesystem.h>

#include <string>
#include <utility>

#include "array_conversion.hpp"
#include "foveate/classic.hpp"
#include "foveate/log_polar.hpp"
#include "foveate/memory.hpp"

namespace py = pybind11;

namespace foveate::bindings {
namespace {

Vote parse_vote(const std::string& name) {
  if (name == "plane") return Vote::Plane;
  if (name == "neighbours") return Vote::Neighbours;
  throw py::value_error("vote is '" + name + "'; pass 'plane' or 'neighbours'");
}

Center to_center(const OptionalPoint& point, bool is_auto_center) {
  if (point) return *point;
  return is_auto_center ? Center(AutoCenter{}) : Center(FrameMiddle{});
}

Matrix to_matrix(const DoubleArray& rows) {
  return {static_cast<int>(rows.shape(0)), static_cast<int>(rows.shape(1)), to_vector(rows)};
}

void bind_log_polar_map(py::module_& module) {
  module.attr("PUBLISHED_RADIUS") = kPublishedRadius;
  py::class_<LogPolarMap>(module, "LogPolarMap")
      .def(py::init([](int rings, int angles, double growth, double radius) {
        return LogPolarMap({rings, angles, growth, radius});
      }))
      .def("radii", [](const LogPolarMap& map) { return to_double_array(map.radii()); })
      .def("forward",
           [](const LogPolarMap& map, const py::array& image, const OptionalPoint& center) {
             const ImageView view = to_image_view(image, "image");
             return to_array(call_without_gil([&] { return map.forward(view, center); }));
           })
      .def("inverse",
           [](const LogPolarMap& map, const py::array& samples, int width, int height, const OptionalPoint& center) {
             const ImageView view = to_image_view(samples, "samples");
             return to_array(call_without_gil([&] { return map.inverse(view, width, height, center); }));
           })
      .def("laplacian",
           [](const LogPolarMap& map, const py::array& samples) {
             return to_array(map.laplacian(to_image_view(samples, "samples")));
           })
      .def("spectra",
           [](const LogPolarMap& map, const py::array& samples) {
             Spectra spectra = map.spectra(to_image_view(samples, "samples"));
             return py::make_tuple(to_array(std::move(spectra.magnitude1)), to_array(std::move(spectra.phase1)),
                                   to_array(std::move(spectra.magnitude2)), to_array(std::move(spectra.phase2)));
           })
      .def("pose", [](const LogPolarMap& map, const py::array& seen, const py::array& taught, const std::string& vote) {
        const TurnAndZoom pose =
            map.pose(to_image_view(seen, "seen"), to_image_view(taught, "taught"), parse_vote(vote));
        return std::pair(pose.angle, pose.scale);
      });
}

/// Calls the AssociativeMemory member `Method` on `stimulus`, with the GIL released.
template <auto Method>
DoubleArray apply_to_stimulus(const AssociativeMemory& memory, const DoubleArray& stimulus) {
  const std::vector<double> values = to_vector(stimulus);
  return to_double_array(call_without_gil([&] { return (memory.*Method)(values); }));
}

void bind_associative_memory(py::module_& module) {
  py::class_<AssociativeMemory>(module, "AssociativeMemory")
      .def(py::init([](const DoubleArray& stimuli, const DoubleArray& responses, double ridge) {
        const std::pair matrices(to_matrix(stimuli), to_matrix(responses));
        return call_without_gil([&] { return AssociativeMemory(matrices.first, matrices.second, ridge); });
      }))
      .def("recall", &apply_to_stimulus<&AssociativeMemory::recall>)
      .def("weights", &apply_to_stimulus<&AssociativeMemory::weights>)
      .def("compute_residual", [](const AssociativeMemory& memory,
                                  const DoubleArray& stimulus) { return memory.compute_residual(to_vector(stimulus)); })
      .def("settle", &apply_to_stimulus<&AssociativeMemory::settle>)
      .def("settled_weights", &apply_to_stimulus<&AssociativeMemory::settled_weights>)
      .def("damaged",
           [](const AssociativeMemory& memory, double fraction, std::uint64_t seed) {
             return call_without_gil([&] { return memory.damaged(fraction, seed); });
           })
      .def("matrix",
           [](const AssociativeMemory& memory) {
             const Matrix matrix = call_without_gil([&] { return memory.matrix(); });
             return DoubleArray({matrix.rows, matrix.columns}, matrix.values.data());
           })
      .def("noise_gain", &AssociativeMemory::noise_gain)
      .def("noise_bound", &AssociativeMemory::noise_bound);
}

py::tuple to_recall_tuple(Recall& recall) {
  RecalledLesson& lesson = recall.lesson;
  const py::tuple map = py::make_tuple(lesson.map.rings, lesson.map.angles, lesson.map.growth, lesson.map.radius);
  return py::make_tuple(py::make_tuple(recall.label, recall.view, to_double_array(recall.weights), recall.angle,
                                       recall.scale, recall.center, recall.snr_db, recall.residual, recall.size),
                        lesson.index,
                        py::make_tuple(lesson.center, lesson.size, map, to_array(std::move(lesson.samples))));
}

// `teach` holds the GIL and the other methods run on a copy, so Python threads may call them concurrently.
void bind_classic_recognizer(py::module_& module) {
  py::class_<ClassicRecognizer>(module, "ClassicRecognizer")
      .def(py::init([](const std::optional<LogPolarMap>& map, double ridge, const std::string& vote,
                       int picture_phase) { return ClassicRecognizer({map, ridge, parse_vote(vote), picture_phase}); }))
      .def("teach",
           [](ClassicRecognizer& recognizer, const std::string& label, const py::array& image,
              const OptionalPoint& center, bool is_auto_center) {
             recognizer.teach(label, to_image_view(image, "image"), to_center(center, is_auto_center));
           })
      .def("lessons", &ClassicRecognizer::lessons)
      .def("recall",
           [](const ClassicRecognizer& recognizer, const py::array& image, const OptionalPoint& center,
              bool is_auto_center, bool settle) {
             const ImageView view = to_image_view(image, "image");
             Recall recall = call_without_gil([&, snapshot = recognizer] {
               return snapshot.recall(view, to_center(center, is_auto_center), settle, false);
             });
             return to_recall_tuple(recall);
           })
      .def("recall_objects",
           [](const ClassicRecognizer& recognizer, const py::array& image, bool settle) {
             const ImageView view = to_image_view(image, "image");
             py::list recalls;
             for (Recall& recall :
                  call_without_gil([&, snapshot = recognizer] { return snapshot.recall_objects(view, settle); }))
               recalls.append(to_recall_tuple(recall));
             return recalls;
           })
      .def("copy_lesson_image", [](const ClassicRecognizer& recognizer,
                                   int index) { return copy_to_array(recognizer.get_lesson_image(index)); })
      .def("save",
           [](const ClassicRecognizer& recognizer, const std::filesystem::path& path) {
             call_without_gil([&, snapshot = recognizer] { snapshot.save(path); });
           })
      .def("to_bytes",
           [](const ClassicRecognizer& recognizer) {
             return py::bytes(call_without_gil([snapshot = recognizer] { return snapshot.to_bytes(); }));
           })
      .def_static("load", &ClassicRecognizer::load, py::call_guard<py::gil_scoped_release>())
      .def_static("from_bytes", &ClassicRecognizer::from_bytes, py::call_guard<py::gil_scoped_release>())
      .def("damaged", &ClassicRecognizer::damaged);
}

}  // namespace

void bind_classic_systems(py::module_& core) {
  py::module_ module = core.def_submodule("classic");
  bind_log_polar_map(module);
  bind_associative_memory(module);
  bind_classic_recognizer(module);
  bind_classic_attention(module);
}

}  // namespace foveate::bindings
