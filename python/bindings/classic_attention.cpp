#include <utility>

#include "array_conversion.hpp"
#include "classic.hpp"
#include "foveate/attention.hpp"

namespace py = pybind11;

namespace foveate::bindings {
namespace {

void bind_filter_bank(py::module_& module) {
  py::class_<FilterBank>(module, "FilterBank")
      .def(py::init<int>())
      .def("sigmas", [](const FilterBank& bank) { return to_double_array(bank.sigmas()); })
      .def("bands",
           [](const FilterBank& bank, const py::array& image) {
             const ImageView view = to_image_view(image, "image");
             py::list bands;
             for (Image& band : call_without_gil([&] { return bank.bands(view); }))
               bands.append(to_array(std::move(band)));
             return bands;
           })
      .def("summed", [](const FilterBank& bank, const py::array& image) {
        const ImageView view = to_image_view(image, "image");
        return to_array(call_without_gil([&] { return bank.summed(view); }));
      });
}

void bind_neural_field(py::module_& module) {
  py::class_<NeuralField>(module, "NeuralField")
      .def(
          py::init([](double threshold, double excitation, double excitation_width, double inhibition, double steepness,
                      double fatigue, double fatigue_time, double recovery_time, double noise, std::uint64_t seed) {
            return NeuralField({threshold, excitation, excitation_width, inhibition, steepness, fatigue, fatigue_time,
                                recovery_time, noise, seed});
          }))
      .def("run",
           [](const NeuralField& field, const std::vector<double>& input, int duration) {
             py::list history;
             for (const auto& activity : call_without_gil([&] { return field.run(input, duration); })) {
               history.append(to_double_array(activity));
             }
             return history;
           })
      .def("visits", [](const NeuralField& field, const std::vector<double>& input) {
        py::list visits;
        for (const Visit& visit : call_without_gil([&] { return field.visits(input); })) {
          visits.append(py::make_tuple(visit.node, visit.time, to_double_array(visit.activity)));
        }
        return visits;
      });
}

/// `Size` is a radius, or a vector with a neural field's activity for each size.
template <class Size>
py::array_t<float> rescale_array(const py::array& image, const Size& size, const OptionalPoint& center, int side) {
  const ImageView view = to_image_view(image, "image");
  return to_array(call_without_gil([&] { return rescale(view, size, center, side); }));
}

py::tuple to_attention_tuple(Attention attention) {
  py::list path;
  for (const Gaze& gaze : attention.path) path.append(py::make_tuple(gaze.center.x, gaze.center.y, gaze.size));
  return py::make_tuple(path, to_array(std::move(attention.routed)));
}

}  // namespace

void bind_classic_attention(py::module_& module) {
  bind_filter_bank(module);
  bind_neural_field(module);
  module.def("scale_evidence", [](const py::array& image, const OptionalPoint& center, const FilterBank& bank) {
    const ImageView view = to_image_view(image, "image");
    const ScaleEvidence result = call_without_gil([&] { return scale_evidence(view, center, bank); });
    return py::make_tuple(to_double_array(result.sizes), to_double_array(result.evidence));
  });
  module.def("prominent_scales", [](const py::array& image, const OptionalPoint& center, const FilterBank& bank,
                                    const NeuralField& field, double precedence) {
    const ImageView view = to_image_view(image, "image");
    py::list scales;
    for (const ProminentScale& scale :
         call_without_gil([&] { return prominent_scales(view, center, {bank, field, precedence}); })) {
      scales.append(py::make_tuple(scale.size, scale.strength, to_double_array(scale.activity)));
    }
    return scales;
  });
  module.def("rescale_to_size", &rescale_array<double>);
  module.def("rescale_by_activity", &rescale_array<std::vector<double>>);
  module.def("attend", [](const py::array& image, const OptionalPoint& start) {
    const ImageView view = to_image_view(image, "image");
    return to_attention_tuple(call_without_gil([&] { return attend(view, start); }));
  });
  module.def("attend_objects", [](const py::array& image) {
    const ImageView view = to_image_view(image, "image");
    py::list objects;
    for (Attention& attention : call_without_gil([&] { return attend_objects(view); }))
      objects.append(to_attention_tuple(std::move(attention)));
    return objects;
  });
}

}  // namespace foveate::bindings
