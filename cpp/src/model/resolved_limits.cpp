#include "model/resolved_limits.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "util/argument_checks.hpp"

namespace foveate {
namespace {

void check_limit_range(const std::optional<double>& value, const char* parameter_name, const Range& range) {
  require(!value || (*value >= range.low && *value <= range.high), parameter_name, " ", value.value_or(0),
          " is outside its range, ", range.low, " to ", range.high);
}

template <class T>
std::optional<T> to_comparable(const std::optional<T>& value) {
  return value;
}

std::optional<std::pair<double, double>> to_comparable(const std::optional<Range>& range) {
  return range ? std::optional{std::pair{range->low, range->high}} : std::nullopt;
}

}  // namespace

bool LimitsOrder::operator()(const Limits& a, const Limits& b) const {
  return std::apply(
      [&](auto... fields) { return std::tuple{to_comparable(a.*fields)...} < std::tuple{to_comparable(b.*fields)...}; },
      kLimitFields);
}

void check_limits(const Limits& limits) {
  if (const auto& scale = limits.scale) {
    require(
        kSupportedScaleRange.low <= scale->low && scale->low <= scale->high && scale->high <= kSupportedScaleRange.high,
        "scale (", scale->low, ", ", scale->high, ") is not a range within ", kSupportedScaleRange.low, " to ",
        kSupportedScaleRange.high,
        "; pass (minimum, maximum), or teach the object closer to its size in the searched images");
  }
  if (const auto& angle = limits.angle) {
    require(std::isfinite(angle->high - angle->low) && angle->low <= angle->high, "angle (", angle->low, ", ",
            angle->high,
            ") is not a range; pass (from, to) in degrees with from <= to, such as (170, 190) to cross 180");
  }
  if (const auto& period = limits.angle_period) {
    constexpr double kPeriodTolerance = 0.01;  // in degrees; admits a rounded period, such as 51.429 for 360 / 7
    require(*period >= 1 && std::abs(std::remainder(360, *period)) <= kPeriodTolerance && *period <= 360,
            "angle_period ", *period, " does not divide 360; pass 360 / n for an n from 1 to 360, such as 90 or 180");
  }
  check_limit_range(limits.min_score, "min_score", {0, 1});
  check_limit_range(limits.min_coverage, "min_coverage", {0, 1});
  check_limit_range(limits.max_clutter, "max_clutter", {0, 1});
  check_limit_range(limits.min_correlation, "min_correlation", {-1, 1});
  require(!limits.polarity || *limits.polarity <= Polarity::Ignore, "polarity has the value ",
          static_cast<int>(limits.polarity.value_or(Polarity::Same)), "; it must be same, either or ignore");
}

Limits merge_limits(const Limits& overrides, const Limits& defaults) {
  Limits merged = defaults;
  const auto override_field = [&](auto field) {
    if (overrides.*field) merged.*field = overrides.*field;
  };
  std::apply([&](auto... fields) { (override_field(fields), ...); }, kLimitFields);
  return merged;
}

ResolvedLimits::ResolvedLimits(const Limits& limits) {
  scale = limits.scale.value_or(scale);
  angle = limits.angle.value_or(angle);
  min_score = static_cast<float>(limits.min_score.value_or(min_score));
  polarity = limits.polarity.value_or(polarity);
  mirror = limits.mirror.value_or(mirror);
  angle_period = 360 / std::round(360 / limits.angle_period.value_or(angle_period));
  min_coverage = static_cast<float>(limits.min_coverage.value_or(min_coverage));
  max_clutter = static_cast<float>(limits.max_clutter.value_or(max_clutter));
  min_correlation = static_cast<float>(limits.min_correlation.value_or(min_correlation));
}

bool ResolvedLimits::contains_angle(double degrees, int symmetry_order, double tolerance) const {
  if (contains_all_angles() || symmetry_order == 0) return true;
  for (int k = 0; k < symmetry_order; ++k) {
    if (std::abs(compute_offset_to_angle_range(degrees + 360.0 * k / symmetry_order)) <= tolerance) return true;
  }
  return false;
}

double ResolvedLimits::compute_offset_to_angle_range(double degrees) const {
  const double half_width = (angle.high - angle.low) / 2;
  const double offset_from_center = std::remainder(degrees - angle.low - half_width, angle_period);
  return std::clamp(offset_from_center, -half_width, half_width) - offset_from_center;
}

}  // namespace foveate
