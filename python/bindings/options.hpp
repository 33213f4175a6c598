// Bindings of Plane, Limits and FindOptions. python/foveate/_options.py validates the argument types first.
#pragma once

#include <pybind11/pybind11.h>

namespace foveate::bindings {

void bind_options(pybind11::module_& module);

}  // namespace foveate::bindings
