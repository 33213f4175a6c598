#pragma once

#include <pybind11/pybind11.h>

namespace foveate::bindings {

/// Binds compare, teach_variation and the checks.
void bind_checks(pybind11::module_& module);

}  // namespace foveate::bindings
