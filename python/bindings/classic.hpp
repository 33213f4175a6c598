// Bindings of the two published systems and their stages, in the submodule `_core.classic`.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <optional>
#include <vector>

#include "geometry_casters.hpp"
#include "gil.hpp"

namespace foveate::bindings {

/// Creates the submodule of `core`, and binds everything in it.
void bind_classic_systems(pybind11::module_& core);

/// Adds the filter bank, the neural field and the routing functions to that submodule.
void bind_classic_attention(pybind11::module_& module);

using OptionalPoint = std::optional<Point>;
using DoubleArray = pybind11::array_t<double, pybind11::array::c_style | pybind11::array::forcecast>;

inline std::vector<double> to_vector(const DoubleArray& array) { return {array.data(), array.data() + array.size()}; }

inline DoubleArray to_double_array(const std::vector<double>& values) {
  return DoubleArray(static_cast<pybind11::ssize_t>(values.size()), values.data());
}

}  // namespace foveate::bindings
