#pragma once

#include <pybind11/pybind11.h>

namespace foveate::bindings {

/// Adds the methods that edit lessons to the class that bind_recognizer has created.
void bind_recognizer_editing(pybind11::module_& module);

}  // namespace foveate::bindings
