// The encoding and validation of the types that every format version stores. Saved files depend on the order and the
// types in these lists, so they never change; a new member becomes a record in model_records.cpp.
#pragma once

#include <cmath>

#include "foveate/drawing.hpp"
#include "foveate/plane.hpp"
#include "image/owned_image_fields.hpp"
#include "util/binary_archive.hpp"

namespace foveate {

/// The constructor arguments of a Lens.
struct StoredLens {
  Homography camera_matrix{};
  std::vector<double> distortion;
  LensModel model = LensModel::Pinhole;
};

/// The first three constructor arguments of a Plane.
struct StoredPlane {
  Homography matrix{};
  Point anchor;
  double pixels_per_unit = 0;
};

FOVEATE_FIELDS(Box, x, y, width, height);
FOVEATE_FIELDS(Drawing, polygons, pixels_per_unit, origin);
FOVEATE_FIELDS(ImageSize, width, height);
FOVEATE_FIELDS(StoredLens, camera_matrix, distortion, model);
FOVEATE_FIELDS(StoredPlane, matrix, anchor, pixels_per_unit);

struct StoredValueValidator {
  template <class T>
  static void validate(const T& /*value*/) {}
  static void validate(double value) { require(std::isfinite(value), "the number ", value, " is not finite"); }
  static void validate(ChannelOrder order) {
    require(order <= ChannelOrder::Bgr, "a channel order has the value ", static_cast<int>(order));
  }
  static void validate(const OwnedImage& image) { check_deserialized_image(image); }
};

}  // namespace foveate
