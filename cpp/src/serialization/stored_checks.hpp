// The encoding of checks and variation models. Saved files depend on the order and the types in these lists.
#pragma once

#include <variant>

#include "model/inspection_settings.hpp"
#include "serialization/stored_types.hpp"

namespace foveate {

FOVEATE_FIELDS(ValueLimits, low, high);
FOVEATE_FIELDS(Region, box, mask);
FOVEATE_FIELDS(CaliperGauge, start, end, limits, width, min_contrast);
FOVEATE_FIELDS(CircleGauge, center, diameter, limits, search_range, min_contrast, arc);
FOVEATE_FIELDS(LineGauge, start, end, limits, search_range, min_contrast);
FOVEATE_FIELDS(AngleGauge, first, second, limits);
FOVEATE_FIELDS(DistanceGauge, first, second, limits);
FOVEATE_FIELDS(DefectCheck, region, max_area, threshold, tolerance, min_coverage);
FOVEATE_FIELDS(LessonCheck, name, lesson_checksum, check);
FOVEATE_FIELDS(VariationModel, lesson_checksum, sample_count, window, low, high, color_error);

/// A variant is the index of its alternative in one byte, followed by that alternative.
template <class... Alternatives>
struct FieldList<std::variant<Alternatives...>> {
  template <class Self, class Visitor>
  static void visit_fields(Self& self, const Visitor& visitor) {
    auto index = static_cast<std::uint8_t>(self.index());
    visitor(index);
    if constexpr (!std::is_const_v<Self>) {
      require(index < sizeof...(Alternatives), "a check has the unknown type ", int{index});
      self = std::array<Self, sizeof...(Alternatives)>{Alternatives{}...}[index];
    }
    std::visit([&visitor](auto& alternative) { visitor(alternative); }, self);
  }
};

}  // namespace foveate
