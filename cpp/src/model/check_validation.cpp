#include "model/check_validation.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/projective_transform.hpp"
#include "image/pixel_conversion.hpp"
#include "image/valid_mask.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

constexpr double kMinGaugeLength = 2;  // in pixels
constexpr double kMaxGaugeBandWidth = 1000;

void check_value_limits(const ValueLimits& limits) {
  const double low = limits.low.value_or(limits.high.value_or(0)), high = limits.high.value_or(low);
  require(std::isfinite(low + high) && low <= high, "limits is (", low, ", ", high,
          "); pass finite numbers (low, high) in ascending order, and leave an open end unset");
}

void check_gauge_point(Point point, const char* name) {
  require(std::abs(point.x) <= kMaxImageSide && std::abs(point.y) <= kMaxImageSide, name, " is (", point.x, ", ",
          point.y, "); pass a position in pixels of the lesson image");
}

void check_gauge_segment(Point start, Point end) {
  check_gauge_point(start, "start");
  check_gauge_point(end, "end");
  require(length(end - start) >= kMinGaugeLength, "start and end are ", length(end - start),
          " pixels apart; pass a segment of at least ", kMinGaugeLength, " pixels");
}

/// `name` is that of `band_width`.
void check_edge_options(double band_width, const char* name, double min_contrast) {
  require(band_width >= 1 && band_width <= kMaxGaugeBandWidth, name, " is ", band_width, "; pass 1 to ",
          kMaxGaugeBandWidth, " pixels");
  require(min_contrast > 0 && min_contrast <= 1, "min_contrast is ", min_contrast,
          "; pass a fraction of the contrast, above 0 and at most 1");
}

struct CheckValidator {
  void operator()(const CaliperGauge& gauge) const {
    check_gauge_segment(gauge.start, gauge.end);
    check_edge_options(gauge.width, "width", gauge.min_contrast);
    check_value_limits(gauge.limits);
  }
  void operator()(const CircleGauge& gauge) const {
    check_gauge_point(gauge.center, "center");
    require(gauge.diameter >= kMinGaugeLength && gauge.diameter <= kMaxImageSide, "diameter is ", gauge.diameter,
            "; pass ", kMinGaugeLength, " to ", kMaxImageSide, " pixels");
    require(gauge.arc.high > gauge.arc.low && gauge.arc.high - gauge.arc.low <= 360, "arc is (", gauge.arc.low, ", ",
            gauge.arc.high, "); pass two ascending angles that are at most 360 degrees apart");
    check_edge_options(gauge.search_range.value_or(1), "search_range", gauge.min_contrast);
    check_value_limits(gauge.limits);
  }
  void operator()(const LineGauge& gauge) const {
    check_gauge_segment(gauge.start, gauge.end);
    check_edge_options(gauge.search_range.value_or(1), "search_range", gauge.min_contrast);
    check_value_limits(gauge.limits);
  }
  void operator()(const AngleGauge& gauge) const {
    (*this)(gauge.first);
    (*this)(gauge.second);
    check_value_limits(gauge.limits);
  }
  void operator()(const DistanceGauge& gauge) const {
    std::visit(*this, gauge.first);
    std::visit(*this, gauge.second);
    check_value_limits(gauge.limits);
  }
  void operator()(const DefectCheck& check) const {
    check_compare_options({check.threshold, check.tolerance});
    require(check.max_area >= 0 && std::isfinite(check.max_area), "max_area is ", check.max_area,
            "; pass a finite area of at least 0");
    require(check.min_coverage >= 0 && check.min_coverage <= 1, "min_coverage is ", check.min_coverage,
            "; pass a fraction from 0 to 1");
  }
};

void check_variation_model(const VariationModel& variation) {
  const auto [x, y, width, height] = variation.window;
  require(std::min({x, y, width, height}) >= 0 && std::max({x, y, width, height}) <= kMaxImageSide &&
              variation.low.size() == static_cast<std::size_t>(width) * height &&
              variation.high.size() == variation.low.size(),
          "a variation model of ", width, " x ", height, " pixels at (", x, ", ", y, ") has ", variation.low.size(),
          " and ", variation.high.size(), " values");
}

Box compute_mask_bounds(const Region& region) {
  Bounds bounds;
  const auto is_set = [](std::uint8_t value) { return value != 0; };
  for (int y = 0; y < region.box.height; ++y) {
    const std::uint8_t* begin = &region.mask[static_cast<std::size_t>(y) * region.box.width];
    const std::uint8_t* end = begin + region.box.width;
    const std::uint8_t* first = std::find_if(begin, end, is_set);
    if (first == end) continue;
    const std::uint8_t* last =
        std::find_if(std::reverse_iterator(end), std::reverse_iterator(first), is_set).base() - 1;
    for (const std::uint8_t* pixel : {first, last}) bounds.include_point({static_cast<double>(pixel - begin), 1.0 * y});
  }
  require(bounds.low.x <= bounds.high.x,
          "region is zero everywhere; set it to a nonzero value on the pixels to inspect");
  return to_clipped_box(bounds, region.box);
}

}  // namespace

Region Region::from_mask(const ImageView& mask) {
  check_image(mask, "region");
  return {get_image_box(mask), binarize_mask(mask).bytes};
}

void validate_check(const Check& check) { std::visit(CheckValidator{}, check); }

void check_compare_options(const CompareOptions& options) {
  require(options.threshold > 0 && options.threshold <= 1, "threshold is ", options.threshold,
          "; pass a fraction of the contrast, above 0 and at most 1");
  const double tolerance = options.tolerance.value_or(0);
  require(tolerance >= 0 && tolerance <= kMaxGaugeBandWidth, "tolerance is ", tolerance, "; pass a distance of 0 to ",
          kMaxGaugeBandWidth, " pixels");
  require(options.min_area >= 0, "min_area is ", options.min_area, "; pass an area of at least 0 pixels");
}

void check_inspection_settings(const LabelSettings& settings) {
  require((!settings.checks || !settings.checks->empty()) && (!settings.variations || !settings.variations->empty()),
          "a list of checks or of variation models is empty");
  for (std::size_t i = 0; settings.checks && i < settings.checks->size(); ++i)
    validate_check((*settings.checks)[i].check);
  if (settings.variations)
    std::for_each(settings.variations->begin(), settings.variations->end(), check_variation_model);
}

Box compute_validated_region_bounds(const Region& region, const LessonSource& lesson) {
  const Box& box = region.box;
  require(
      region.mask.empty() || (box.x == 0 && box.y == 0 && box.width == lesson.width && box.height == lesson.height &&
                              region.mask.size() == static_cast<std::size_t>(box.width) * box.height),
      "region is a mask of ", box.width, " x ", box.height, " pixels, but the lesson image has ", lesson.width, " x ",
      lesson.height, "; they must be the same size");
  const Box bounds = region.mask.empty() ? box : compute_mask_bounds(region);
  const Box& roi = lesson.roi;
  require(contains_box(roi, bounds), "region (", bounds.x, ", ", bounds.y, ", ", bounds.width, ", ", bounds.height,
          ") is empty or extends outside the taught region (", roi.x, ", ", roi.y, ", ", roi.width, ", ", roi.height,
          ") of '", lesson.label, "'; pass (x, y, width, height) or a mask within it");
  return bounds;
}

}  // namespace foveate
