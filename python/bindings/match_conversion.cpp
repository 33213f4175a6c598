#include "match_conversion.hpp"

#include <algorithm>

namespace py = pybind11;

namespace foveate::bindings {
namespace {

/// Returns the row-major `values` as a read-only array with 3 columns.
template <std::size_t size>
py::array to_matrix_array(const std::array<double, size>& values) {
  py::array_t<double> matrix({static_cast<int>(size / 3), 3});
  std::copy(values.begin(), values.end(), matrix.mutable_data());
  return make_read_only(matrix);
}

}  // namespace

py::array make_read_only(py::array array) {
  py::detail::array_proxy(array.ptr())->flags &= ~py::detail::npy_api::NPY_ARRAY_WRITEABLE_;
  return array;
}

py::tuple to_match_tuple(const Match& match) {
  py::object runner_up = py::none(), homography = py::none(), world = py::none(), alternative_pose = py::none();
  if (match.runner_up) runner_up = py::make_tuple(match.runner_up->label, match.runner_up->score);
  if (match.homography) homography = to_matrix_array(*match.homography);
  if (match.world) world = py::make_tuple(match.world->x, match.world->y, match.world->angle);
  if (const auto& pose = match.alternative_pose) alternative_pose = py::make_tuple(pose->angle, pose->score);
  return py::make_tuple(match.label, match.view, match.x, match.y, match.angle, match.scale, match.mirrored,
                        match.score, match.coverage, match.clutter, match.residual, match.symmetry, runner_up,
                        to_matrix_array(match.matrix), to_point_array(match.corners), homography, world,
                        match.correlation, match.occlusion, alternative_pose, match.lesson_checksum,
                        match.lens_projection);
}

}  // namespace foveate::bindings
