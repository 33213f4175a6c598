// Releasing the GIL for a call into the core, and reacquiring it in a heartbeat.
#pragma once

#include <pybind11/pybind11.h>

namespace foveate::bindings {

/// Returns `function()`, evaluated with the GIL released. `function` must not access any Python object.
template <class Function>
auto call_without_gil(const Function& function) {
  const pybind11::gil_scoped_release release_gil;
  return function();
}

/// Returns a heartbeat that runs Python's signal handlers, so that Ctrl-C cancels a long call, and then calls
/// `callback` unless it is None. Only the main thread handles signals, so a worker needs a `callback` that raises.
inline auto make_heartbeat(pybind11::handle callback = Py_None) {
  return [callback] {
    const pybind11::gil_scoped_acquire acquire_gil;
    if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
    if (!callback.is_none()) callback();
  };
}

}  // namespace foveate::bindings
