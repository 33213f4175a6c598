// Edge positions cannot distinguish a thin stroke in a blurred image from a thicker one in a sharp image, but
// intensities can.
#pragma once

#include <cstdint>
#include <vector>

#include "shape/object_patch.hpp"

namespace foveate {

/// A small grayscale image of a lesson, with its intensities stretched to the range 0 to 255.
struct IntensityTemplate {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;
  Similarity to_object;  ///< from template pixels to object coordinates
  float blur = 0;        ///< the Gaussian sigma, in template pixels
};

IntensityTemplate extract_intensity_template(const ObjectPatch& patch);

}  // namespace foveate
