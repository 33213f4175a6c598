#pragma once

#include <pybind11/pybind11.h>

namespace foveate::bindings {

/// Adds the serialization methods to the class Recognizer. Call it after bind_recognizer.
void bind_recognizer_io(pybind11::module_& module);

}  // namespace foveate::bindings
