#pragma once

#include <pybind11/pybind11.h>

namespace foveate::bindings {

/// Binds the class Recognizer, with its methods for teaching and searching.
void bind_recognizer(pybind11::module_& module);

}  // namespace foveate::bindings
