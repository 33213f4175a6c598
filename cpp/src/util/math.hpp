#pragma once

namespace foveate {

inline constexpr double kPi = 3.14159265358979323846;
inline constexpr float kSqrt2 = 1.41421356F;

template <class T>
constexpr T square(T value) {
  return value * value;
}

constexpr int ceil_div(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int round_up(int value, int multiple) { return ceil_div(value, multiple) * multiple; }

constexpr double to_radians(double degrees) { return degrees * (kPi / 180); }
constexpr double to_degrees(double radians) { return radians * (180 / kPi); }

/// Maps `zero_at` to 0 and `one_at` to 1 linearly, and clamps to [0, 1]. `one_at` may be less than `zero_at`.
constexpr float linear_step(float value, float zero_at, float one_at) {
  const float fraction = (value - zero_at) / (one_at - zero_at);
  return fraction > 0 ? (fraction < 1 ? fraction : 1) : 0;
}

/// Returns the position of the vertex of the parabola through samples at -1, 0 and 1, clamped to [-0.5, 0.5].
constexpr float interpolate_parabolic_peak(float previous, float center, float next) {
  const float curvature = 2 * center - previous - next;
  return curvature == 0 ? 0 : linear_step((next - previous) / curvature, -1, 1) - 0.5F;
}

}  // namespace foveate
