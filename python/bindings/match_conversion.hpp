// Conversion of matches and point lists to Python objects.
#pragma once

#include <pybind11/numpy.h>

#include "foveate/match.hpp"
#include "geometry_casters.hpp"

namespace foveate::bindings {

/// Clears the writeable flag of `array`, and returns it.
pybind11::array make_read_only(pybind11::array array);

/// Returns `points` as a read-only Nx2 array.
template <class Points>
pybind11::array to_point_array(const Points& points) {
  pybind11::array_t<double> array({static_cast<pybind11::ssize_t>(points.size()), pybind11::ssize_t{2}});
  double* output = array.mutable_data();
  for (const Point& point : points) {
    *output++ = point.x;
    *output++ = point.y;
  }
  return make_read_only(array);
}

/// Returns the fields of `match`, in the order of the fields of the Python class foveate.Match, and then
/// `lesson_checksum`.
pybind11::tuple to_match_tuple(const Match& match);

/// The fields of a foveate.Match that identify its lesson and pose, in the order in which to_match assigns them.
using MatchPose =
    std::tuple<std::string, int, Affine, std::optional<Homography>, std::array<Point, 4>, std::optional<std::uint32_t>,
               std::optional<LensProjection>, std::optional<std::array<double, 3>>>;

inline Match to_match(const MatchPose& pose) {
  Match match;
  std::optional<std::array<double, 3>> world;
  std::tie(match.label, match.view, match.matrix, match.homography, match.corners, match.lesson_checksum,
           match.lens_projection, world) = pose;
  if (world) match.world = {(*world)[0], (*world)[1], (*world)[2]};
  return match;
}

}  // namespace foveate::bindings
