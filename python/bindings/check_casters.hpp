// Type casters for checks. Each check is a tuple of its members in the order of declaration.
#pragma once

#include <algorithm>

#include "array_conversion.hpp"
#include "foveate/checks.hpp"
#include "geometry_casters.hpp"

namespace pybind11::detail {

/// A box is a tuple, and a mask is an array.
template <>
struct type_caster<foveate::Region> {
  PYBIND11_TYPE_CASTER(foveate::Region, const_name("object"));

  bool load(handle source, bool /*convert*/) {
    value =
        isinstance<array>(source)
            ? foveate::Region::from_mask(foveate::bindings::to_image_view(reinterpret_borrow<array>(source), "region"))
            : foveate::Region{source.cast<foveate::Box>()};
    return true;
  }

  static handle cast(const foveate::Region& region, return_value_policy /*policy*/, handle /*parent*/) {
    const auto& [box, mask] = region;
    if (mask.empty()) return pybind11::cast(box).release();
    if (mask.size() != static_cast<std::size_t>(box.width) * box.height) throw value_error("region has a corrupt mask");
    return foveate::bindings::copy_to_array(foveate::ImageView::of(mask.data(), box.width, box.height)).release();
  }
};

#define FOVEATE_TUPLE_CASTER(Type, ...) \
  template <>                           \
  struct type_caster<foveate::Type> : foveate::bindings::TupleCaster<foveate::Type, __VA_ARGS__> {}

using foveate::AngleGauge, foveate::CaliperGauge, foveate::CircleGauge, foveate::DefectCheck, foveate::DistanceGauge,
    foveate::LineGauge, foveate::ValueLimits;

FOVEATE_TUPLE_CASTER(ValueLimits, &ValueLimits::low, &ValueLimits::high);
FOVEATE_TUPLE_CASTER(CaliperGauge, &CaliperGauge::start, &CaliperGauge::end, &CaliperGauge::limits,
                     &CaliperGauge::width, &CaliperGauge::min_contrast);
FOVEATE_TUPLE_CASTER(CircleGauge, &CircleGauge::center, &CircleGauge::diameter, &CircleGauge::limits,
                     &CircleGauge::search_range, &CircleGauge::min_contrast, &CircleGauge::arc);
FOVEATE_TUPLE_CASTER(LineGauge, &LineGauge::start, &LineGauge::end, &LineGauge::limits, &LineGauge::search_range,
                     &LineGauge::min_contrast);
FOVEATE_TUPLE_CASTER(AngleGauge, &AngleGauge::first, &AngleGauge::second, &AngleGauge::limits);
FOVEATE_TUPLE_CASTER(DistanceGauge, &DistanceGauge::first, &DistanceGauge::second, &DistanceGauge::limits);
FOVEATE_TUPLE_CASTER(DefectCheck, &DefectCheck::region, &DefectCheck::max_area, &DefectCheck::threshold,
                     &DefectCheck::tolerance, &DefectCheck::min_coverage);

#undef FOVEATE_TUPLE_CASTER

}  // namespace pybind11::detail
