// Bindings of Lens and Plane. python/foveate/lens.py and plane.py validate the argument types first.
#pragma once

#include <pybind11/pybind11.h>

namespace foveate::bindings {

void bind_calibration(pybind11::module_& module);

}  // namespace foveate::bindings
