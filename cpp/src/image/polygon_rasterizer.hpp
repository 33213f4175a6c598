#pragma once

#include <vector>

#include "foveate/drawing.hpp"
#include "geometry/similarity.hpp"
#include "image/owned_image.hpp"

namespace foveate {

/// Returns a white gray-and-alpha image whose alpha is the area coverage of each pixel. A polygon nested in another is
/// a hole, and intersecting polygons form their union. `to_pixels` must map every vertex into the image.
OwnedImage rasterize_polygons(const std::vector<Polygon>& polygons, const Similarity& to_pixels, int width, int height);

}  // namespace foveate
