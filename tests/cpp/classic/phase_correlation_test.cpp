#include "classic/phase_correlation.hpp"

#include <doctest.h>

#include <cmath>

namespace foveate {
namespace {

TEST_CASE("estimate_rotation_and_scale converts a translation in log-polar space, with either vote") {
  const LogPolarOptions map;
  const FloatImage reference(map.angles, map.rings, 0);
  const FloatImage query(map.angles, map.rings, 0);
  reference.at(5, 20) = 1;
  query.at(5 + 48, 20 + 3) = 1;  // 48 of 64 columns are 270 degrees
  for (const Vote vote : {Vote::Plane, Vote::Neighbours}) {
    const TurnAndZoom pose = estimate_rotation_and_scale(
        compute_fourier_transform(query), extract_phases(compute_fourier_transform(reference)), map, vote);
    CHECK(pose.angle == doctest::Approx(-90).epsilon(1e-4));
    CHECK(pose.scale == doctest::Approx(std::pow(map.growth, 3)).epsilon(1e-4));
  }
}

}  // namespace
}  // namespace foveate
