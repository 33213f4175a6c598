#include "calibration.hpp"

#include <pybind11/native_enum.h>
#include <pybind11/numpy.h>

#include "foveate/plane.hpp"
#include "geometry_casters.hpp"

namespace py = pybind11;

namespace foveate::bindings {
namespace {

using PointArray = py::array_t<double, py::array::c_style | py::array::forcecast>;

/// Returns `transform` of each row of the Nx2 array `points`.
template <class Transform>
PointArray map_point_array(const PointArray& points, const Transform& transform) {
  PointArray results({points.size() / 2, py::ssize_t{2}});
  const double* input = points.data();
  double* output = results.mutable_data();
  for (py::ssize_t i = 0; i + 1 < points.size(); i += 2) {
    const Point result = transform(Point{input[i], input[i + 1]});
    output[i] = result.x;
    output[i + 1] = result.y;
  }
  return results;
}

void check_lens_range(const Lens& lens, Point undistorted_pixel, Point argument) {
  if (lens.is_in_range(undistorted_pixel)) return;
  throw py::value_error("point " + std::string(py::repr(py::cast(argument))) +
                        " is outside the range in which the distortion model is invertible; calibrate the lens with "
                        "images that cover it");
}

void bind_lens(py::module_& module) {
  py::native_enum<LensModel>(module, "LensModel", "enum.Enum")
      .value("pinhole", LensModel::Pinhole)
      .value("fisheye", LensModel::Fisheye)
      .finalize();

  py::class_<Lens>(module, "Lens")
      .def(py::init<Homography, std::vector<double>, LensModel>())
      .def_property_readonly("camera_matrix", &Lens::camera_matrix)
      .def_property_readonly("distortion", &Lens::distortion)
      .def_property_readonly("model", &Lens::model)
      .def("distort",
           [](const Lens& lens, const PointArray& points) {
             return map_point_array(points, [&lens](Point point) {
               check_lens_range(lens, point, point);
               return lens.distort(point);
             });
           })
      .def("undistort",
           [](const Lens& lens, const PointArray& points) {
             return map_point_array(points, [&lens](Point point) {
               const Point undistorted = lens.undistort(point);
               check_lens_range(lens, undistorted, point);
               return undistorted;
             });
           })
      .def("__reduce__", [](const Lens& lens) {
        return py::make_tuple(py::type::of<Lens>(),
                              py::make_tuple(lens.camera_matrix(), lens.distortion(), lens.model()));
      });

  module.def("project_points", [](const LensProjection& projection, const PointArray& points) {
    return map_point_array(points, projection);
  });
}

}  // namespace

void bind_calibration(py::module_& module) {
  bind_lens(module);
  py::class_<Plane>(module, "Plane")
      .def(py::init<Homography, Point, double, std::optional<Lens>, std::optional<ImageSize>, std::vector<Point>,
                    std::vector<Point>>())
      .def_static("from_points", &Plane::from_points)
      .def_property_readonly("matrix", &Plane::matrix)
      .def_property_readonly("anchor", &Plane::anchor)
      .def_property_readonly("pixels_per_unit", &Plane::pixels_per_unit)
      .def_property_readonly("lens", &Plane::lens)
      .def_property_readonly("image_size", &Plane::image_size)
      .def_property_readonly("pixel_points", &Plane::pixel_points)
      .def_property_readonly("world_points", &Plane::world_points)
      .def_property_readonly("residuals", &Plane::residuals)
      .def("camera_position", &Plane::camera_position)
      .def("offset_by", &Plane::offset_by)
      .def("to_world",
           [](const Plane& plane, const PointArray& points, double height) {
             return map_point_array(points, [&](Point point) { return plane.to_world(point, height); });
           })
      .def("to_pixels",
           [](const Plane& plane, const PointArray& points, double height) {
             return map_point_array(points, [&](Point point) { return plane.to_pixels(point, height); });
           })
      .def("to_world_angle", &Plane::to_world_angle);
}

}  // namespace foveate::bindings
