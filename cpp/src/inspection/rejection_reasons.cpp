#include "inspection/rejection_reasons.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/similarity.hpp"
#include "util/argument_checks.hpp"

namespace foveate {
namespace {

// An admitting limit lies beyond the candidate's value by these margins.
constexpr double kAdmittingScaleMargin = 1.05;  // a ratio
constexpr double kAdmittingAngleMargin = 3;     // degrees
constexpr double kAdmittingScoreMargin = 0.02;

// The reason for a low score mentions missing and extra edges from this fraction, and a residual from this many pixels.
constexpr double kMinReportedEdgeFraction = 0.05;
constexpr double kMinReportedResidual = 0.5;

// These round `value` to a multiple of 1 / `steps_per_unit`. Adding 0.0 converts -0.0, which would print its sign.
double round_to_step(double value, double steps_per_unit) {
  return std::round(value * steps_per_unit) / steps_per_unit + 0.0;
}
double floor_to_step(double value, double steps_per_unit) {
  return std::floor(value * steps_per_unit) / steps_per_unit + 0.0;
}
double ceil_to_step(double value, double steps_per_unit) {
  return std::ceil(value * steps_per_unit) / steps_per_unit + 0.0;
}

/// Returns the causes of the low score of `match`, as a clause that starts with a colon.
std::string describe_low_score(const Match& match) {
  std::string causes;
  const auto add_cause = [&causes](const std::string& cause) { causes += (causes.empty() ? ": " : ", ") + cause; };
  if (1 - match.coverage >= kMinReportedEdgeFraction)
    add_cause(concatenate_message(std::round(100 * (1 - match.coverage)), "% of the taught edges are missing"));
  if (match.clutter >= kMinReportedEdgeFraction)
    add_cause(concatenate_message(std::round(100 * match.clutter), "% of its edges are not in the lesson"));
  if (match.residual >= kMinReportedResidual)
    add_cause(concatenate_message("its edges lie ", round_to_step(match.residual, 10), " pixels off"));
  return causes.empty() ? ": so few edges could fit by chance" : causes;
}

struct AngleOffset {
  double angle;
  double offset;  ///< the rotation, in degrees, that brings `angle` into the range
};

/// Of the angles that a symmetry of `symmetry_order` makes equivalent to `angle`, returns the nearest to
/// `limits.angle`.
AngleOffset find_nearest_equivalent_angle(double angle, int symmetry_order, const ResolvedLimits& limits) {
  AngleOffset best{angle, symmetry_order == 0 ? 0 : HUGE_VAL};
  for (int k = 0; k < symmetry_order; ++k) {
    const double equivalent_angle = std::remainder(angle + 360.0 * k / symmetry_order, 360);
    const double offset = limits.compute_offset_to_angle_range(equivalent_angle);
    if (std::abs(offset) < std::abs(best.offset)) best = {equivalent_angle, offset};
  }
  return best;
}

}  // namespace

void add_reason(ExplainedCandidate& candidate, const std::string& reason) {
  candidate.reason += (candidate.reason.empty() ? "" : "; ") + reason;
}

void add_scale_violation(const ResolvedLimits& limits, double scale, ExplainedCandidate& candidate) {
  if (limits.contains_scale(scale)) return;
  const Range& range = limits.scale;
  add_reason(candidate,
             concatenate_message("scale ", round_to_step(scale, 100), " is outside ", range.low, " to ", range.high));
  candidate.admitting.scale = {
      std::clamp(floor_to_step(scale / kAdmittingScaleMargin, 20), kSupportedScaleRange.low, range.low),
      std::clamp(ceil_to_step(scale * kAdmittingScaleMargin, 10), range.high, kSupportedScaleRange.high)};
}

void add_angle_violation(const ResolvedLimits& limits, double angle, ExplainedCandidate& candidate) {
  const auto [nearest_angle, offset] = find_nearest_equivalent_angle(angle, candidate.match.symmetry, limits);
  if (std::abs(offset) <= kAngleTolerance) return;
  const Range& range = limits.angle;
  add_reason(candidate, concatenate_message("angle ", round_to_step(nearest_angle, 1), " is outside ", range.low,
                                            " to ", range.high));
  candidate.admitting.angle = offset > 0
                                  ? Range{floor_to_step(range.low - offset - kAdmittingAngleMargin, 1), range.high}
                                  : Range{range.low, ceil_to_step(range.high - offset + kAdmittingAngleMargin, 1)};
}

void add_limit_violations(const ResolvedLimits& limits, ContrastPolarity polarity, ExplainedCandidate& candidate) {
  const Match& match = candidate.match;
  Limits& admitting = candidate.admitting;
  add_scale_violation(limits, match.scale, candidate);
  add_angle_violation(limits, match.angle, candidate);
  if (match.mirrored && !limits.mirror) {
    add_reason(candidate, "it is mirrored, as if lying on its back");
    admitting.mirror = true;
  }
  if (polarity == ContrastPolarity::Inverted && limits.polarity == Polarity::Same) {
    add_reason(candidate, "it is a negative of the lesson");
    admitting.polarity = Polarity::Either;
  } else if (polarity == ContrastPolarity::Invariant && limits.polarity != Polarity::Ignore) {
    add_reason(candidate, "some of its edges have bright and dark swapped");
    admitting.polarity = Polarity::Ignore;
  }
  if (match.score < limits.min_score) {
    add_reason(candidate, concatenate_message("score ", floor_to_step(match.score, 100), " is below ",
                                              round_to_step(limits.min_score, 1000), describe_low_score(match)));
    admitting.min_score = std::max(floor_to_step(match.score - kAdmittingScoreMargin, 20), 0.0);
  }
  const auto add_bound_violation = [&](const char* field_name, double value, const char* relation, double bound) {
    add_reason(candidate, concatenate_message(field_name, " ", round_to_step(value, 1000), " is ", relation, " ",
                                              round_to_step(bound, 1000)));
  };
  if (match.coverage < limits.min_coverage) {
    add_bound_violation("coverage", match.coverage, "below", limits.min_coverage);
    admitting.min_coverage = std::max(floor_to_step(match.coverage - kAdmittingScoreMargin, 20), 0.0);
  }
  if (match.clutter > limits.max_clutter) {
    add_bound_violation("clutter", match.clutter, "above", limits.max_clutter);
    admitting.max_clutter = std::min(ceil_to_step(match.clutter + kAdmittingScoreMargin, 20), 1.0);
  }
  if (match.correlation < limits.min_correlation) {
    add_bound_violation("correlation", match.correlation, "below", limits.min_correlation);
    admitting.min_correlation = std::max(floor_to_step(match.correlation - kAdmittingScoreMargin, 20), -1.0);
  }
}

void add_filter_violations(const FindOptions& options, ExplainedCandidate& candidate) {
  const Match& match = candidate.match;
  if (const auto& labels = options.labels; labels && std::count(labels->begin(), labels->end(), match.label) == 0) {
    add_reason(candidate, "its label is not among those asked for");
    candidate.lifting.emplace_back("labels");
  }
  if (!options.roi || !candidate.wider) return;
  const auto is_outside_roi = [&roi = *options.roi](Point point) {
    return point.x < roi.x - 1.0 || point.y < roi.y - 1.0 || point.x - roi.x > roi.width ||
           point.y - roi.y > roi.height;
  };
  const bool is_center_outside = is_outside_roi(0.5 * (match.corners[0] + match.corners[2]));
  if (is_center_outside ||
      (candidate.reason.empty() && std::any_of(match.corners.begin(), match.corners.end(), is_outside_roi))) {
    add_reason(candidate, is_center_outside ? "it lies outside the roi" : "it lies partly outside the roi");
    candidate.lifting.emplace_back("roi");
  }
}

void add_suppression_reason(const std::string& suppressor_label, double suppressor_score,
                            ExplainedCandidate& candidate) {
  add_reason(candidate,
             suppressor_label == candidate.match.label
                 ? concatenate_message("another fit of '", suppressor_label, "' explains the same edges better")
                 : concatenate_message("'", suppressor_label, "' explains the same edges better, with a score of ",
                                       round_to_step(suppressor_score, 100)));
}

}  // namespace foveate
