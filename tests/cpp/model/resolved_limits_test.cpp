#include "model/resolved_limits.hpp"

#include <doctest.h>

namespace foveate {
namespace {

TEST_CASE("merge_limits prefers each override that is set, and ResolvedLimits fills in the defaults") {
  Limits defaults;
  defaults.scale = Range{2, 3};
  defaults.mirror = true;
  Limits overrides;
  overrides.mirror = false;
  overrides.min_score = 0.25;
  const ResolvedLimits limits(merge_limits(overrides, defaults));
  CHECK(limits.scale.low == 2);
  CHECK(limits.scale.high == 3);
  CHECK_FALSE(limits.mirror);
  CHECK(limits.min_score == 0.25F);
  CHECK(limits.polarity == Polarity::Same);
  CHECK(limits.contains_all_angles());
}

TEST_CASE("an angle range wraps around 180 degrees and repeats with the symmetry order") {
  ResolvedLimits limits;
  limits.angle = {170, 190};
  CHECK(limits.compute_offset_to_angle_range(-175) == 0);
  CHECK(limits.compute_offset_to_angle_range(160) == 10);
  CHECK(limits.compute_offset_to_angle_range(-150) == -20);
  CHECK(limits.contains_angle(169.5, 1));
  CHECK_FALSE(limits.contains_angle(168.5, 1));
  CHECK_FALSE(limits.contains_angle(90, 2));
  CHECK(limits.contains_angle(90, 4));
  CHECK(limits.contains_angle(45, 0));
}

TEST_CASE("an angle range repeats with angle_period") {
  Limits limits;
  limits.angle = Range{-5, 5};
  limits.angle_period = 90;
  const ResolvedLimits resolved(limits);
  CHECK(resolved.compute_offset_to_angle_range(-93) == 0);
  CHECK(resolved.compute_offset_to_angle_range(100) == -5);
  CHECK_FALSE(resolved.contains_angle(45, 1));
  CHECK(resolved.contains_angle(30, 3));
  limits.angle = Range{0, 90};
  CHECK(ResolvedLimits(limits).contains_all_angles());
}

}  // namespace
}  // namespace foveate
