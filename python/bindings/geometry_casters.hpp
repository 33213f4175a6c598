// Type casters that convert small structs, such as Point and Box, to and from Python tuples.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <tuple>
#include <utility>

#include "foveate/plane.hpp"

namespace foveate::bindings {

/// Converts between `Struct` and a tuple of its `members`.
template <class Struct, auto... members>
struct TupleCaster {
  PYBIND11_TYPE_CASTER(Struct, pybind11::detail::const_name("tuple"));

  bool load(pybind11::handle source, bool convert) {
    using Fields = std::tuple<std::decay_t<decltype(value.*members)>...>;
    pybind11::detail::make_caster<Fields> fields;
    if (!fields.load(source, convert)) return false;
    std::tie(value.*members...) = pybind11::detail::cast_op<Fields>(std::move(fields));
    return true;
  }

  static pybind11::handle cast(const Struct& source, pybind11::return_value_policy /*policy*/,
                               pybind11::handle /*parent*/) {
    return pybind11::make_tuple(source.*members...).release();
  }
};

}  // namespace foveate::bindings

namespace pybind11::detail {

template <>
struct type_caster<foveate::Point>
    : foveate::bindings::TupleCaster<foveate::Point, &foveate::Point::x, &foveate::Point::y> {};

template <>
struct type_caster<foveate::Range>
    : foveate::bindings::TupleCaster<foveate::Range, &foveate::Range::low, &foveate::Range::high> {};

template <>
struct type_caster<foveate::Box> : foveate::bindings::TupleCaster<foveate::Box, &foveate::Box::x, &foveate::Box::y,
                                                                  &foveate::Box::width, &foveate::Box::height> {};

template <>
struct type_caster<foveate::ImageSize>
    : foveate::bindings::TupleCaster<foveate::ImageSize, &foveate::ImageSize::width, &foveate::ImageSize::height> {};

template <>
struct type_caster<foveate::LensProjection>
    : foveate::bindings::TupleCaster<foveate::LensProjection, &foveate::LensProjection::homography,
                                     &foveate::LensProjection::lens> {};

}  // namespace pybind11::detail
