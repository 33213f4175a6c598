#pragma once

#include <pybind11/pybind11.h>

namespace foveate::bindings {

/// Binds the contour, the clearance and the order of matches.
void bind_picking(pybind11::module_& module);

}  // namespace foveate::bindings
