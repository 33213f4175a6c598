// Bindings of locate_template and locate_instances. python/foveate/locate.py validates the argument types first.
#pragma once

#include <pybind11/pybind11.h>

namespace foveate::bindings {

void bind_locate(pybind11::module_& module);

}  // namespace foveate::bindings
