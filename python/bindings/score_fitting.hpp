#pragma once

#include <pybind11/pybind11.h>

namespace foveate::bindings {

/// Binds the score function, for the script that fits its weights.
void bind_score_fitting(pybind11::module_& module);

}  // namespace foveate::bindings
