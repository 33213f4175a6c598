#include "options.hpp"

#include <pybind11/native_enum.h>

#include "array_conversion.hpp"
#include "foveate/options.hpp"
#include "geometry_casters.hpp"

namespace py = pybind11;

namespace foveate::bindings {
namespace {

/// Binds the members that TeachOptions and FindOptions have in common.
template <class Options>
py::class_<Options> bind_masked_options(py::module_& module, const char* class_name) {
  const auto copy_mask = [](const Options& self) {
    return self.mask ? std::optional{copy_to_array(*self.mask)} : std::nullopt;
  };
  const auto replace_mask = [](Options options, const py::array& mask) {
    options.mask = to_image_view(mask, "mask");
    return options;
  };
  return py::class_<Options>(module, class_name)
      .def(py::init<>())
      .def_readwrite("limits", &Options::limits)
      .def_readwrite("roi", &Options::roi)
      .def_readwrite("plane", &Options::plane)
      .def("copy_mask", copy_mask)
      .def("replace_mask", replace_mask, py::keep_alive<0, 2>());
}

}  // namespace

void bind_options(py::module_& module) {
  py::native_enum<Polarity>(module, "Polarity", "enum.Enum")
      .value("same", Polarity::Same)
      .value("either", Polarity::Either)
      .value("ignore", Polarity::Ignore)
      .finalize();

  py::native_enum<Fit>(module, "Fit", "enum.Enum")
      .value("similarity", Fit::Similarity)
      .value("affine", Fit::Affine)
      .value("homography", Fit::Homography)
      .finalize();

  py::native_enum<SearchStrategy>(module, "SearchStrategy", "enum.Enum")
      .value("auto", SearchStrategy::Auto)
      .value("fast", SearchStrategy::Fast)
      .value("exhaustive", SearchStrategy::Exhaustive)
      .finalize();

  py::class_<Limits>(module, "Limits")
      .def(py::init<>())
      .def_readwrite("scale", &Limits::scale)
      .def_readwrite("angle", &Limits::angle)
      .def_readwrite("angle_period", &Limits::angle_period)
      .def_readwrite("min_score", &Limits::min_score)
      .def_readwrite("min_coverage", &Limits::min_coverage)
      .def_readwrite("max_clutter", &Limits::max_clutter)
      .def_readwrite("min_correlation", &Limits::min_correlation)
      .def_readwrite("polarity", &Limits::polarity)
      .def_readwrite("mirror", &Limits::mirror);

  bind_masked_options<TeachOptions>(module, "TeachOptions")
      .def_readwrite("origin", &TeachOptions::origin)
      .def_readwrite("reference_angle", &TeachOptions::reference_angle)
      .def_readwrite("symmetry", &TeachOptions::symmetry)
      .def_readwrite("orientation_roi", &TeachOptions::orientation_roi)
      .def_readwrite("height", &TeachOptions::height)
      .def_readwrite("view_name", &TeachOptions::view_name);

  bind_masked_options<FindOptions>(module, "FindOptions")
      .def_readwrite("labels", &FindOptions::labels)
      .def_readwrite("max_matches", &FindOptions::max_matches)
      .def_readwrite("timeout", &FindOptions::timeout)
      .def_readwrite("fit", &FindOptions::fit)
      .def_readwrite("search", &FindOptions::search);
}

}  // namespace foveate::bindings
