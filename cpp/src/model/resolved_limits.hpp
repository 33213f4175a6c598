#pragma once

#include <tuple>

#include "foveate/options.hpp"

namespace foveate {

inline constexpr Range kSupportedScaleRange{0.1, 10};
// The measured pose of an object exactly at a limit falls on either side of it.
inline constexpr double kScaleTolerance = 1.02;  ///< a ratio
inline constexpr double kAngleTolerance = 1;     ///< in degrees

inline constexpr std::tuple kLimitFields{&Limits::scale,        &Limits::angle,       &Limits::min_score,
                                         &Limits::polarity,     &Limits::mirror,      &Limits::angle_period,
                                         &Limits::min_coverage, &Limits::max_clutter, &Limits::min_correlation};

/// A strict weak ordering of all fields.
struct LimitsOrder {
  bool operator()(const Limits& a, const Limits& b) const;
};

/// Throws std::invalid_argument if a field that is set in `limits` is out of range.
void check_limits(const Limits& limits);

/// Returns each field from `overrides` if it is set there, and otherwise from `defaults`.
Limits merge_limits(const Limits& overrides, const Limits& defaults);

/// Limits with the default value in every field that was not set. Angles are those that a Match reports;
/// LessonSource::to_reported_angle converts the angle of a pose.
struct ResolvedLimits {
  Range scale = kDefaultScale;
  Range angle{-180, 180};
  float min_score = kDefaultMinScore;
  Polarity polarity = Polarity::Same;
  bool mirror = false;
  double angle_period = 360;  ///< `angle` repeats with this period, which divides 360
  float min_coverage = 0;
  float max_clutter = 1;
  float min_correlation = -1;

  ResolvedLimits() = default;
  explicit ResolvedLimits(const Limits& limits);

  bool is_scale_fixed() const { return scale.low == scale.high; }
  /// Returns whether only discrete angles are allowed: `angle.low` plus multiples of `angle_period`.
  bool is_angle_fixed() const { return angle.low == angle.high; }
  bool contains_all_angles() const { return angle.high - angle.low >= angle_period; }
  bool contains_scale(double value, double tolerance = kScaleTolerance) const {
    return value * tolerance >= scale.low && value <= tolerance * scale.high;
  }
  /// Returns whether `degrees` plus some multiple of 360 / `symmetry_order` is within `tolerance` of `angle`.
  bool contains_angle(double degrees, int symmetry_order, double tolerance = kAngleTolerance) const;
  /// Returns the smallest signed rotation, in degrees, that moves `degrees` into `angle`; 0 if it is inside.
  double compute_offset_to_angle_range(double degrees) const;
};

}  // namespace foveate
