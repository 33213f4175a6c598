#pragma once

#include <pybind11/pybind11.h>

namespace foveate::bindings {

/// Binds explain, reconstruct, compare and unexplained, as functions whose first argument is a Recognizer.
void bind_inspection(pybind11::module_& module);

}  // namespace foveate::bindings
